//! Steps, and the draft that they build up.
//!
//! A step maps iteration spaces and never asks whether it may: [`Draft::verify`] judges the
//! composed result. Dependences only guide the choices that a step leaves open, such as whether a
//! shallower statement is split off or embedded.

mod affine;
mod band;
mod datacopy;
mod distribute;
mod draft;
mod edit;
mod error;
mod formula;
mod fuse;
mod hilbert;
mod hoist;
mod known;
mod loop_mode;
mod normalize;
mod path;
mod permute;
mod place;
mod prefetch;
mod query;
mod regroup;
mod relation;
mod relayout;
mod repeat;
mod replace;
mod runs;
mod schedule;
mod skew;
mod split;
mod step;
mod switches;
mod tile;
mod unchecked;
mod verdict;

pub use draft::{Created, Draft, Settings};
pub use error::StepError;
pub use loop_mode::natural_lanes;
pub use query::Flow;
pub use regroup::{order_groups, pairs_within};
pub use step::{CopyOptions, Factor, LoopRef, Primitive, Statements, Step};
pub use verdict::Illegal;
