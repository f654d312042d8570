//! `tilewright worker`, which `tune` starts for each run of a variant.

use std::path::PathBuf;

use clap::Args;

use super::diagnostic::Diagnostic;
use crate::measure;

/// Run one compiled variant
#[derive(Args)]
#[command(hide = true)]
pub struct Worker {
    job: PathBuf,
}

impl Worker {
    pub fn run(self) -> Result<(), Diagnostic> {
        Ok(measure::serve(&self.job)?)
    }
}
