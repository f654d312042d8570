//! Tables that are filled diagonal by diagonal. Filled row by row, they are walked along memory.

use super::gathering::skew_apart;
use super::plan::{Part, Plan, at_level, statements};
use crate::transform::Primitive;

/// A nest of two loops, row by row from whichever end is legal.
pub fn plan<'a>(before: &Plan<'a>, part: Part) -> Option<Plan<'a>> {
    let heavy = Some(before.heaviest(part)).filter(|leaf| leaf.depth() == part.top + 2)?.number;
    let mut plan = before.clone();
    plan.heading(format!(
        "{}: filled by rows, and not by diagonals.",
        statements(&before.numbers(part))
    ));
    ["-", ""].into_iter().find_map(|sign| by_rows(plan.clone(), part, heavy, sign)?.if_legal(part))
}

/// With a `sign` of "-", the last row comes first.
pub fn by_rows<'a>(mut plan: Plan<'a>, part: Part, heavy: usize, sign: &str) -> Option<Plan<'a>> {
    let table = |plan: &Plan| {
        let cells = plan.leaves(part).iter().flat_map(|leaf| plan.cells(leaf));
        cells
            .filter(|cell| cell.writes && cell.written_as.subscripts.len() > 1)
            .find_map(|cell| cell.access.cell())
    };
    if table(&plan)?.iter().filter(|position| position.uses(part.top + 1)).count() < 2 {
        return None;
    }
    let (numbers, loops) = (plan.numbers(part), &plan.leaf(heavy).loops);
    let [diagonal, row] = [part.top, part.top + 1].map(|level| &loops[level].name);
    let map = format!("[{diagonal}, {row}] -> [{sign}{row}, {diagonal}]");
    plan.step(&numbers, Primitive::Affine { map, from: Some(at_level(part.top)) })?;
    let cell = table(&plan)?;
    skew_apart(plan, part, heavy, &cell)
}
