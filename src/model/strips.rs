//! Nests whose outer loop comes back to an array that is too large for L2. One strip of the array
//! goes through all the outer iterations while it is in cache.

use super::cost::footprint;
use super::nest::plan_blocks;
use super::plan::{Part, Plan, at_level, near, statements};
use super::threads::by_diagonals;

use crate::transform::{CopyOptions, Primitive, natural_lanes};

/// The rest is for what streams past the strip.
pub const SHARE_OF_L2: f64 = 0.25;
const LONG_ROW_BYTES: usize = 2048;

/// The nest cut into strips, if that is legal.
pub fn plan<'a>(before: &Plan<'a>, part: Part, threads: usize) -> Option<Plan<'a>> {
    let heavy = before.heaviest(part);
    let (trips, machine) = (before.context.trips.of(heavy), before.context.machine);
    let (bytes, room) =
        (footprint(before, before.span(part), part.top + 1), machine.cache(1).bytes as f64);
    let cells = before.cells(heavy);
    let reused = cells.iter().filter(|cell| !cell.is_register && !cell.access.uses(part.top));
    let reused = reused
        .max_by_key(|cell| cell.access.subscripts.len())
        .filter(|_| before.context.style.cache_blocks && bytes > room && trips[part.top] >= 8.0)?;
    let level =
        (part.top + 1..heavy.depth()).find(|&level| reused.access.stride(level) == Some(1))?;
    let (name, array) = (&heavy.loops[level].name, &before.region()[reused.access.variable].name);
    let lanes = natural_lanes(before.region(), before.leaves(part), machine.vector_bytes);
    let width = ((trips[level] * SHARE_OF_L2 * room / bytes) as usize)
        .max(4 * lanes)
        .next_multiple_of(4 * lanes);

    let is_narrow = width * reused.bytes < LONG_ROW_BYTES;

    let mut plan = before.clone();
    plan.heading(format!(
        "{}: {} comes back to {array}.",
        statements(&before.numbers(part)),
        heavy.loops[part.top].name
    ));
    plan.note(format!("L2: a strip of {array}."));
    let width =
        plan.knob(&format!("{name}_strip"), width, near(width).filter(|width| width % lanes == 0));
    let strip = plan.tile(&before.numbers(part), name, width, at_level(part.top))?;
    let serial = plan.if_legal(part)?;
    let shared =
        (threads > 1).then(|| in_pipeline(&serial, serial.around(heavy.number, part.top), &strip));
    let (in_place, tiles) = shared.flatten().map_or((serial, 1), |shared| (shared, 2));
    let strip = in_place.around(heavy.number, part.top + tiles);
    // Short pieces of rows fall on few cache sets and many pages.
    let mut copied = in_place.clone();
    let copy = Primitive::DataCopy {
        target: at_level(strip.top),
        array: array.clone(),
        options: CopyOptions::default(),
    };
    let copies = is_narrow.then(|| copied.step(&in_place.numbers(strip), copy)).flatten();
    let chosen = copies.and_then(|_| copied.if_legal(part)).unwrap_or(in_place);
    Some(plan_blocks(chosen, part, heavy.number, tiles))
}

/// Threads take a strip each, and follow one another through blocks of the outer loop.
fn in_pipeline<'a>(before: &Plan<'a>, nest: Part, strip: &str) -> Option<Plan<'a>> {
    let (mut plan, name) = (before.clone(), &before.heaviest(nest).loops[nest.top + 1].name);
    let size = plan.knob(&format!("{name}_block"), 64, near(64));
    let block = plan.tile(&before.numbers(nest), name, size, at_level(nest.top + 1))?;
    by_diagonals(&plan, nest, [strip, &block])
}
