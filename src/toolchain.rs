//! The user's compiler and its flags.

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

/// How the user builds their program.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Toolchain {
    /// The compiler.
    pub compiler: OsString,
    /// Its flags, for preprocessing, compiling and linking alike.
    pub flags: Vec<OsString>,
    /// The program's other source files, objects and archives.
    pub sources: Vec<PathBuf>,
}

/// The compiler did not start.
#[derive(Debug, thiserror::Error)]
#[error("cannot run the compiler `{}`: {cause}; install gcc or clang, or name one with --cc", compiler.display())]
pub struct MissingCompiler {
    compiler: OsString,
    cause: io::Error,
}

impl Toolchain {
    /// Runs the compiler with the user's flags and then whatever `arguments` adds.
    pub fn run(
        &self,
        arguments: impl FnOnce(&mut Command) -> &mut Command,
    ) -> Result<Output, MissingCompiler> {
        arguments(Command::new(&self.compiler).args(&self.flags).stdin(Stdio::null()))
            .output()
            .map_err(|cause| MissingCompiler { compiler: self.compiler.clone(), cause })
    }
}

impl Default for Toolchain {
    fn default() -> Self {
        Self {
            compiler: "cc".into(),
            flags: vec!["-O3".into(), "-march=native".into()],
            sources: Vec::new(),
        }
    }
}
