//! Nests whose outer loop comes back to an array that is too large for L2. One strip of the array
//! goes through all the outer iterations while it is in cache.

use super::cost::{footprint, price};
use super::nest::plan_blocks;
use super::plan::{Part, Plan, at_level, near, statements};
use crate::transform::{CopyOptions, Primitive, natural_lanes};

/// The best way to cut the nest into strips, if there is a legal one.
pub fn plan<'a>(before: &Plan<'a>, part: Part) -> Option<Plan<'a>> {
    let heavy = before.heaviest(part);
    let (trips, machine) = (before.context.trips.of(heavy), before.context.machine);
    let (bytes, room) =
        (footprint(before, before.span(part), part.top + 1), machine.cache(1).bytes as f64 / 2.0);
    let cells = before.cells(heavy);
    let reused = cells.iter().filter(|cell| !cell.is_register && !cell.access.uses(part.top));
    let reused = reused
        .max_by_key(|cell| cell.access.subscripts.len())
        .filter(|_| bytes > 2.0 * room && trips[part.top] >= 8.0)?;
    let level =
        (part.top + 1..heavy.depth()).find(|&level| reused.access.stride(level) == Some(1))?;
    let (name, array) = (&heavy.loops[level].name, &before.region()[reused.access.variable].name);
    let lanes = natural_lanes(before.region(), before.leaves(part), machine.vector_bytes);
    let width = ((trips[level] * room / bytes) as usize).max(4 * lanes).next_multiple_of(4 * lanes);

    let mut plan = before.clone();
    plan.heading(format!(
        "{}: {} comes back to {array}.",
        statements(&before.numbers(part)),
        heavy.loops[part.top].name
    ));
    plan.note(format!("L2: a strip of {array}."));
    let width =
        plan.knob(&format!("{name}_strip"), width, near(width).filter(|width| width % lanes == 0));
    plan.tile(&before.numbers(part), name, width, at_level(part.top))?;
    let in_place = plan.if_legal(part)?;
    let strip = in_place.around(heavy.number, part.top + 1);
    // Short pieces of rows fall on few cache sets and many pages.
    let mut copied = in_place.clone();
    let copy = Primitive::DataCopy {
        target: at_level(strip.top),
        array: array.clone(),
        options: CopyOptions::default(),
    };
    let copied = copied.step(&in_place.numbers(strip), copy).and_then(|_| copied.if_legal(part));
    let finish = |plan: Plan<'a>| plan_blocks(plan, part, heavy.number);
    [Some(in_place), copied]
        .into_iter()
        .flatten()
        .map(finish)
        .min_by(|a, b| price(a, part).total_cmp(&price(b, part)))
}
