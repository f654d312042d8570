//! How a region sits in the user's file.

use std::collections::BTreeSet;
use std::sync::Arc;

/// Byte offsets in the user's file.
pub type Span = std::ops::Range<usize>;

/// What it takes to put new code in a region's place.
#[derive(Debug, Clone, Default)]
pub struct Site {
    /// The whole lines that are replaced, with the region's pragmas.
    pub span: Span,
    /// Where a new function can be defined: the start of a line before the enclosing function.
    pub definitions_at: usize,
    /// Declarations from the region that later code uses. They go before the new code.
    pub declarations: Vec<u8>,
    /// The user's own text for the nest, as whole lines. It runs when the entry test fails.
    pub original: Vec<u8>,
    /// The macros that the region depends on.
    pub macros: Vec<MacroUse>,
    /// Constant C expressions that hold while the types are as they were read.
    pub type_tests: Vec<String>,
    /// Lvalues that the region reads as unchanging, and that a pointer could reach: `g->rows`, a
    /// global `alpha`. No written array may cover one.
    pub exposed: Vec<String>,
    /// Every identifier and macro name in the translation unit.
    pub names: Arc<BTreeSet<String>>,
    /// A C file of its own that defines [`Site::REFERENCE`]: the nest as the user wrote it, in a
    /// `void` function that takes the region's [arguments](super::Region::arguments), every
    /// address as a `void *`.
    pub reference: String,
}

impl Site {
    /// The name of the function in [`Site::reference`].
    pub const REFERENCE: &str = "tilewright_reference";
}

/// Something the preprocessor did in a region, which a build with other flags may do otherwise.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum MacroUse {
    /// A macro was expanded.
    Expansion {
        /// `N`, or `MIN(a, b)`.
        call: String,
        /// What `#` makes of its expansion, quotes included.
        stringized: String,
    },
    /// This `#if` condition held.
    Conditional(String),
}
