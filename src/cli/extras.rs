//! `tilewright completions`, `man` and `definitions`: files for shells, `man` and editors.

use std::fs;
use std::path::PathBuf;

use clap::{Args, Command};
use clap_complete::Shell;

use super::diagnostic::Diagnostic;
use super::options::Output;
use crate::recipe;

/// Print a shell's completions for Tilewright
#[derive(Args)]
pub struct Completions {
    /// The shell
    shell: Shell,
    #[command(flatten)]
    output: Output,
}

/// Write a manual page for each command
#[derive(Args)]
pub struct Man {
    /// Where the pages go; it is made if need be
    folder: PathBuf,
}

/// Print the functions of recipes as Rhai definitions, for an editor
#[derive(Args)]
pub struct Definitions {
    #[command(flatten)]
    output: Output,
}

impl Completions {
    pub fn run(self) -> Result<(), Diagnostic> {
        let (whole, mut script) = (super::command(), Vec::new());
        // The generators would offer the hidden commands too.
        let shown = whole.get_subcommands().filter(|command| !command.is_hide_set()).cloned();
        let name = env!("CARGO_PKG_NAME");
        let offered = Command::new(name).version(env!("CARGO_PKG_VERSION"));
        let mut offered = offered.args(whole.get_arguments().cloned()).subcommands(shown);
        clap_complete::generate(self.shell, &mut offered, name, &mut script);
        self.output.write(script)
    }
}

impl Man {
    pub fn run(self) -> Result<(), Diagnostic> {
        let folder = &self.folder;
        fs::create_dir_all(folder)
            .and_then(|()| clap_mangen::generate_to(super::command(), folder))
            .map_err(|cause| {
                Diagnostic::error(format!("cannot write {}: {cause}", folder.display()))
            })
    }
}

impl Definitions {
    pub fn run(self) -> Result<(), Diagnostic> {
        self.output.write(recipe::definitions())
    }
}
