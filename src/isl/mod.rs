//! A safe wrapper over the part of libisl that decides questions about sets of integer points.
//!
//! Sets go in and come out as numbers, so no name of the user's ever meets isl's parser. As in isl
//! itself, a failed operation poisons its result: operations chain freely, and the failure shows
//! when a question is asked.
#![allow(unsafe_code)]

mod context;
mod ffi;
mod linear;
mod scheduler;
mod set;

pub use context::{Error, Result, with_quota};
pub use linear::{Constraint, Linear};
pub use scheduler::schedule;
pub use set::{Set, Space};
