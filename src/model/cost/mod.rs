//! The cost model: cycles for a part of a schedule, from the core's limits and the caches' misses.
//!
//! It ranks shapes of one nest against each other. Its rates are those of a typical out-of-order
//! core, and measurement has the last word.

mod core;
mod memory;

pub use memory::footprint;

use super::plan::{Part, Plan};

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
