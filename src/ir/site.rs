//! How a region sits in the user's file.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Affine, VariableId};
use crate::toolchain::SourceForm;

/// Byte offsets in the user's file.
pub type Span = std::ops::Range<usize>;

/// What it takes to put new code in a region's place.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Site {
    /// What is replaced: the region and its pragmas, as whole lines where they have theirs alone.
    pub span: Span,
    /// Where a new function can be defined: the start of a line before the enclosing function,
    /// or in Fortran the outermost program unit.
    pub definitions_at: usize,
    /// Declarations from the region that later code uses. They go before the new code.
    pub declarations: Vec<Vec<u8>>,
    /// The user's own text for the nest. It runs when the entry test fails.
    pub original: Vec<u8>,
    /// The numbers of the statements in each stretch of straight code, those that were dropped as
    /// idle included. Other systems' scripts count these.
    pub blocks: Vec<Vec<usize>>,
    /// The transformations that its pragmas ask for, in source order. `original` lacks those pragmas.
    pub directives: Vec<Directive>,
    /// The named integer constants that the directives mention.
    pub constants: BTreeMap<String, i64>,
    /// The macros that the region depends on.
    pub macros: Vec<MacroUse>,
    /// Expressions that hold while types and extents are as they were read, and the arguments can
    /// be evaluated. Each may be evaluated only once those before it hold.
    pub type_tests: Vec<String>,
    /// What the region reads as unchanging, though a pointer could reach it. Nothing that it writes
    /// may cover one.
    pub exposed: Vec<Exposed>,
    /// The variables that no pointer can reach.
    pub sealed: BTreeSet<VariableId>,
    /// Every identifier and macro name in the translation unit.
    pub names: Arc<BTreeSet<String>>,
    /// A C file of its own that defines [`Site::REFERENCE`]: the nest as the user wrote it, in a
    /// `void` function that takes the region's [arguments](super::Region::arguments), every
    /// address as a `void *`. For Fortran it is a free-form file, and the subroutine is `bind(C)`.
    pub reference: String,
    /// Present if the file is in Fortran.
    pub fortran: Option<FortranSite>,
}

/// What new Fortran must know of its place. A region's arrays have their subscripts reversed, and
/// counted from zero. Its logical values are integers.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FortranSite {
    /// How the file's lines are read.
    pub form: SourceForm,
    /// The name of the outermost program unit around the region.
    pub unit: String,
    /// Whether only pure procedures may be called at the region.
    pub is_pure: bool,
    /// Where the user's subscripts start, slowest first, in terms of the parameters. An array that
    /// is missing has no such bounds, and reads best with subscripts from 1.
    pub lower_bounds: BTreeMap<VariableId, Vec<Affine>>,
    /// The arrays and written scalars that are `logical`. A compiler may assume that no integer is.
    pub logicals: BTreeSet<VariableId>,
}

impl Site {
    /// The name of the function in [`Site::reference`].
    pub const REFERENCE: &str = "tilewright_reference";
}

/// A pragma, or in Fortran a comment, that asks for a transformation.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Directive {
    /// On one line, without `#pragma` or `!$`.
    pub text: String,
    /// Where it stands.
    pub span: Span,
    /// The loop that it stands before, if it does.
    pub on: Option<Span>,
    /// How many of the region's loops are around it.
    pub level: usize,
}

/// A value in memory: `g->rows`, a global `alpha`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Exposed {
    /// Its spelling.
    pub lvalue: String,
    /// As [`Variable::distinct`](super::Variable::distinct).
    pub distinct: bool,
}

/// Something the preprocessor did in a region, which a build with other flags may do otherwise.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum MacroUse {
    /// A macro was expanded.
    Expansion {
        /// `N`, or `MIN(a, b)`.
        call: String,
        /// What `#` makes of its expansion, quotes included. In Fortran, the expansion in single quotes.
        stringized: String,
    },
    /// This `#if` condition held.
    Conditional(String),
    /// This macro in a Fortran file is a parameter, and must expand to nothing but digits.
    Digits(String),
}
