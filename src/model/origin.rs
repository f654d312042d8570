//! Tiles start at multiples of their size, and Fortran's loops at 1. So each would have a partial
//! tile at its start as well as its end.

use itertools::Itertools;

use super::plan::{Plan, at_level};
use crate::ir::{Affine, Bound};
use crate::transform::Primitive;

/// Makes the loops of a Fortran region count as those of the same nest in C do.
pub fn count_from_zero(mut plan: Plan) -> Plan {
    if plan.region().site.fortran.is_none() {
        return plan;
    }
    let schedule = plan.schedule();
    let loops = schedule.leaves.iter().enumerate().flat_map(|(at, leaf)| {
        (0..leaf.depth()).filter_map(move |level| {
            let leaves = &schedule.leaves[schedule.span_of(at, level)];
            let firsts = leaves.iter().filter_map(|leaf| leaf.domain.bounds(level).0);
            let is_from_zero = firsts.into_iter().any(|first| first == Bound::from(0));
            let falls = leaves[0].counters.contains(&-Affine::level(level));
            (!is_from_zero).then_some(((level, if falls { 1 } else { -1 }), leaf.number))
        })
    });
    let shifts = loops.into_group_map().into_iter().sorted().collect_vec();
    if !shifts.is_empty() {
        plan.heading("Loops count from 0, so that their first tiles are whole.");
    }
    for ((level, amount), numbers) in shifts {
        plan.step(&numbers, Primitive::Shift { target: at_level(level), amount: amount.into() });
    }
    plan
}
