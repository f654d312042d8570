//! Finds the fastest point of a space within a budget, and keeps a journal of the way there.
//!
//! A [`Strategy`] picks points, a [`Space`] turns each into code, and an [`Executor`] tries it.
//! [`Search`] drives the three and then holds the finals.

mod census;
mod compilers;
mod driver;
mod executor;
mod finals;
mod folder;
mod history;
mod journal;
mod moves;
mod nests;
mod recipes;
mod screening;
mod shorter;
mod space;
mod strategy;
mod table;
#[cfg(test)]
mod tests;
mod visited;

use std::io;
use std::path::PathBuf;

pub use census::{Census, census};
pub use compilers::Compilers;
pub use driver::{Limits, Search};
pub use executor::Executor;
pub use folder::Folder;
pub use history::{Ending, Entry, History, Setting, Shortening, Skip, Trial, Verdict, digest};
pub use journal::Journal;
pub use moves::{Moves, moves_of};
pub use nests::{Nests, Part};
pub use recipes::Recipes;
pub use space::{Candidate, Drafts, Generated, Guess, Space, Visit};
pub use strategy::{Guide, Kind, Lesson, Strategy};
pub use table::{as_text, trials_csv};

use crate::measure;

/// Why a search cannot go on.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Nothing more can be measured.
    #[error(transparent)]
    Measure(#[from] measure::Error),
    /// The report folder or a file in it failed us.
    #[error("cannot write {}: {cause}", path.display())]
    Write {
        /// The folder or the file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// Another run holds the report folder.
    #[error("another run is using {}; wait for it, or name another folder with --report", .0.display())]
    Busy(PathBuf),
}

impl Error {
    fn writing(path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> Self {
        |cause| Self::Write { path: path.into(), cause }
    }
}
