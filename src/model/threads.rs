//! Shares each nest among threads at its outermost loop that is parallel, long and worth waking
//! them for.

use super::cost::cycles;
use super::innermost::split_at_pivot;
use super::plan::{Part, Plan, at_level};
use crate::ir::Threads;
use crate::transform::Primitive;

/// Starting and joining threads costs a few thousand cycles.
const LEAST_CYCLES: f64 = 40_000.0;
/// With fewer groups of iterations for each thread, the last one to finish costs too much.
const LEAST_SHARES: f64 = 4.0;

pub fn share(plan: Plan) -> Plan {
    let whole = plan.whole();
    if plan.context.threads > 1 { plan.each_nest(whole, share_loop) } else { plan }
}

fn share_loop<'a>(plan: Plan<'a>, part: Part) -> Plan<'a> {
    let (heavy, level) = (plan.heaviest(part), part.top);
    let (own, trips) = (&heavy.loops[level], plan.context.trips.of(heavy));
    let has_threads = heavy.loops.iter().any(|each| each.threads.is_some());
    if has_threads || cycles(&plan, part) < LEAST_CYCLES {
        return plan;
    }
    let is_uneven =
        heavy.domain.conjuncts().iter().any(|bound| bound.uses(level) && bound.depth() > level + 1);
    let is_coarse = cycles(&plan, part) / (trips[level] / own.width() as f64) > LEAST_CYCLES / 8.0;
    let threads = Threads { dynamic: is_uneven && is_coarse, ..Threads::default() };
    let is_long = |plan: &Plan, nest| {
        plan.context.trips.of(plan.heaviest(nest))[level]
            >= LEAST_SHARES * (plan.context.threads * own.width()) as f64
    };
    let share = |before: Plan<'a>, nest| {
        let mut shared = before.clone();
        shared.heading(format!("Threads share {}.", own.name));
        let step = Primitive::Parallelize { target: at_level(level), threads };
        let shared = is_long(&before, nest)
            .then(|| shared.step(&before.numbers(nest)[..1], step))
            .flatten()
            .map(|_| shared);
        shared.and_then(|shared| shared.if_legal(nest)).unwrap_or(before)
    };
    let has_gained =
        |shared: &Plan| shared.leaves(part).iter().any(|leaf| leaf.loops[level].threads.is_some());
    let freed = [Some(plan.clone()), split_at_pivot(&plan, part)].into_iter().flatten();
    match freed.map(|freed| freed.each_nest(part, share)).find(has_gained) {
        Some(shared) => shared,
        // Inside a jammed loop, threads would be started for every group.
        None if own.width() > 1 => plan.clone(),
        None => plan.clone().each_nest(part.from(level + 1), share_loop),
    }
}
