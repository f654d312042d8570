//! isl's C interface, and owners that free what it gives.

use std::ffi::{c_char, c_int, c_long, c_uint, c_ulong, c_void};

/// Any isl object. The owners below tell them apart.
pub type Raw = *mut c_void;

pub const DIM_CONSTANT: c_int = 0;
pub const DIM_PARAMETER: c_int = 1;
pub const DIM_IN: c_int = 2;
pub const DIM_SET: c_int = 3;
pub const DIM_DIV: c_int = 4;
pub const ON_ERROR_CONTINUE: c_int = 1;
pub const ERROR_QUOTA: c_int = 6;

pub type PieceVisitor = unsafe extern "C" fn(domain: Raw, values: Raw, user: Raw) -> c_int;

macro_rules! owner {
    ($name:ident, $free:ident) => {
        /// Owns one reference to an isl object, or the null of a failed operation.
        pub struct $name(pub Raw);

        impl Drop for $name {
            fn drop(&mut self) {
                unsafe extern "C" {
                    fn $free(object: Raw) -> Raw;
                }
                // SAFETY: the reference is ours, and isl's free functions accept null.
                unsafe { $free(self.0) };
            }
        }
    };
}

owner!(Aff, isl_aff_free);
owner!(BasicSet, isl_basic_set_free);
owner!(BasicSetList, isl_basic_set_list_free);
owner!(Constraint, isl_constraint_free);
owner!(ConstraintList, isl_constraint_list_free);
owner!(MultiAff, isl_multi_aff_free);
owner!(Point, isl_point_free);
owner!(PwMultiAff, isl_pw_multi_aff_free);
owner!(Set, isl_set_free);
owner!(StrideInfo, isl_stride_info_free);
owner!(UnionMap, isl_union_map_free);
owner!(Schedule, isl_schedule_free);
owner!(Val, isl_val_free);

unsafe extern "C" {
    pub fn isl_ctx_abort(ctx: Raw);
    pub fn isl_ctx_aborted(ctx: Raw) -> c_int;
    pub fn isl_ctx_alloc() -> Raw;
    pub fn isl_ctx_resume(ctx: Raw);
    pub fn isl_ctx_free(ctx: Raw);
    pub fn isl_ctx_last_error(ctx: Raw) -> c_int;
    pub fn isl_ctx_last_error_msg(ctx: Raw) -> *const c_char;
    pub fn isl_ctx_reset_error(ctx: Raw);
    pub fn isl_ctx_reset_operations(ctx: Raw);
    pub fn isl_ctx_set_max_operations(ctx: Raw, operations: c_ulong);
    pub fn isl_options_set_on_error(ctx: Raw, behaviour: c_int) -> c_int;

    pub fn isl_val_int_from_si(ctx: Raw, value: c_long) -> Raw;
    pub fn isl_val_copy(value: Raw) -> Raw;
    pub fn isl_val_is_int(value: Raw) -> c_int;
    pub fn isl_val_cmp_si(value: Raw, other: c_long) -> c_int;
    pub fn isl_val_get_num_si(value: Raw) -> c_long;

    pub fn isl_space_set_alloc(ctx: Raw, parameters: c_uint, dimensions: c_uint) -> Raw;
    pub fn isl_space_set_dim_name(space: Raw, kind: c_int, at: c_uint, name: *const c_char) -> Raw;

    pub fn isl_mat_alloc(ctx: Raw, rows: c_uint, columns: c_uint) -> Raw;
    pub fn isl_mat_set_element_si(matrix: Raw, row: c_int, column: c_int, value: c_int) -> Raw;
    pub fn isl_mat_set_element_val(matrix: Raw, row: c_int, column: c_int, value: Raw) -> Raw;

    pub fn isl_aff_dim(aff: Raw, kind: c_int) -> c_int;
    pub fn isl_aff_get_dim_name(aff: Raw, kind: c_int, at: c_uint) -> *const c_char;
    pub fn isl_aff_get_constant_val(aff: Raw) -> Raw;
    pub fn isl_aff_get_coefficient_val(aff: Raw, kind: c_int, at: c_int) -> Raw;
    pub fn isl_aff_get_denominator_val(aff: Raw) -> Raw;
    pub fn isl_aff_get_div(aff: Raw, at: c_int) -> Raw;
    pub fn isl_aff_copy(aff: Raw) -> Raw;
    pub fn isl_aff_scale_val(aff: Raw, factor: Raw) -> Raw;
    pub fn isl_multi_aff_size(values: Raw) -> c_int;
    pub fn isl_multi_aff_get_at(values: Raw, at: c_int) -> Raw;
    pub fn isl_pw_multi_aff_foreach_piece(function: Raw, visit: PieceVisitor, user: Raw) -> c_int;

    pub fn isl_constraint_is_equality(constraint: Raw) -> c_int;
    pub fn isl_constraint_get_aff(constraint: Raw) -> Raw;
    pub fn isl_constraint_list_size(list: Raw) -> c_int;
    pub fn isl_constraint_list_get_at(list: Raw, at: c_int) -> Raw;

    pub fn isl_basic_set_from_constraint_matrices(
        space: Raw,
        equalities: Raw,
        inequalities: Raw,
        first: c_int,
        second: c_int,
        third: c_int,
        fourth: c_int,
    ) -> Raw;
    pub fn isl_basic_set_get_constraint_list(set: Raw) -> Raw;
    pub fn isl_basic_set_list_size(list: Raw) -> c_int;
    pub fn isl_basic_set_list_get_at(list: Raw, at: c_int) -> Raw;

    pub fn isl_set_empty(space: Raw) -> Raw;
    pub fn isl_set_copy(set: Raw) -> Raw;
    pub fn isl_set_dim(set: Raw, kind: c_int) -> c_int;
    pub fn isl_set_from_basic_set(set: Raw) -> Raw;
    pub fn isl_set_get_basic_set_list(set: Raw) -> Raw;
    pub fn isl_set_intersect(left: Raw, right: Raw) -> Raw;
    pub fn isl_set_union(left: Raw, right: Raw) -> Raw;
    pub fn isl_set_subtract(left: Raw, right: Raw) -> Raw;
    pub fn isl_set_gist(set: Raw, context: Raw) -> Raw;
    pub fn isl_set_coalesce(set: Raw) -> Raw;
    pub fn isl_set_compute_divs(set: Raw) -> Raw;
    pub fn isl_set_detect_equalities(set: Raw) -> Raw;
    pub fn isl_set_remove_divs(set: Raw) -> Raw;
    pub fn isl_set_remove_redundancies(set: Raw) -> Raw;
    pub fn isl_set_simple_hull(set: Raw) -> Raw;
    pub fn isl_set_project_out(set: Raw, kind: c_int, first: c_uint, count: c_uint) -> Raw;
    pub fn isl_set_flatten(set: Raw) -> Raw;
    pub fn isl_set_universe(space: Raw) -> Raw;
    pub fn isl_set_get_space(set: Raw) -> Raw;
    pub fn isl_set_set_tuple_name(set: Raw, name: *const c_char) -> Raw;
    pub fn isl_set_is_empty(set: Raw) -> c_int;
    pub fn isl_set_is_subset(left: Raw, right: Raw) -> c_int;
    pub fn isl_set_sample_point(set: Raw) -> Raw;
    pub fn isl_set_get_stride_info(set: Raw, at: c_int) -> Raw;
    pub fn isl_stride_info_get_stride(info: Raw) -> Raw;
    pub fn isl_stride_info_get_offset(info: Raw) -> Raw;
    pub fn isl_point_is_void(point: Raw) -> c_int;
    pub fn isl_point_get_coordinate_val(point: Raw, kind: c_int, at: c_int) -> Raw;

    pub fn isl_map_from_range(set: Raw) -> Raw;
    pub fn isl_map_move_dims(
        map: Raw,
        to_kind: c_int,
        to: c_uint,
        from_kind: c_int,
        from: c_uint,
        count: c_uint,
    ) -> Raw;
    pub fn isl_map_set_tuple_name(map: Raw, kind: c_int, name: *const c_char) -> Raw;
    pub fn isl_map_wrap(map: Raw) -> Raw;
    pub fn isl_map_lexmax_pw_multi_aff(map: Raw) -> Raw;
    pub fn isl_map_from_union_map(map: Raw) -> Raw;

    pub fn isl_union_set_empty_ctx(ctx: Raw) -> Raw;
    pub fn isl_union_set_from_set(set: Raw) -> Raw;
    pub fn isl_union_set_add_set(sets: Raw, set: Raw) -> Raw;
    pub fn isl_union_map_empty_ctx(ctx: Raw) -> Raw;
    pub fn isl_union_map_copy(maps: Raw) -> Raw;
    pub fn isl_union_map_add_map(maps: Raw, map: Raw) -> Raw;
    pub fn isl_union_map_intersect_domain(maps: Raw, sets: Raw) -> Raw;

    pub fn isl_options_set_schedule_max_coefficient(ctx: Raw, most: c_int) -> c_int;
    pub fn isl_options_set_schedule_maximize_band_depth(ctx: Raw, on: c_int) -> c_int;
    pub fn isl_options_set_schedule_serialize_sccs(ctx: Raw, on: c_int) -> c_int;
    pub fn isl_schedule_constraints_on_domain(domain: Raw) -> Raw;
    pub fn isl_schedule_constraints_set_validity(constraints: Raw, pairs: Raw) -> Raw;
    pub fn isl_schedule_constraints_set_proximity(constraints: Raw, pairs: Raw) -> Raw;
    pub fn isl_schedule_constraints_compute_schedule(constraints: Raw) -> Raw;
    pub fn isl_schedule_get_map(schedule: Raw) -> Raw;
}
