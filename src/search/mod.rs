//! Finds the fastest point of a space within a budget, and keeps a journal of the way there.
//!
//! A [`Strategy`] picks points, a [`Space`] turns each into code, and an [`Executor`] tries it.
//! [`Search`] drives the three and then holds the finals.

mod census;
mod driver;
mod executor;
mod finals;
mod folder;
mod history;
mod journal;
mod moves;
mod space;
mod strategy;
mod table;
#[cfg(test)]
mod tests;
mod visited;

use std::io;
use std::path::PathBuf;

pub use census::{Census, census};
pub use driver::{Limits, Search};
pub use executor::Executor;
pub use folder::Folder;
pub use history::{Ending, Entry, History, Setting, Skip, Trial, Verdict, digest, status};
pub use journal::Journal;
pub use moves::{Moves, STOP};
pub use space::{Candidate, Drafts, Recipes, Space, VARIANT, Visit};
pub use strategy::{Kind, Lesson, Strategy};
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
