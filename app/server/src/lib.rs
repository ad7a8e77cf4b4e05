//! Serves the site, from a folder or from inside the program, and collects the answers to listening tests.

mod audition;
mod database;
mod listeners;
mod organiser;
mod refusal;
mod secret;
mod site;
mod studies;

use std::{
    io::ErrorKind,
    net::{SocketAddr, TcpListener},
    path::PathBuf,
    sync::Arc,
};

use anyhow::{Context, Result, anyhow};
use axum::{Router, serve::ListenerExt};
use secret::Secret;
pub use site::Site;
use studies::Studies;

#[derive(clap::Args)]
pub struct Options {
    /// The port to listen on; 0 takes any free one
    #[arg(long, default_value_t = 4400)]
    pub port: u16,
    /// The address to listen on; 0.0.0.0 lets other machines connect
    #[arg(long, default_value = "127.0.0.1")]
    pub host: String,
    /// The folder for listening tests and their answers [default: cavatina, in the user's data folder]
    #[arg(long, value_name = "DIR")]
    pub data: Option<PathBuf>,
}

pub struct Server {
    listener: TcpListener,
    secret: Secret,
    studies: Arc<Studies>,
}

impl Server {
    pub fn bind(Options { host, port, data }: &Options) -> Result<Self> {
        let listener = TcpListener::bind((host.as_str(), *port)).map_err(|error| match error.kind() {
            ErrorKind::AddrInUse => {
                anyhow!("port {port} is in use by another program; choose another with --port")
            }
            _ => anyhow!("cannot listen on {host}, port {port}: {error}"),
        })?;
        let default = || Some(dirs::data_dir()?.join("cavatina"));
        let data = data.clone().or_else(default).context("there is no data folder; name one with --data")?;
        let open = || anyhow::Ok((Secret::open(&data)?, Studies::open(&data)?));
        let (secret, studies) =
            open().with_context(|| format!("cannot use the data folder {}", data.display()))?;
        Ok(Self { listener, secret, studies: Arc::new(studies) })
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
        println!("To run a listening test, open http://{shown}/organise.html{}", self.secret.directions());
        if !address.ip().is_loopback() {
            eprintln!(
                "Other machines can connect, but their browsers play the sound only behind an HTTPS proxy."
            );
        }
        audition::prepare(&self.studies, site.clone());
        let api = listeners::router(self.studies.clone()).merge(organiser::router(self.studies, self.secret));
        let router = Router::new().nest("/api", api).merge(site.router()).layer(site::compression());
        self.listener.set_nonblocking(true)?;
        tokio::runtime::Runtime::new()?.block_on(async {
            let listener = tokio::net::TcpListener::from_std(self.listener)?;
            Ok(axum::serve(listener.tap_io(|stream| _ = stream.set_nodelay(true)), router).await?)
        })
    }
}
