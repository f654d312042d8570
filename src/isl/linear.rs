//! isl's affine expressions and constraints, read out as plain numbers.

use std::ffi::{CStr, CString, c_int};

use super::context::{Error, Result, boolean, integer, size};
use super::ffi;

/// A sum of integer multiples, divided by `denominator`.
#[derive(Debug, Clone)]
pub struct Linear {
    /// The constant term.
    pub constant: i64,
    /// Each parameter's number with its coefficient.
    pub parameters: Vec<(usize, i64)>,
    /// The coefficient of each dimension.
    pub dimensions: Vec<i64>,
    /// Each expression that is rounded down, with its coefficient.
    pub floors: Vec<(Linear, i64)>,
    /// Positive.
    pub denominator: i64,
}

/// Says that an expression is zero, or at least zero.
#[derive(Debug, Clone)]
pub struct Constraint {
    /// The expression.
    pub value: Linear,
    /// Whether it is exactly zero.
    pub is_equality: bool,
}

/// isl aligns parameters by name, so a parameter's name carries its number.
pub(super) fn parameter_name(number: usize) -> CString {
    CString::new(format!("p{number}")).expect("digits hold no NUL")
}

fn parameter_number(aff: &ffi::Aff, at: c_int) -> Result<usize> {
    // SAFETY: `at` is in range, and the name lives as long as the expression.
    let name = unsafe {
        let name = ffi::isl_aff_get_dim_name(aff.0, ffi::DIM_PARAMETER, at as _);
        (!name.is_null()).then(|| CStr::from_ptr(name).to_string_lossy())
    };
    name.and_then(|name| name.strip_prefix('p')?.parse().ok())
        .ok_or(Error::Failed("a parameter lost its name".into()))
}

impl Linear {
    pub(super) fn read(aff: &ffi::Aff) -> Result<Self> {
        // SAFETY: positions stay below the sizes that isl reports, and every result gets an owner.
        unsafe {
            let denominator = ffi::Val(ffi::isl_aff_get_denominator_val(aff.0));
            let scale = ffi::isl_val_copy(denominator.0);
            let whole = ffi::Aff(ffi::isl_aff_scale_val(ffi::isl_aff_copy(aff.0), scale));
            let coefficients = |kind| -> Result<Vec<i64>> {
                (0..size(ffi::isl_aff_dim(whole.0, kind))?)
                    .map(|at| {
                        integer(&ffi::Val(ffi::isl_aff_get_coefficient_val(whole.0, kind, at)))
                    })
                    .collect()
            };
            let nonzero = |kind| {
                coefficients(kind).map(|all| (0..).zip(all).filter(|&(_, factor)| factor != 0))
            };
            Ok(Self {
                constant: integer(&ffi::Val(ffi::isl_aff_get_constant_val(whole.0)))?,
                parameters: nonzero(ffi::DIM_PARAMETER)?
                    .map(|(at, factor)| Ok((parameter_number(&whole, at)?, factor)))
                    .collect::<Result<_>>()?,
                dimensions: coefficients(ffi::DIM_IN)?,
                floors: nonzero(ffi::DIM_DIV)?
                    .map(|(at, factor)| {
                        Ok((Self::read(&ffi::Aff(ffi::isl_aff_get_div(whole.0, at)))?, factor))
                    })
                    .collect::<Result<_>>()?,
                denominator: integer(&denominator)?,
            })
        }
    }
}

impl Constraint {
    pub(super) fn read_all(set: &ffi::BasicSet) -> Result<Vec<Self>> {
        // SAFETY: positions stay below the list's size, and every result gets an owner.
        unsafe {
            let list = ffi::ConstraintList(ffi::isl_basic_set_get_constraint_list(set.0));
            (0..size(ffi::isl_constraint_list_size(list.0))?)
                .map(|at| {
                    let constraint = ffi::Constraint(ffi::isl_constraint_list_get_at(list.0, at));
                    Ok(Self {
                        is_equality: boolean(ffi::isl_constraint_is_equality(constraint.0))?,
                        value: Linear::read(&ffi::Aff(ffi::isl_constraint_get_aff(constraint.0)))?,
                    })
                })
                .collect()
        }
    }
}
