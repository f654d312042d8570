//! Nests that a compiler vectorises as well as we do, or better.

use super::cost::{core_cycles, cycles};
use super::plan::{Part, Plan, at_level, statements};
use super::sweep::orders;
use crate::transform::Primitive;

/// Whether the nest stores integers of 8 or 16 bits. A compiler computes those in narrow lanes where
/// it can, and we in the promoted type.
pub fn is_narrow(plan: &Plan, part: Part) -> bool {
    let mut cells = plan.leaves(part).iter().flat_map(|leaf| plan.cells(leaf));
    cells.any(|cell| cell.writes && cell.bytes < 4 && !cell.is_register)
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
