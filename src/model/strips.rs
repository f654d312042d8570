//! Nests whose outer loop comes back to an array that is too large for L2. One strip of the array
//! goes through all the outer iterations while it is in cache.

use itertools::Itertools;

use super::cost::footprint;
use super::nest::plan_blocks;
use super::plan::{Part, Plan, at_level, near, statements};
use super::threads::by_diagonals;
use crate::ir::Leaf;
use crate::transform::{CopyOptions, Primitive, natural_lanes};

/// The rest is for what streams past the strip.
const SHARE_OF_L2: f64 = 0.25;
/// Whole register tiles, and enough of them to pay for the copies that each strip makes anew.
const LEAST_STRIP: usize = 192;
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

/// Where `whole` has a large buffer, of a temporary for each iteration of the nest's loop, the nest in
/// strips of that loop.
pub fn for_temporaries<'a>(before: &Plan<'a>, whole: &Plan, part: Part) -> Option<Plan<'a>> {
    let is_spread = |leaf: &Leaf| {
        let written =
            whole.cells(leaf).into_iter().find(|cell| cell.writes && !cell.private.is_empty())?;
        let variable = written.access.variable;
        let uses = |nest: &usize| {
            whole
                .leaves(whole.around(*nest, part.top))
                .iter()
                .flat_map(|leaf| whole.cells(leaf))
                .any(|cell| cell.access.variable == variable)
        };
        (whole.nests(part).into_iter().filter(uses).count() > 1).then_some(variable)
    };
    let spread = whole.leaves(part).iter().filter_map(is_spread).collect_vec();
    let bytes_of = |leaf: &'_ Leaf| {
        let trips = before.context.trips.of(leaf);
        let cells = before
            .cells(leaf)
            .into_iter()
            .filter(|cell| spread.contains(&cell.access.variable) && cell.moves_with(part.top));
        cells
            .map(|cell| {
                (part.top + 1..leaf.depth())
                    .filter(|&level| cell.moves_with(level))
                    .map(|level| trips[level])
                    .product::<f64>()
                    * cell.bytes as f64
            })
            .collect_vec()
    };
    let bytes = before.leaves(part).iter().flat_map(bytes_of).reduce(f64::max)?;
    let room = SHARE_OF_L2 * before.context.machine.cache(1).bytes as f64;
    let length = ((room / bytes) as usize / LEAST_STRIP).max(1) * LEAST_STRIP;
    let heavy = before.heaviest(part);
    if before.context.trips.of(heavy)[part.top] < 4.0 * length as f64 {
        return None;
    }
    let (mut plan, members, name) =
        (before.clone(), before.numbers(part), &heavy.loops[part.top].name);
    plan.heading(format!(
        "{}: strips of {name}, whose temporaries stay in L2.",
        statements(&members)
    ));
    let length = plan.knob(&format!("{name}_strip"), length, near(length));
    plan.tile(&members, name, length, at_level(part.top))?;
    Some(plan_blocks(plan.if_legal(part)?, part, heavy.number, 1))
}

/// Threads take a strip each, and follow one another through blocks of the outer loop.
fn in_pipeline<'a>(before: &Plan<'a>, nest: Part, strip: &str) -> Option<Plan<'a>> {
    let (mut plan, name) = (before.clone(), &before.heaviest(nest).loops[nest.top + 1].name);
    let size = plan.knob(&format!("{name}_block"), 64, near(64));
    let block = plan.tile(&before.numbers(nest), name, size, at_level(nest.top + 1))?;
    by_diagonals(&plan, nest, [strip, &block])
}
