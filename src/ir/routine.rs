//! A region as source text that can be compiled.

use serde::{Deserialize, Serialize};

/// A function that runs a region: C that needs no header, or free-form Fortran with lines of any length.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Routine {
    /// The function's name. It takes every parameter as a `long`, and then the region's
    /// [arguments](super::Region::arguments), every address as a `void *`. It returns 1, or 0 if it
    /// has done nothing and leaves the work to the original. In Fortran it is a subroutine, with
    /// these [dummy arguments](super::Region::fortran_dummies).
    pub entry: String,
    /// That function, and all that it needs.
    pub definitions: String,
}
