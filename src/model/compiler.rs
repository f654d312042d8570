//! Nests that a compiler vectorises as well as we do, or better.

use itertools::Itertools;

use super::cells::Cell;
use super::cost::{core_cycles, cycles};
use super::plan::{Part, Plan, at_level, statements};
use super::sweep::orders;
use crate::ir::{Affine, Leaf, Storage};
use crate::transform::Primitive;

const LONGEST_ROW: usize = 4;

/// Whether the nest stores integers of 8 or 16 bits, and does not sum them in floating point. A compiler
/// computes those in narrow lanes where it can, and we in the promoted type.
pub fn is_narrow(plan: &Plan, part: Part) -> bool {
    let mut cells = plan.leaves(part).iter().flat_map(|leaf| plan.cells(leaf));
    let is_real_sum = |cell: &Cell| {
        cell.reads && cell.writes && plan.region()[cell.access.variable].ty.is_float()
    };
    cells.any(|cell| cell.writes && cell.bytes < 4 && !cell.is_register)
        && !plan.cells(plan.heaviest(part)).iter().any(is_real_sum)
}

/// Whether one loop streams through rows of a few cells each, such as points. A compiler sorts those
/// into lanes by shuffles, and we one by one.
pub fn is_interleaved(plan: &Plan, part: Part) -> bool {
    let is_short = |leaf: &Leaf, level| {
        plan.context.trips.fixed(leaf, level).is_some_and(|length| length <= LONGEST_ROW)
    };
    let has_short_rows = |cell: &Cell| match &plan.region()[cell.access.variable].storage {
        Storage::Array { extents } => extents
            .last()
            .and_then(Affine::as_constant)
            .is_some_and(|length| length <= LONGEST_ROW as i64),
        _ => false,
    };
    let leaves = plan.leaves(part);
    let cells = leaves.iter().flat_map(|leaf| plan.cells(leaf));
    let streams =
        cells.filter(|cell| !cell.is_register && cell.access.uses(part.top)).collect_vec();
    leaves.iter().all(|leaf| (part.top + 1..leaf.depth()).all(|level| is_short(leaf, level)))
        && streams.iter().any(|cell| cell.writes)
        && streams.iter().all(has_short_rows)
}

/// A good order of the loops, and no more. In our function the compiler knows that the arrays do not
/// overlap.
pub fn leave(before: Plan, part: Part) -> Plan {
    let mut plan = before.clone();
    plan.heading(format!("{}: left to the compiler.", statements(&before.numbers(part))));
    let heavy = before.heaviest(part).number;
    let waiting = |plan: &Plan| cycles(plan, part) - core_cycles(plan, part);
    let least = 0.5 * waiting(&plan);
    plan =
        orders(&plan, part, heavy).into_iter().find(|order| waiting(order) < least).unwrap_or(plan);
    if plan.region().variables.iter().any(|each| each.rank() > 0 && !each.distinct) {
        plan.note("It is told that the arrays do not overlap.");
        let name = plan.leaf(heavy).loops[part.top].name.clone();
        let factor = plan.knob(&format!("{name}_unroll"), 1, [2]);
        plan.step(&[heavy], Primitive::Unroll { target: at_level(part.top), factor });
    }
    if plan.draft.steps().len() > before.draft.steps().len() { plan } else { before }
}
