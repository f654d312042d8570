//! Builds the user's program with one file changed, and never in the user's own tree.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde::{Deserialize, Serialize};

use super::checkout::Checkout;
use super::fortran::in_module_order;
use super::process::Process;
use super::{Error, Workshop};
use crate::toolchain::Language;

/// How the program that reaches a region is built and run.
#[derive(Debug, Clone, Hash, Serialize, Deserialize)]
pub enum Program {
    /// By the workshop's compiler, from the region's file and the toolchain's other sources.
    Compiled,
    /// By two shell commands, in a copy of the current folder.
    Project {
        /// Such as `make`.
        build: String,
        /// Such as `./solver input.dat`.
        run: String,
    },
}

impl Program {
    /// Builds it in `folder` with `text` in place of `source`. Returns the command that runs it.
    pub(super) fn build(
        &self,
        source: &Path,
        text: &[u8],
        folder: &Path,
        workshop: &Workshop,
    ) -> Result<Command, Error> {
        let (mut build, run) = match self {
            Self::Compiled => {
                let [changed, program] = ["changed.c", "program"].map(|name| folder.join(name));
                let is_fortran = Language::of(source) == Language::Fortran;
                let suffix = source.extension().filter(|_| is_fortran).unwrap_or("c".as_ref());
                let changed = changed.with_extension(suffix);
                fs::write(&changed, text)?;
                let (toolchain, mut compiler) =
                    (workshop.toolchain(), workshop.compiler(workshop.toolchain()));
                let home = Path::new(".").join(source).with_file_name("");
                if is_fortran {
                    compiler.arg("-I").arg(home).arg("-J").arg(folder);
                    compiler.args(in_module_order(&changed, &toolchain.sources));
                } else {
                    compiler.arg("-iquote").arg(home).arg(changed).args(&toolchain.sources);
                }
                compiler.args(&toolchain.libraries);
                compiler.args(["-lm", "-o"]).arg(&program);
                (compiler, Command::new(program))
            }
            Self::Project { build, run } => {
                let copy = Checkout::new(folder, &[(source, text)], &workshop.stop)?;
                (copy.shell(build), copy.shell(run))
            }
        };
        let mut process = Process::start(&mut build, &folder.join("log"))?;
        match process.wait(&workshop.stop, |_| false)? {
            Some(status) if !status.success() => {
                Err(Error::Capture(format!("did not build: {}", process.complaint(status))))
            }
            _ => Ok(run),
        }
    }
}
