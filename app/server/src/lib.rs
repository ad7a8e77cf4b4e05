//! Serves the site over HTTP, from a folder or from inside the program.

mod site;

use std::{
    io::ErrorKind,
    net::{SocketAddr, TcpListener},
};

use anyhow::{Result, anyhow};
pub use site::Site;

#[derive(clap::Args)]
pub struct Address {
    /// The port to listen on; 0 takes any free one
    #[arg(long, default_value_t = 4400)]
    pub port: u16,
    /// The address to listen on; 0.0.0.0 lets other machines connect
    #[arg(long, default_value = "127.0.0.1")]
    pub host: String,
}

pub struct Server {
    listener: TcpListener,
}

impl Server {
    pub fn bind(Address { host, port }: &Address) -> Result<Self> {
        let listener = TcpListener::bind((host.as_str(), *port)).map_err(|error| match error.kind() {
            ErrorKind::AddrInUse => {
                anyhow!("port {port} is in use by another program; choose another with --port")
            }
            _ => anyhow!("cannot listen on {host}, port {port}: {error}"),
        })?;
        Ok(Self { listener })
    }

    pub fn address(&self) -> Result<SocketAddr> {
        Ok(self.listener.local_addr()?)
    }

    /// Prints the address to open, and serves until the process ends.
    pub fn run(self, site: Site) -> Result<()> {
        let address = self.address()?;
        let shown = if address.ip().is_unspecified() {
            format!("localhost:{}", address.port())
        } else {
            address.to_string()
        };
        println!("Cavatina is at http://{shown}/");
        if !address.ip().is_loopback() {
            eprintln!(
                "Other machines can connect, but their browsers play the sound only behind an HTTPS proxy."
            );
        }
        self.listener.set_nonblocking(true)?;
        tokio::runtime::Runtime::new()?.block_on(async {
            Ok(axum::serve(tokio::net::TcpListener::from_std(self.listener)?, site.router()).await?)
        })
    }
}
