//! `cavatina train songbook`

use std::path::PathBuf;

use anyhow::{Result, ensure};
use cavatina_jobs::compose::Songbook;
use cavatina_train::pop909::Split;

use crate::{data::Data, output};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    data: Data,
    #[arg(long, value_name = "FILE", default_value = "checkpoints/pop.cvs")]
    out: PathBuf,
}

pub fn run(Args { data, out }: Args) -> Result<()> {
    let songs = data.load(Split::Training)?;
    ensure!(
        data.has_labels(),
        "forms are learned from the phrase labels; put pop909_structure beside the songs' folder"
    );
    out.parent().map(output::create_folder).transpose()?;
    output::write(&out, &Songbook::learn(&songs).to_bytes())?;
    println!("{}: learned from {} songs", out.display(), songs.len());
    Ok(())
}
