//! Shares each nest among threads at its outermost loop that is parallel, long and worth waking
//! them for, or rearranges it to have one.

use itertools::Itertools;

use super::cost::cycles;
use super::innermost::{distributed, split_at_pivot};
use super::plan::{Part, Plan, at_level};
use super::trips::is_ragged;
use crate::ir::{Leaf, Threads};
use crate::transform::Primitive;

/// To start and join threads, and move the data that they share.
const FORK_CYCLES: f64 = 10_000.0;
const LEAST_CYCLES: f64 = 4.0 * FORK_CYCLES;
/// With fewer groups of iterations for each thread, the last one to finish costs too much.
const LEAST_SHARES: f64 = 4.0;
/// A strip is whole cache lines, and long enough for the prefetcher.
const STRIP_CELLS: usize = 64;

pub fn share(plan: Plan) -> Plan {
    let whole = plan.whole();
    if plan.context.threads > 1 { plan.each_nest(whole, share_nest) } else { plan }
}

/// The plan that its threads finish soonest, and of equals the first.
pub fn soonest<'a>(plans: impl IntoIterator<Item = Plan<'a>>, part: Part) -> Plan<'a> {
    let timed = plans.into_iter().map(|plan| (elapsed(&plan, part), plan));
    timed.min_by(|a, b| a.0.total_cmp(&b.0)).expect("one plan is always there").1
}

/// Cycles from the start of a part to its end.
fn elapsed(plan: &Plan, part: Part) -> f64 {
    let each = plan.schedule().branches(plan.span(part), part.top).into_iter().map(|span| {
        let nest = plan.part(span, part.top);
        let (heavy, alone) = (plan.heaviest(nest), cycles(plan, nest));
        if !has_threads(plan, nest) {
            alone
        } else if heavy.loops[part.top].threads.is_some() {
            alone / plan.context.threads as f64 + FORK_CYCLES
        } else {
            let inside = nest.from(part.top + 1);
            alone * elapsed(plan, inside) / cycles(plan, inside)
        }
    });
    each.sum()
}

fn has_threads(plan: &Plan, part: Part) -> bool {
    plan.leaves(part).iter().flat_map(|leaf| &leaf.loops).any(|each| each.threads.is_some())
}

fn share_nest<'a>(plan: Plan<'a>, part: Part) -> Plan<'a> {
    if has_threads(&plan, part) || cycles(&plan, part) < LEAST_CYCLES {
        return plan;
    }
    if let Some(shared) = share_loop(&plan, part) {
        return shared;
    }
    let each_loop = |freed: Plan<'a>| {
        freed.each_nest(part, |plan, nest| share_loop(&plan, nest).unwrap_or(plan))
    };
    let at_pivot = split_at_pivot(&plan, part).map(each_loop);
    let apart = distributed(&plan, part).filter(|_| part.top == 0).map(|apart| {
        apart.each_nest(part, |plan, nest| {
            share_loop(&plan, nest).or_else(|| in_strips(&plan, nest)).unwrap_or(plan)
        })
    });
    // Inside a jammed loop, threads would be started for every group.
    let is_plain = plan.heaviest(part).loops[part.top].width() == 1;
    let inside = is_plain.then(|| plan.clone().each_nest(part.from(part.top + 1), share_nest));
    let others = [at_pivot, in_strips(&plan, part), inside, apart].into_iter().flatten();
    let gains = others.filter(|other| elapsed(other, part) < 0.85 * cycles(&plan, part));
    soonest(gains.collect_vec().into_iter().chain([plan]), part)
}

/// Shares the nest's own loop.
fn share_loop<'a>(before: &Plan<'a>, nest: Part) -> Option<Plan<'a>> {
    let (heavy, level) = (before.heaviest(nest), nest.top);
    let groups = before.context.trips.of(heavy)[level] / heavy.loops[level].width() as f64;
    let work = cycles(before, nest);
    if groups < LEAST_SHARES * before.context.threads as f64 || work < LEAST_CYCLES {
        return None;
    }
    let dynamic = is_ragged(heavy, level) && work / groups > LEAST_CYCLES / 8.0;
    let mut plan = before.clone();
    plan.heading(format!("Threads share {}.", heavy.loops[level].name));
    let threads = Threads { dynamic, ..Threads::default() };
    plan.step(&[heavy.number], Primitive::Parallelize { target: at_level(level), threads })?;
    plan.if_legal(nest)
}

/// Gives each thread a strip of the next loop, for all iterations of the nest's own.
fn in_strips<'a>(before: &Plan<'a>, nest: Part) -> Option<Plan<'a>> {
    let heavy = before.heaviest(nest);
    let name = &heavy.loops.get(nest.top + 1)?.name;
    if varies_in_work(before, heavy, nest.top + 1) {
        return None;
    }
    let share = before.context.trips.of(heavy)[nest.top + 1] as usize / before.context.threads;
    let width = Some(share).filter(|&share| share >= STRIP_CELLS)?.next_multiple_of(STRIP_CELLS);
    let mut plan = before.clone();
    plan.heading(format!("Each thread takes a strip of {name}."));
    let width = plan.knob(&format!("{name}_share"), width, [width / 2, width / 4]);
    let target = plan.tile(&before.numbers(nest), name, width, at_level(nest.top))?.as_str().into();
    plan.step(&[heavy.number], Primitive::Parallelize { target, threads: Threads::default() })?;
    plan.if_legal(nest)
}

/// Whether the loop, or the one whose tiles it counts, picks the rows of a triangle.
fn varies_in_work(plan: &Plan, leaf: &Leaf, level: usize) -> bool {
    let written = &plan.region().schedule.leaves[leaf.statement];
    let bounds = leaf.domain.conjuncts().iter().filter(|bound| bound.uses(level)).collect_vec();
    let is_picked = |own: usize| own >= level && bounds.iter().any(|bound| bound.uses(own));
    leaf.counters.iter().enumerate().any(|(at, counter)| {
        is_ragged(written, at) && (0..leaf.depth()).any(|own| counter.uses(own) && is_picked(own))
    })
}

/// Tiles on one diagonal need nothing of each other. The names are those of two tile loops.
pub fn by_diagonals<'a>(
    before: &Plan<'a>,
    nest: Part,
    [outer, inner]: [&str; 2],
) -> Option<Plan<'a>> {
    let (mut plan, members) = (before.clone(), before.numbers(nest));
    plan.note("Threads share the blocks of each diagonal.");
    plan.step(
        &members,
        Primitive::Skew { target: inner.into(), by: outer.into(), factor: 1.into() },
    )?;
    plan.permute(&members, &[inner.to_owned(), outer.to_owned()])?;
    plan.step(
        &members,
        Primitive::Parallelize { target: outer.into(), threads: Threads::default() },
    )?;
    plan.if_legal(nest)
}
