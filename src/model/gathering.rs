//! Sums that are scattered, as in `c[i + j] += a[i] * b[j]`. Skewed so that one loop picks the cell,
//! they are gathered instead, and the cell can stay in a register.

use itertools::Itertools;

use super::plan::{Part, Plan, at_level, statements};
use crate::transform::Primitive;

/// The nest skewed so, if its heaviest statement scatters a sum.
pub fn gather<'a>(before: &Plan<'a>, part: Part) -> Option<Plan<'a>> {
    let leaf = before.heaviest(part);
    let cells = before.cells(leaf);
    let target = cells.iter().find(|cell| cell.reads && cell.writes && !cell.is_register)?;
    let mut plan = before.clone();
    let members = before.numbers(part);
    plan.heading(format!("{}: skewed to gather {}.", statements(&members), before.spell(target)));
    for position in target.access.cell()? {
        let moving = (part.top..leaf.depth()).filter(|&level| position.uses(level));
        if let Some((outer, inner)) = moving.collect_tuple() {
            let sign = position.slope(inner).filter(|slope| slope.abs() == 1)?;
            let factor = (position.slope(outer)? * sign).into();
            let skew = Primitive::Skew { target: at_level(inner), by: at_level(outer), factor };
            plan.step(&before.numbers(before.around(leaf.number, inner)), skew)?;
        }
    }
    Some(plan).filter(|plan| plan.schedule() != before.schedule())?.if_legal(part)
}
