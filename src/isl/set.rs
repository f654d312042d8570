//! Sets of integer points. A method that takes `self` consumes it, as isl's `__isl_take` does.

use std::ffi::c_int;
use std::mem::ManuallyDrop;

use super::context::{Result, boolean, context, integer, size};
use super::ffi::{self, Raw};
use super::linear::{Constraint, Linear, parameter_name};

/// The coordinates of a set.
#[derive(Debug, Clone)]
pub struct Space {
    /// The numbers of its parameters.
    pub parameters: Vec<usize>,
    /// How many dimensions it has.
    pub dimensions: usize,
}

impl Space {
    fn allocate(&self) -> Raw {
        // SAFETY: positions are in range, and isl copies each name.
        unsafe {
            let (parameters, dimensions) = (self.parameters.len() as _, self.dimensions as _);
            let unnamed = ffi::isl_space_set_alloc(context(), parameters, dimensions);
            (0..).zip(&self.parameters).fold(unnamed, |space, (at, &number)| {
                let name = parameter_name(number);
                ffi::isl_space_set_dim_name(space, ffi::DIM_PARAMETER, at, name.as_ptr())
            })
        }
    }
}

/// Short rows end in zeros.
fn matrix(rows: &[Vec<i64>], columns: usize) -> Raw {
    // SAFETY: positions are in range, and each call hands the matrix on.
    unsafe {
        let mut matrix = ffi::isl_mat_alloc(context(), rows.len() as _, columns as _);
        for (row, values) in (0..).zip(rows) {
            for column in 0..columns {
                let value = values.get(column).copied().unwrap_or(0);
                matrix = match c_int::try_from(value) {
                    Ok(small) => ffi::isl_mat_set_element_si(matrix, row, column as _, small),
                    Err(_) => {
                        let large = ffi::isl_val_int_from_si(context(), value);
                        ffi::isl_mat_set_element_val(matrix, row, column as _, large)
                    }
                };
            }
        }
        matrix
    }
}

/// A union of integer polyhedra.
pub struct Set(ffi::Set);

impl Clone for Set {
    fn clone(&self) -> Self {
        // SAFETY: copying only adds a reference.
        Self::own(unsafe { ffi::isl_set_copy(self.raw()) })
    }
}

macro_rules! operations {
    ($($(#[$doc:meta])* $name:ident($($other:ident)?) = $function:ident;)*) => {$(
        $(#[$doc])*
        pub fn $name(self $(, $other: Self)?) -> Self {
            // SAFETY: the function takes the references that are given up here.
            Self::own(unsafe { ffi::$function(self.give() $(, $other.give())?) })
        }
    )*};
}

impl Set {
    pub(super) fn own(raw: Raw) -> Self {
        Self(ffi::Set(raw))
    }

    fn raw(&self) -> Raw {
        self.0.0
    }

    pub(super) fn give(self) -> Raw {
        ManuallyDrop::new(self).raw()
    }

    /// The set with no points.
    pub fn empty(space: &Space) -> Self {
        // SAFETY: the function takes the fresh space.
        Self::own(unsafe { ffi::isl_set_empty(space.allocate()) })
    }

    /// The points at which, for some integer values of the `hidden` variables, each equality is
    /// zero and no inequality is negative. A row holds the constant, then the coefficients of the
    /// parameters, the dimensions and the hidden variables.
    pub fn polyhedron(
        space: &Space,
        hidden: usize,
        equalities: &[Vec<i64>],
        inequalities: &[Vec<i64>],
    ) -> Self {
        let columns = 1 + space.parameters.len() + space.dimensions + hidden;
        // SAFETY: the functions take the fresh space and matrices.
        Self::own(unsafe {
            ffi::isl_set_from_basic_set(ffi::isl_basic_set_from_constraint_matrices(
                space.allocate(),
                matrix(equalities, columns),
                matrix(inequalities, columns),
                ffi::DIM_CONSTANT,
                ffi::DIM_PARAMETER,
                ffi::DIM_SET,
                ffi::DIM_DIV,
            ))
        })
    }

    operations! {
        /// The points in both sets.
        intersect(other) = isl_set_intersect;
        /// The points in either set.
        union(other) = isl_set_union;
        /// The points that are not in `other`.
        subtract(other) = isl_set_subtract;
        /// A simpler set that has the same points within `context`.
        gist(context) = isl_set_gist;
        /// The same points in fewer pieces.
        coalesce() = isl_set_coalesce;
        /// The same points, with implied equalities spelled out.
        detect_equalities() = isl_set_detect_equalities;
        /// The same points, without constraints that others imply.
        remove_redundancies() = isl_set_remove_redundancies;
        /// A superset with no hidden variables, and so no strides.
        remove_divs() = isl_set_remove_divs;
    }

    /// One polyhedron around the set, made from translates of its constraints.
    pub fn simple_hull(self) -> Self {
        // SAFETY: each function takes the reference that the one before gives.
        Self::own(unsafe { ffi::isl_set_from_basic_set(ffi::isl_set_simple_hull(self.give())) })
    }

    /// The exact projection on the first `kept` dimensions.
    pub fn project(self, kept: usize) -> Result<Self> {
        let dropped = self.dimensions()? - kept;
        // SAFETY: the function takes the reference, and checks the range itself.
        Ok(Self::own(unsafe {
            ffi::isl_set_project_out(self.give(), ffi::DIM_SET, kept as _, dropped as _)
        }))
    }

    pub(super) fn dimensions(&self) -> Result<usize> {
        // SAFETY: the set is only read.
        Ok(size(unsafe { ffi::isl_set_dim(self.raw(), ffi::DIM_SET) })? as usize)
    }

    /// Whether there is no point, whatever the parameters are.
    pub fn is_empty(&self) -> Result<bool> {
        // SAFETY: the set is only read.
        boolean(unsafe { ffi::isl_set_is_empty(self.raw()) })
    }

    /// Whether `other` has every point of this set.
    pub fn is_subset(&self, other: &Self) -> Result<bool> {
        // SAFETY: the sets are only read.
        boolean(unsafe { ffi::isl_set_is_subset(self.raw(), other.raw()) })
    }

    /// Some point of a set in `space`: the parameters' values, then the coordinates.
    pub fn sample(self, space: &Space) -> Result<Option<(Vec<i64>, Vec<i64>)>> {
        // SAFETY: isl checks the positions, and every result gets an owner.
        unsafe {
            let point = ffi::Point(ffi::isl_set_sample_point(self.give()));
            if boolean(ffi::isl_point_is_void(point.0))? {
                return Ok(None);
            }
            let values = |kind, count: usize| -> Result<Vec<i64>> {
                (0..count as c_int)
                    .map(|at| {
                        integer(&ffi::Val(ffi::isl_point_get_coordinate_val(point.0, kind, at)))
                    })
                    .collect()
            };
            let parameters = values(ffi::DIM_PARAMETER, space.parameters.len())?;
            Ok(Some((parameters, values(ffi::DIM_SET, space.dimensions)?)))
        }
    }

    /// A stride and an offset such that `dimension` is the offset plus a multiple of the stride.
    pub fn stride(&self, dimension: usize) -> Result<(i64, Linear)> {
        // SAFETY: isl checks the position, and every result gets an owner.
        unsafe {
            let info = ffi::StrideInfo(ffi::isl_set_get_stride_info(self.raw(), dimension as _));
            let stride = integer(&ffi::Val(ffi::isl_stride_info_get_stride(info.0)))?;
            Ok((stride, Linear::read(&ffi::Aff(ffi::isl_stride_info_get_offset(info.0)))?))
        }
    }

    /// For each value of the first `kept` dimensions, the lexicographically last value of the
    /// others: a formula for each of some disjoint sets.
    pub fn last(self, kept: usize) -> Result<Vec<(Self, Vec<Linear>)>> {
        type Pieces = Vec<(ffi::Set, ffi::MultiAff)>;
        unsafe extern "C" fn keep(domain: Raw, values: Raw, pieces: Raw) -> c_int {
            // SAFETY: `pieces` is the vector below, and isl gives us both references.
            unsafe { (*pieces.cast::<Pieces>()).push((ffi::Set(domain), ffi::MultiAff(values))) };
            0
        }
        // SAFETY: each function takes the reference that the one before gives, and `pieces`
        // outlives the visit.
        unsafe {
            let range = ffi::isl_map_from_range(self.give());
            let map = ffi::isl_map_move_dims(range, ffi::DIM_IN, 0, ffi::DIM_SET, 0, kept as _);
            let last = ffi::PwMultiAff(ffi::isl_map_lexmax_pw_multi_aff(map));
            let mut pieces = Pieces::new();
            size(ffi::isl_pw_multi_aff_foreach_piece(last.0, keep, (&raw mut pieces).cast()))?;
            let read = |(domain, values): (ffi::Set, ffi::MultiAff)| {
                let values = (0..size(ffi::isl_multi_aff_size(values.0))?)
                    .map(|at| Linear::read(&ffi::Aff(ffi::isl_multi_aff_get_at(values.0, at))));
                Ok((Self(domain), values.collect::<Result<_>>()?))
            };
            pieces.into_iter().map(read).collect()
        }
    }

    /// The constraints of each polyhedron, with hidden variables written as floors.
    pub fn pieces(self) -> Result<Vec<Vec<Constraint>>> {
        // SAFETY: positions stay below the list's size, and every result gets an owner.
        unsafe {
            let explicit = Self::own(ffi::isl_set_compute_divs(self.give()));
            let list = ffi::BasicSetList(ffi::isl_set_get_basic_set_list(explicit.raw()));
            (0..size(ffi::isl_basic_set_list_size(list.0))?)
                .map(|at| {
                    Constraint::read_all(&ffi::BasicSet(ffi::isl_basic_set_list_get_at(list.0, at)))
                })
                .collect()
        }
    }
}
