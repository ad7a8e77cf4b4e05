//! `cavatina serve`

use anyhow::Result;
use cavatina_server::{Options, Server, Site};

use crate::assets;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    options: Options,
}

pub fn run(args: Args) -> Result<()> {
    if !cfg!(feature = "site") {
        eprintln!("note: this build has no pages; build it with the default features to get them");
    }
    Server::bind(&args.options)?.run(Site::Embedded(assets::get))
}
