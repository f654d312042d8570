//! The C front end: `preprocess` and `parse` give the syntax trees that regions are read from, and
//! `reference` prints a region's back.

mod parse;
mod preprocess;
mod reference;
#[cfg(test)]
mod tests;

pub use self::parse::Program;
pub use self::preprocess::preprocess;
