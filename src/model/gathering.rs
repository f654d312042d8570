//! Sums that are scattered, as in `c[i + j] += a[i] * b[j]`. Skewed so that one loop picks the cell,
//! they are gathered instead, and the cell can stay in a register.

use itertools::Itertools;

use super::plan::{Part, Plan, at_level, statements};
use crate::ir::Affine;
use crate::transform::Primitive;

/// Skewed, a shorter loop would be all edges.
const LEAST_TRIPS: f64 = 8.0;

/// The nest skewed so, if its heaviest statement scatters a sum.
pub fn gather<'a>(before: &Plan<'a>, part: Part) -> Option<Plan<'a>> {
    let leaf = before.heaviest(part);
    let cells = before.cells(leaf);
    let target = cells.iter().find(|cell| cell.reads && cell.writes && !cell.is_register)?;
    let trips = before.context.trips.of(leaf);
    let mut levels = (part.top..leaf.depth()).filter(|&level| target.access.uses(level));
    if levels.any(|level| trips[level] < LEAST_TRIPS) {
        return None;
    }
    let mut plan = before.clone();
    let members = before.numbers(part);
    plan.heading(format!("{}: skewed to gather {}.", statements(&members), before.spell(target)));
    skew_apart(plan, part, leaf.number, &target.access.cell()?)?.if_legal(part)
}

/// Skews so that one loop picks each position that two did, if any is such.
pub fn skew_apart<'a>(
    before: Plan<'a>,
    part: Part,
    heavy: usize,
    cell: &[Affine],
) -> Option<Plan<'a>> {
    let mut plan = before.clone();
    for position in cell {
        let moving = (part.top..before.leaf(heavy).depth()).filter(|&level| position.uses(level));
        if let Some((outer, inner)) = moving.collect_tuple() {
            let sign = position.slope(inner).filter(|slope| slope.abs() == 1)?;
            let factor = (position.slope(outer)? * sign).into();
            let skew = Primitive::Skew { target: at_level(inner), by: at_level(outer), factor };
            plan.step(&before.numbers(before.around(heavy, inner)), skew)?;
        }
    }
    Some(plan).filter(|plan| plan.schedule() != before.schedule())
}
