//! Statements between the sweeps of a time step that touch one row or one point, such as boundary
//! conditions and sources. Placed at that row, they can be skewed and tiled with the sweeps.

use itertools::Itertools;

use super::cells::Cell;
use super::plan::{Part, Plan, at_level};
use crate::ir::{Leaf, Names, unused_name};
use crate::transform::Primitive;

/// Gives each statement that is shallower than the sweeps their loops at `levels`, if all have a place.
pub fn embed<'a>(before: &Plan<'a>, part: Part, levels: &[usize]) -> Option<Plan<'a>> {
    let sweep = before.heaviest(part);
    let swept = grid_cell(before, sweep)?;
    let rank = swept.written_as.subscripts.len();
    let from_last = |&level: &usize| Some(rank - swept.dimension_along(level)?);
    let dimensions: Vec<_> = levels.iter().map(from_last).collect::<Option<_>>()?;
    let mut plan = before.clone();
    for edge in before.leaves(part).iter().filter(|leaf| leaf.depth() < sweep.depth()) {
        let outputs = loops_in_place(before, edge, part.top, &dimensions)?;
        if outputs.len() > edge.depth() {
            let inputs = edge.loops.iter().map(|each| &each.name).join(", ");
            let map = format!("[{inputs}] -> [{}]", outputs.join(", "));
            let target = at_level(part.top + 1);
            if edge.depth() > part.top + 1 {
                plan.step(&[edge.number], Primitive::Distribute { target, together: true })?;
            }
            plan.step(&[edge.number], Primitive::Remap { map })?;
        }
    }
    Some(plan)
}

/// The leaf's reference with the most subscripts, and of those one that it writes.
pub fn grid_cell<'a>(plan: &'a Plan, leaf: &'a Leaf) -> Option<Cell<'a>> {
    plan.cells(leaf).into_iter().max_by_key(|cell| (cell.written_as.subscripts.len(), cell.writes))
}

/// The edge's loops, with one of a single iteration added for each of these dimensions, counted from
/// the last, in which it stands still.
fn loops_in_place(
    plan: &Plan,
    edge: &Leaf,
    time: usize,
    dimensions: &[usize],
) -> Option<Vec<String>> {
    let cell = grid_cell(plan, edge)?.written_as.cell()?;
    let mut outputs = edge.loops.iter().map(|each| each.name.clone()).collect_vec();
    for (level, &from_last) in (time + 1..).zip(dimensions) {
        let position = &cell[cell.len().checked_sub(from_last)?];
        if position.depth() == 0 {
            let name =
                unused_name(&format!("edge{}", level - time), |name| edge.level_of(name).is_some());
            let place = plan.region().names(edge.statement).affine(position).to_string();
            outputs.insert(level.min(outputs.len()), format!("{name} = {place}"));
        }
    }
    (outputs.len() > time + dimensions.len()).then_some(outputs)
}
