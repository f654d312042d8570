//! isl's scheduler, a variant of Pluto's algorithm.

use std::ffi::{CString, c_int};
use std::time::Duration;

use super::context::{Result, context, within};
use super::ffi;
use super::set::Set;

/// Steeper skews than this are of no use, and the search for them can be long.
const LARGEST_COEFFICIENT: c_int = 16;
const PATIENCE: Duration = Duration::from_secs(5);

/// For each of `domains`, none of them empty, its points followed by their times. Times are vectors
/// of one length, in lexicographic order. Each of `dependences` has the positions of two domains,
/// and pairs of their points of which the first gets the earlier time.
pub fn schedule(
    domains: Vec<Set>,
    dependences: Vec<(usize, usize, Set)>,
    fuse: bool,
) -> Result<Vec<Set>> {
    let name = |at: usize| CString::new(format!("S{at}")).expect("digits hold no NUL");
    let depths = domains.iter().map(Set::dimensions).collect::<Result<Vec<_>>>()?;
    // SAFETY: each function takes the references that those before it give, isl copies each name,
    // and what is only read has an owner.
    unsafe {
        ffi::isl_options_set_schedule_max_coefficient(context(), LARGEST_COEFFICIENT);
        ffi::isl_options_set_schedule_maximize_band_depth(context(), 1);
        ffi::isl_options_set_schedule_serialize_sccs(context(), (!fuse).into());
        let (mut instances, mut spaces) = (ffi::isl_union_set_empty_ctx(context()), Vec::new());
        for (at, domain) in domains.into_iter().enumerate() {
            let named = ffi::isl_set_set_tuple_name(domain.give(), name(at).as_ptr());
            spaces.push(Set::own(ffi::isl_set_universe(ffi::isl_set_get_space(named))));
            instances = ffi::isl_union_set_add_set(instances, named);
        }
        let mut pairs = ffi::isl_union_map_empty_ctx(context());
        for (from, to, set) in dependences {
            let (range, moved) = (ffi::isl_map_from_range(set.give()), depths[from] as _);
            let map = ffi::isl_map_move_dims(range, ffi::DIM_IN, 0, ffi::DIM_SET, 0, moved);
            let map = ffi::isl_map_set_tuple_name(map, ffi::DIM_IN, name(from).as_ptr());
            let map = ffi::isl_map_set_tuple_name(map, ffi::DIM_SET, name(to).as_ptr());
            pairs = ffi::isl_union_map_add_map(pairs, map);
        }
        let problem = ffi::isl_schedule_constraints_on_domain(instances);
        let problem =
            ffi::isl_schedule_constraints_set_validity(problem, ffi::isl_union_map_copy(pairs));
        let problem = ffi::isl_schedule_constraints_set_proximity(problem, pairs);
        let solve = || ffi::Schedule(ffi::isl_schedule_constraints_compute_schedule(problem));
        let tree = within(PATIENCE, solve)?;
        let times = ffi::UnionMap(ffi::isl_schedule_get_map(tree.0));
        let times_in = |space: Set| {
            let space = ffi::isl_union_set_from_set(space.give());
            let own = ffi::isl_union_map_intersect_domain(ffi::isl_union_map_copy(times.0), space);
            Set::own(ffi::isl_set_flatten(ffi::isl_map_wrap(ffi::isl_map_from_union_map(own))))
        };
        Ok(spaces.into_iter().map(times_in).collect())
    }
}
