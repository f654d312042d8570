//! Tilewright turns a plainly written loop nest into the code an expert would write for this
//! machine, and proves that it computes the same thing.
//!
//! `docs/architecture.md` is the map of these modules.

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
