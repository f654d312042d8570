//! Steps, and the draft that they build up.

mod step;

pub use step::{CopyOptions, Factor, LoopRef, Primitive, Statements, Step};
