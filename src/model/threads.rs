//! Shares each nest among threads at its outermost loop that is parallel, long and worth waking
//! them for.

use super::cost::cycles;
use super::plan::{Part, Plan};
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

fn share_loop(plan: Plan, part: Part) -> Plan {
    let (heavy, level) = (plan.heaviest(part), part.top);
    let (own, trips) = (&heavy.loops[level], plan.context.trips.of(heavy));
    let has_threads = heavy.loops.iter().any(|each| each.threads.is_some());
    if has_threads || cycles(&plan, part) < LEAST_CYCLES {
        return plan;
    }
    let mut shared = plan.clone();
    let is_uneven =
        heavy.domain.conjuncts().iter().any(|bound| bound.uses(level) && bound.depth() > level + 1);
    let is_coarse = cycles(&plan, part) / (trips[level] / own.width() as f64) > LEAST_CYCLES / 8.0;
    shared.heading(format!("Threads share {}.", own.name));
    let threads = Threads { dynamic: is_uneven && is_coarse, chunk: None };
    let step = Primitive::Parallelize { target: own.name.as_str().into(), threads };
    let is_long = trips[level] >= LEAST_SHARES * (plan.context.threads * own.width()) as f64;
    match is_long
        .then(|| shared.step(&[heavy.number], step))
        .flatten()
        .and_then(|_| shared.if_legal(part))
    {
        Some(shared) => shared,
        // Inside a jammed loop, threads would be started for every group.
        None if own.width() > 1 => plan,
        None => plan.each_nest(part.from(level + 1), share_loop),
    }
}
