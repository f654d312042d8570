//! Turns the records of a run into one HTML page with plots, which needs no other file.
//!
//! Each kind of report lays out a [`Page`]. Users' text reaches HTML only through its template, and
//! SVG only through plotters, and both escape it.

mod chart;
mod iterations;
mod number;
mod page;
mod performance;
mod profile;
mod tuning;

pub use iterations::{Drawing, iteration_spaces};
pub use page::Page;
pub use profile::{Profile, Reading};
pub use tuning::{Findings, Search, searches};

/// The kinds of plot in the reports of `tune` and `profile`.
pub const PLOTS: [&str; 10] = [
    "progress",
    "ranking",
    "tree",
    "roofline",
    "misses",
    "predictions",
    "sizes",
    "importance",
    "pair",
    "effect",
];

/// Why there is no report.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The template engine failed.
    #[error("cannot lay out the report: {0}")]
    Template(#[from] minijinja::Error),
    /// plotters failed.
    #[error("cannot draw a plot: {0}")]
    Plot(#[from] plotters::drawing::DrawingAreaErrorKind<std::io::Error>),
    /// isl gave up.
    #[error(transparent)]
    Isl(#[from] crate::isl::Error),
    /// An iteration space is too large to show.
    #[error("`{0}` has too many iterations to draw; pass smaller values to --size")]
    TooManyPoints(String),
    /// No statement is inside the loops that were asked for.
    #[error("no statement of `{region}` is inside both of these loops; its loops are {loops}")]
    NoSuchLoops {
        /// The region's name.
        region: String,
        /// The names of its loops.
        loops: String,
    },
}
