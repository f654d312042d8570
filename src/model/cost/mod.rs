//! The cost model: cycles for a part of a schedule, from the core's limits and the caches' misses.
//!
//! It ranks shapes of one nest against each other. Its rates are those of a typical out-of-order
//! core, and measurement has the last word.

mod core;
mod memory;
mod statement;

pub use memory::{footprint, misses};

use super::plan::{Part, Plan};
use super::trips::is_ragged;
use crate::ir::Leaf;

/// Cycles for one run of the part's loops, with the loops outside it held still.
pub fn cycles(plan: &Plan, part: Part) -> f64 {
    let branches = plan.schedule().branches(plan.span(part), part.top).into_iter();
    let each = branches.map(|span| {
        let (computing, waiting) =
            (core::cycles(plan, span.clone(), part.top), memory::cycles(plan, span, part.top));
        // The two overlap, though never fully.
        computing.max(waiting) + 0.3 * computing.min(waiting)
    });
    each.sum()
}

/// [`cycles`] for one loop, were all its data in L1.
pub fn core_cycles(plan: &Plan, part: Part) -> f64 {
    core::cycles(plan, plan.span(part), part.top)
}

/// The share of a region's time that one more copy of a statement has to save. Without it, code for
/// a diagonal block would take longer to compile than all the rest.
const PRICE_OF_A_COPY: f64 = 0.0004;

/// [`cycles`], and a charge for the length of the code.
pub fn price(plan: &Plan, part: Part) -> f64 {
    let (trips, cycles) = (plan.context.trips, cycles(plan, part));
    let region: f64 = plan.schedule().leaves.iter().map(|leaf| trips.instances(leaf) / 8.0).sum();
    let runs: f64 = trips.of(plan.heaviest(part))[..part.top].iter().product();
    let copies = |leaf: &Leaf| {
        // A bound that moves within a group repeats the body for the edge.
        let each = leaf.loops.iter().enumerate().filter(|(_, each)| each.width() > 1);
        let jammed = each.map(|(level, each)| {
            (each.jam + 1) as f64
                * if each.lanes == 1 && is_ragged(leaf, level) { 3.0 } else { 1.0 }
        });
        let unrolled = leaf.loops.iter().map(|each| (each.unroll as f64).sqrt());
        jammed.chain(unrolled).product::<f64>()
    };
    let each_copy = PRICE_OF_A_COPY * (region / runs.max(1.0)).max(4.0 * cycles);
    cycles + each_copy * plan.leaves(part).iter().map(copies).sum::<f64>()
}
