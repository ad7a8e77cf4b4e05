//! The option that finds POP909.

use std::path::PathBuf;

use anyhow::Result;
use cavatina_compose::tokens::Score;
use cavatina_train::pop909::{Pop909, Split};

#[derive(clap::Args)]
pub struct Data {
    /// POP909's folder of numbered songs, or the folder that holds it
    #[arg(long, value_name = "DIR")]
    data: PathBuf,
}

impl Data {
    pub fn load(&self, split: Split) -> Result<Vec<Score>> {
        Ok(Pop909::open(&self.data).load(split)?)
    }

    pub fn has_labels(&self) -> bool {
        Pop909::open(&self.data).structure.is_some()
    }
}
