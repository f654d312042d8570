//! The Fortran printer. It writes free form with a statement a line, which
//! [`SourceForm::lay_out`](crate::toolchain::SourceForm::lay_out) fits to the user's file.
//!
//! Fortran has no vector types. A vector register is a small array, and a vector statement is a loop
//! over its lanes, which gfortran turns into one instruction for each operation.

mod call;
mod entry;
mod expression;
mod lines;
mod loops;
mod names;
mod procedure;
mod vector;

pub use call::{dispatch, surround};
pub use entry::kernel;
