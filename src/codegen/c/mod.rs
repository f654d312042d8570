//! The C printer. Vectors are the extension that gcc and clang share.

mod choices;
mod extremes;
mod helpers;
mod loops;
mod masks;
mod memory;
mod names;
mod reads;
mod transpose;
mod vector;
mod vector_helpers;

pub use helpers::Helpers;
pub use loops::Printer;
pub use names::Scope;
