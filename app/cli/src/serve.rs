//! `cavatina serve`

use anyhow::{Result, ensure};
use cavatina_server::{Address, Server, Site};

use crate::assets;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    address: Address,
}

pub fn run(args: Args) -> Result<()> {
    ensure!(cfg!(feature = "site"), "this build has no site; build it again with the default features");
    Server::bind(&args.address)?.run(Site::Embedded(assets::get))
}
