//! Tilewright turns a plainly written loop nest into the code an expert would write for this
//! machine, and proves that it computes the same thing.
//!
//! | To | Call |
//! |---|---|
//! | Describe a compiler and a processor | [`toolchain::Toolchain::new`], [`machine::Machine::detect`] |
//! | Read a file's regions | [`frontend::read`] |
//! | Transform one by hand | [`transform::Draft::apply`], then [`transform::Draft::verify`] |
//! | Transform one by a recipe | [`recipe::Recipe::parse`], then [`recipe::Recipe::apply`] |
//! | Get the model's recipes | [`model::variants`] |
//! | Write the new source | [`codegen::generate`], then [`codegen::splice`] |
//! | Time code and check its results | [`measure::Bench`] |
//! | Search a space | [`search::Search`] |
//!
//! # Example
//!
#![doc = concat!("```\n", include_str!("../examples/library.rs"), "```")]

pub mod analysis;
pub mod cli;
pub mod codegen;
pub mod frontend;
pub mod ir;
pub mod isl;
pub mod machine;
pub mod measure;
pub mod model;
pub mod recipe;
pub mod report;
pub mod search;
pub mod toolchain;
pub mod transform;
