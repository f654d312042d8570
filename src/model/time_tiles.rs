//! Nests that sweep the same arrays again and again, each point needing only its neighbours. Skewed
//! by time, a block of rows can take several steps while it is in cache.

use itertools::Itertools;

use super::cost::footprint;
use super::edges;
use super::nest::plan_nest;
use super::plan::{Part, Plan, at_level, near, statements};
use super::threads::by_diagonals;
use super::wavefront::is_recurrence;
use crate::ir::{Affine, Condition};
use crate::transform::{Created, Primitive, natural_lanes, pairs_within};

const STEEPEST_SKEW: i64 = 16;

/// With fewer steps in a block, most of it comes from further away in any case.
const FEWEST_STEPS: usize = 4;

/// Blocks for L2, or for L3 where the skew leaves L2 too little reuse.
pub fn plan<'a>(before: &Plan<'a>, part: Part) -> Option<Plan<'a>> {
    let ordered = in_memory_order(before, part);
    let before = ordered.as_ref().unwrap_or(before);
    let (near, steps) = for_cache(before, part, 1)?;
    let has_l3 = before.context.machine.caches.len() > 2;
    let far = (steps < FEWEST_STEPS && has_l3).then(|| for_cache(before, part, 2)).flatten();
    Some(far.map_or(near, |(far, _)| far))
}

/// The nest with each sweep that walks down columns turned to walk along rows, if there is any.
fn in_memory_order<'a>(before: &Plan<'a>, part: Part) -> Option<Plan<'a>> {
    let mut plan = before.clone();
    for anchor in before.nests(part.from(part.top + 1)) {
        let sweep = before.around(anchor, part.top + 1);
        let leaf = before.heaviest(sweep);
        let cell = edges::grid_cell(before, leaf)?;
        let levels = (sweep.top..leaf.depth())
            .map(|level| Some((cell.dimension_along(level)?, level)))
            .collect::<Option<Vec<_>>>()?;
        let order = levels.into_iter().sorted().map(|(_, level)| leaf.loops[level].name.clone());
        plan.permute(&before.numbers(sweep), &order.collect_vec())?;
    }
    Some(plan).filter(|plan| plan.schedule() != before.schedule())?.if_legal(part)
}

/// The plan, and how many steps a block takes.
fn for_cache<'a>(before: &Plan<'a>, part: Part, cache: usize) -> Option<(Plan<'a>, usize)> {
    let (time, heavy) = (part.top, before.heaviest(part));
    let (context, trips) = (before.context, before.context.trips.of(heavy));
    let room = (context.machine.cache(cache).bytes
        / context.machine.cache(cache).shared_by.clamp(1, 2)) as f64;
    let sweep = footprint(before, before.span(part), time + 1);
    // A subscript such as `t % 2` picks one of a few planes.
    let revisits = |position: &Affine| {
        !position.uses(time)
            || matches!(heavy.domain.constant_range(position), Ok((Some(low), Some(high))) if high - low < 4)
    };
    let repeats = before.cells(heavy).iter().all(|cell| {
        cell.is_register
            || cell.access.subscripts.iter().all(|each| each.as_affine().is_some_and(revisits))
    });
    if !context.style.cache_blocks
        || !repeats
        || heavy.depth() < time + 2
        || trips[time] < 4.0
        || sweep < room
    {
        return None;
    }
    // Rows stay whole where they can, for the vectors' sake.
    let mut slice = sweep;
    let mut tiled = Vec::new();
    while tiled.is_empty() || (slice * 24.0 > room && time + 1 + tiled.len() < heavy.depth()) {
        slice /= trips[time + 1 + tiled.len()];
        tiled.push(time + 1 + tiled.len());
    }
    let mut plan = before.clone();
    let time_name = &heavy.loops[time].name;
    plan.heading(format!(
        "{}: every step of {time_name} sweeps the same arrays.",
        statements(&before.numbers(part))
    ));
    plan.note(format!(
        "L{}: a skewed block of them, which takes several steps before the next one starts.",
        cache + 1
    ));
    let embedded = edges::embed(&plan, part, &tiled);
    let least_depth = if embedded.is_some() { 0 } else { heavy.depth() };
    let mut plan = embedded.unwrap_or(plan);
    let sweeps = plan.leaves(part).iter().filter(|leaf| leaf.depth() >= least_depth);
    let members = sweeps.map(|leaf| leaf.number).collect_vec();
    let mut steepest = 1;
    for &level in &tiled {
        let (slope, shifts) = alignment(&plan, &members, time, level)?;
        if slope == 0 && level == time + 1 {
            // The rows need nothing of each other, so a sweep can take them outermost.
            return None;
        }
        steepest = steepest.max(slope as usize);
        plan.step(
            &members,
            Primitive::Skew { target: at_level(level), by: at_level(time), factor: slope.into() },
        )?;
        for (&member, shift) in members.iter().zip(shifts) {
            plan.step(
                &[member],
                Primitive::Shift { target: at_level(level), amount: shift.into() },
            )?;
        }
    }
    // A block reaches back by the skew in each step, and all of that should stay in cache.
    let is_row_cut = tiled.last() == Some(&(heavy.depth() - 1));
    let row = if is_row_cut { 1024 } else { 1 };
    let side = (room * 0.6 / slice / row as f64)
        .powf(1.0 / (tiled.len() - usize::from(is_row_cut)).max(1) as f64) as usize;
    let steps = (side * 3 / 4 / steepest).clamp(2, 16);
    let mut sizes = vec![plan.knob(
        &format!("{time_name}_steps"),
        steps,
        near(steps).filter(|&steps| steps > 1),
    )];
    // A block is whole groups of rows: those that are jammed, or the two vectors of a wavefront.
    let lanes = natural_lanes(before.region(), before.leaves(part), context.machine.vector_bytes);
    let is_in_place = is_recurrence(before, before.around(heavy.number, heavy.depth() - 1));
    let group = if is_in_place { 2 * lanes } else { 8 };
    for &level in &tiled {
        let length = if level == heavy.depth() - 1 {
            row
        } else {
            ((side / 4).min(32) / group).max(1) * group
        };
        sizes.push(plan.knob(&format!("{}_block", heavy.loops[level].name), length, near(length)));
    }
    let loops = std::iter::once(time).chain(tiled.iter().copied()).map(at_level).collect();
    let Created::Loops(tiles) =
        plan.step(&members, Primitive::Tile { loops, sizes, place: None })?
    else {
        return None;
    };
    let mut plan = plan.if_legal(part)?;
    let nest = plan.around(heavy.number, time);
    if context.threads > 1 {
        plan = by_diagonals(&plan, nest, [&tiles[0], &tiles[1]]).unwrap_or(plan);
    }
    let inside = nest.from(time + tiles.len() + 1);
    Some((plan.each_nest(inside, |plan, sweep| plan_nest(plan, sweep, false)), steps))
}

/// The least skew by time, and a shift for each member, that leave no dependence running backwards
/// along `level`.
fn alignment(plan: &Plan, members: &[usize], time: usize, level: usize) -> Option<(i64, Vec<i64>)> {
    // Source, sink, time steps between them, and the least distance along `level`.
    let mut needs = Vec::new();
    for ((from, &source), (to, &sink)) in
        members.iter().enumerate().cartesian_product(members.iter().enumerate())
    {
        let first = plan.leaf(source);
        let distance = |level| Affine::level(first.depth() + level) - Affine::level(level);
        // Shifted apart, statements would need a buffer for what they hand one another.
        if plan.body(first).iter().any(|leaf| leaf.number == sink) {
            needs.push((from, to, 0, 0));
        }
        for pairs in pairs_within(
            plan.draft.dependences(),
            plan.schedule(),
            (plan.position(source), plan.position(sink)),
            time,
        )
        .ok()?
        {
            for steps in [0, 1] {
                let pairs = Condition::equal(distance(time), steps) & &pairs;
                if pairs.is_satisfiable().ok()? {
                    needs.push((from, to, steps, pairs.constant_range(&distance(level)).ok()?.0?));
                }
            }
        }
    }
    (0..=STEEPEST_SKEW).find_map(|slope| {
        let mut shifts = vec![0; members.len()];
        let lack = |shifts: &[i64], &(from, to, steps, least): &(usize, usize, i64, i64)| {
            shifts[from] - shifts[to] - least - slope * steps
        };
        for need in needs.iter().cycle().take(needs.len() * members.len()) {
            shifts[need.1] += lack(&shifts, need).max(0);
        }
        needs.iter().all(|need| lack(&shifts, need) <= 0).then_some((slope, shifts))
    })
}
