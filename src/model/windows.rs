//! Short inner loops of a fixed length, as over a filter's window. Unrolled fully, they leave the
//! loop around them innermost.

use super::innermost::innermost_loops;
use super::plan::{Part, Plan, fixed};
use crate::ir::Leaf;
use crate::transform::Primitive;

/// Enough for a window of 7 by 7.
const MOST_COPIES: usize = 50;

/// The plan with its windows unrolled, if it has any.
pub fn unroll<'a>(before: &Plan<'a>, part: Part) -> Option<Plan<'a>> {
    let (mut plan, trips) = (before.clone(), before.context.trips);
    let room =
        |leaf: &Leaf| MOST_COPIES / leaf.loops.iter().map(|each| each.unroll).product::<usize>();
    let next = |plan: &Plan| {
        innermost_loops(plan, part.from(part.top + 1)).into_iter().find_map(|(number, level)| {
            let leaves = plan.leaves(plan.around(number, level));
            let length =
                leaves.iter().map(|leaf| trips.fixed(leaf, level)).collect::<Option<Vec<_>>>()?;
            let length = length.into_iter().max()?;
            let fits = length > 1 && leaves.iter().all(|leaf| length <= room(leaf));
            (fits && leaves[0].loops[level].unroll == 1).then_some((number, level, length))
        })
    };
    while let Some((number, level, length)) = next(&plan) {
        let target = plan.leaf(number).loops[level].name.as_str().into();
        plan.step(&[number], Primitive::Unroll { target, factor: fixed(length) })?;
    }
    (plan.schedule() != before.schedule()).then_some(plan)
}

impl Plan<'_> {
    /// How many loops are around a leaf once those that are unrolled fully are gone.
    pub fn live_depth(&self, leaf: &Leaf) -> usize {
        let is_gone = |level: usize| {
            let each = &leaf.loops[level];
            let length = || self.context.trips.fixed(leaf, level);
            each.unroll > 1 && each.width() == 1 && length().is_some_and(|it| it <= each.unroll)
        };
        (0..leaf.depth()).rfind(|&level| !is_gone(level)).map_or(0, |level| level + 1)
    }
}
