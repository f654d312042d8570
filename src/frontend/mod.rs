//! Reads source files into [regions](crate::ir::Region).
//!
//! `c` and `fortran` parse, and `shared` makes regions of their trees. The modules beside them do the
//! mathematics.

mod c;
mod dead_stores;
mod final_value;
mod fortran;
mod induction;
mod polynomial;
mod requirement;
mod shape;
mod shared;
#[cfg(test)]
mod tests;
mod updates;

use std::io;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::Output;

use serde::{Deserialize, Serialize};

use crate::ir::{Region, Span};
use crate::toolchain::{Language, MissingCompiler, Toolchain};

/// The largest file that is read.
const MOST_BYTES: u64 = 16 << 20;
const CPP_SUFFIXES: [&str; 8] = ["cc", "cpp", "cxx", "c++", "C", "hpp", "hh", "cu"];
/// Holds the deepest syntax that the limits allow, whatever stack the caller has.
const STACK_BYTES: usize = 256 << 20;

/// A file and what was found in it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Source {
    /// As the user named it.
    pub path: PathBuf,
    /// Its bytes.
    pub text: Vec<u8>,
    /// In source order. There is at least one.
    pub regions: Vec<Result<Region, Refusal>>,
    /// The directives that are in no region which was read.
    pub unread_directives: Vec<Span>,
    /// Whether it is a whole program.
    pub defines_main: bool,
}

/// Why a region is left as it is.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    /// The name that the region would have, if it is in a function.
    pub region: Option<String>,
    /// The cause.
    pub message: String,
    /// The place.
    pub span: Option<Span>,
    /// The rewrite that would work.
    pub help: Option<String>,
}

/// Why a file gave no regions at all.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The file, or a scratch copy of it, is out of reach.
    #[error("cannot read {}: {cause}", path.display())]
    File {
        /// The user's file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// The file is past the limit.
    #[error("{} is larger than {} MiB; move the kernel to a file of its own", .0.display(), MOST_BYTES >> 20)]
    TooLarge(PathBuf),
    /// The file's suffix says that it is in a language whose compiler would reject the output.
    #[error("{} is C++; move the loop nest to a C file, and call it through `extern \"C\"`", .0.display())]
    NotC(PathBuf),
    /// A flag gives the source another meaning than its text has.
    #[error("{0} changes the type of constants; write `0.1f` in the source instead")]
    Flag(&'static str),
    /// The compiler did not start.
    #[error(transparent)]
    Compiler(#[from] MissingCompiler),
    /// The compiler rejects the file.
    #[error("{} does not compile with these flags (give yours after `--`):\n{diagnostics}", path.display())]
    Invalid {
        /// The user's file.
        path: PathBuf,
        /// What the compiler said.
        diagnostics: String,
    },
    /// Nothing is marked, and no function was named.
    #[error(
        "no region in {}: put `{mark}pragma scop` and `{mark}pragma endscop` around a loop nest, or name a function with --function ({})",
        path.display(), choices(functions), mark = if Language::of(path) == Language::C { "#" } else { "!$" }
    )]
    NoRegion {
        /// The user's file.
        path: PathBuf,
        /// Those that have loops.
        functions: Vec<String>,
    },
    /// The named function is not there, or has no loop.
    #[error("{} has no function `{name}` with a loop in it ({})", path.display(), choices(functions))]
    NoFunction {
        /// The user's file.
        path: PathBuf,
        /// The name that was asked for.
        name: String,
        /// Those that have loops.
        functions: Vec<String>,
    },
}

/// What the compiler printed, if it accepted the user's file.
fn compiled(path: &Path, output: Output) -> Result<Vec<u8>, Error> {
    if output.status.success() {
        return Ok(output.stdout);
    }
    let diagnostics = String::from_utf8_lossy(&output.stderr).trim_end().to_string();
    Err(Error::Invalid { path: path.into(), diagnostics })
}

fn choices(functions: &[String]) -> String {
    match functions {
        [] => "no function here has a counted loop".into(),
        _ => format!("functions with loops: {}", functions.join(", ")),
    }
}

/// Reads the marked regions of a file. With `function`, reads that function alone: its marked
/// regions, or else every run of loops in it.
pub fn read(path: &Path, toolchain: &Toolchain, function: Option<&str>) -> Result<Source, Error> {
    read_nests(path, toolchain, function, &[])
}

/// As [`read`]. If there are `nests`, each is a region, whatever is marked: the function's
/// outermost loops with these numbers, from 0, and what stands between them.
pub fn read_nests(
    path: &Path,
    toolchain: &Toolchain,
    function: Option<&str>,
    nests: &[RangeInclusive<usize>],
) -> Result<Source, Error> {
    let unreadable = |cause| Error::File { path: path.into(), cause };
    if path.metadata().map_err(unreadable)?.len() > MOST_BYTES {
        return Err(Error::TooLarge(path.into()));
    }
    if path.extension().is_some_and(|suffix| CPP_SUFFIXES.iter().any(|it| *it == suffix)) {
        return Err(Error::NotC(path.into()));
    }
    let text = std::fs::read(path).map_err(unreadable)?;
    std::thread::scope(|scope| {
        let reader = std::thread::Builder::new().stack_size(STACK_BYTES);
        let reading = reader.spawn_scoped(scope, || match Language::of(path) {
            Language::C => {
                let unit = c::preprocess(path, text, toolchain)?;
                shared::read(path, &c::Program::new(&unit), toolchain, function, nests)
            }
            Language::Fortran => {
                let (unit, listing) = fortran::preprocess(path, text, toolchain)?;
                let program = fortran::Program::new(&unit, &listing, path, toolchain);
                shared::read(path, &program, toolchain, function, nests)
            }
        });
        reading.map_err(unreadable)?.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
