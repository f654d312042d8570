//! Builds a piece of code, runs it in a worker process, compares its results with the original's, and
//! times it.
//!
//! A [`Workshop`] compiles and runs, [`Inputs`] are the memory that a region starts from, and a
//! [`Bench`] joins the two to the original nest.

mod bench;
mod calls;
mod capture;
mod cell;
mod checkout;
mod code;
mod compare;
mod counters;
mod events;
mod exactness;
mod extent;
mod fortran;
mod image;
mod inputs;
mod peaks;
mod plan;
mod process;
mod program;
mod seed;
mod shortened;
mod simulate;
mod sizes;
pub mod slurm;
mod survey;
mod timing;
mod worker;
mod workshop;

use std::io;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

pub use bench::{Agreement, Batch, Bench, Measurement};
pub use calls::Call;
pub use checkout::{Checkout, LOCK, Ran, SCRATCH};

pub use events::{Event, UnknownEvent};
pub use inputs::Inputs;
pub use peaks::peaks;
pub use process::Stop;
pub use program::Program;
pub use simulate::Simulator;
pub use sizes::{Sizes, complete_sizes, format_sizes, sizes_near};
pub use timing::{Timing, format_seconds};
pub use worker::serve;
pub use workshop::{Building, Built, Conditions, Workshop};

use crate::isl;

/// What is wrong with one piece of code. Others can still be tried.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
pub enum Failure {
    /// It did not compile, and this is what the compiler said.
    #[error("did not build: {0}")]
    Build(String),
    /// Its process ended early, in this way.
    #[error("crashed: {0}")]
    Crash(String),
    /// One run of it outlasted this many seconds.
    #[error("was stopped after {}", format_seconds(*.0))]
    Slow(f64),
    /// Its entry test failed.
    #[error(
        "left these inputs to the original: arrays overlap, or a known(...) condition is false"
    )]
    Declined,
    /// Its results differ from the original's, in this way.
    #[error("gave a wrong result: {0}")]
    Wrong(String),
}

/// What became of one piece of code.
pub type Outcome<T> = Result<T, Failure>;

/// Why nothing more can be measured.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The user asked to stop.
    #[error("interrupted")]
    Interrupted,
    /// The deadline passed.
    #[error("out of time")]
    OutOfTime,
    /// There is nothing to compare with.
    #[error("the original nest {0}")]
    Original(Failure),
    /// The user's program gave no inputs, for this reason.
    #[error("cannot capture inputs, as the program {0}")]
    Capture(String),
    /// The copy of a project would not hold the region's file.
    #[error("{} is not under the current folder, which is what --build builds", .0.display())]
    OutsideProject(PathBuf),
    /// A copy of the project would build the original.
    #[error(
        "CMake has configured the current folder; start from a source tree with no CMakeCache.txt"
    )]
    ConfiguredInPlace,
    /// Seeded values would be no valid subscripts.
    #[error(
        "`{0}` is indexed by data, so it needs real inputs: tune a file whose `main` reaches the \
         region, without --size"
    )]
    NeedsRealData(String),
    /// A table of rows has no known end.
    #[error("cannot tell how much of `{0}` the region touches")]
    UnknownExtent(String),
    /// The region is not valid at these sizes.
    #[error(
        "at {0} a subscript leaves its row or a counter overflows; pass other values to --size"
    )]
    BadSizes(String),
    /// The arrays would not fit.
    #[error("at {0} the arrays take more than a quarter of this machine's memory")]
    TooLarge(String),
    /// There is nothing to simulate with.
    #[error("--simulate needs valgrind, which is not on the PATH")]
    NoValgrind,
    /// The cluster gives no answer.
    #[error(transparent)]
    Slurm(#[from] slurm::Error),
    /// isl gave up.
    #[error(transparent)]
    Isl(#[from] isl::Error),
    /// A file or a process failed us.
    #[error("cannot build and run variants: {0}")]
    Io(#[from] io::Error),
}
