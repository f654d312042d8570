//! What every benchmark needs: its arguments, the binary, and somewhere to write.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use clap::Parser;
use tilewright::toolchain::Language;

/// The `tilewright` executable that Cargo built for this run.
pub const TILEWRIGHT: &str = env!("CARGO_BIN_EXE_tilewright");

/// The command line, less the `--bench` that Cargo appends.
pub fn options<T: Parser>() -> T {
    T::parse_from(std::env::args_os().filter(|argument| argument != "--bench"))
}

/// A `tilewright` command on a source, which takes no compiler or flags from the environment.
pub fn tilewright(subcommand: &str, source: &Path) -> Command {
    let mut command = Command::new(TILEWRIGHT);
    command.arg(subcommand).arg(source).stdin(Stdio::null());
    for variable in Language::of(source).variables() {
        command.env_remove(variable);
    }
    command
}

/// A new `results.csv` in a folder, which is made if need be.
pub fn results_in(folder: &Path) -> Result<csv::Writer<File>> {
    let path = folder.join("results.csv");
    let file = fs::create_dir_all(folder).and_then(|()| File::create(&path));
    Ok(csv::Writer::from_writer(file.with_context(|| format!("cannot write {}", path.display()))?))
}
