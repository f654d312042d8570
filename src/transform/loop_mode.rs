//! Steps that say how a loop runs its iterations. Each holds for all the statements in the loop,
//! and follows the loop through later steps.
//!
//! - `unroll(s, "j", 4)` repeats the body, and is always legal.
//! - `unroll_and_jam(s, "i", 6)` runs 6 iterations together inside the innermost loops.
//! - `vectorize(s, "j")` does the same with the lanes of a vector. Jamming a vectorised loop runs
//!   that many vectors together.
//! - `parallelize(s, "i")` shares the iterations among OpenMP threads.
//!
//! ```text
//! for i                for i by 2
//!   for k        =>      for k
//!     S(i, k)              S(i, k)
//!                          S(i + 1, k)
//! ```
//!
//! They are refused where iterations that run together depend on one another in another order.

use super::edit::Edit;
use super::error::{Result, count, impossible};
use super::step::LoopRef;
use crate::ir::{ExprKind, Leaf, Loop, Region, Threads};

const LARGEST_FACTOR: usize = 1024;
const MOST_LANES: usize = 64;

pub(super) fn unroll(edit: &mut Edit, target: &LoopRef, factor: i64) -> Result<()> {
    let factor = count("unroll factor", factor, LARGEST_FACTOR)?;
    change(edit, target, |each, _| each.unroll *= factor)
}

pub(super) fn unroll_and_jam(edit: &mut Edit, target: &LoopRef, factor: i64) -> Result<()> {
    let factor = count("unroll factor", factor, LARGEST_FACTOR)?;
    change(edit, target, |each, _| each.jam *= factor)
}

pub(super) fn vectorize(
    edit: &mut Edit,
    target: &LoopRef,
    lanes: Option<i64>,
    vector_bytes: usize,
) -> Result<()> {
    let lanes = lanes.map(|lanes| count("number of lanes", lanes, MOST_LANES)).transpose()?;
    if let Some(lanes) = lanes.filter(|lanes| !lanes.is_power_of_two()) {
        return impossible(format!("the number of lanes must be a power of two, not {lanes}"));
    }
    let region = edit.region();
    change(edit, target, |each, leaves| {
        each.lanes = lanes.unwrap_or_else(|| natural_lanes(region, leaves, vector_bytes))
    })
}

pub(super) fn parallelize(edit: &mut Edit, target: &LoopRef, threads: Threads) -> Result<()> {
    if let Some(chunk) = threads.chunk {
        count("chunk", chunk.try_into().unwrap_or(i64::MAX), 1 << 20)?;
    }
    let found = edit.find(target)?.into_iter();
    let inside = found.map(|(leaf, level)| edit.schedule.leaves[leaf].depth() - level).max();
    count("number of loops to collapse", threads.joined as i64 + 1, inside.unwrap_or(1))?;
    change(edit, target, |each, _| each.threads = Some(threads))
}

/// How many of the widest values that the leaves compute with fill a vector.
pub fn natural_lanes(region: &Region, leaves: &[Leaf], vector_bytes: usize) -> usize {
    let expressions =
        leaves.iter().flat_map(|leaf| region.statements[leaf.statement].action.expressions());
    let values = expressions
        .flat_map(|expr| expr.parts())
        .filter(|part| !matches!(part.kind, ExprKind::Index(_)));
    let widest = values.map(|part| part.ty.bytes()).max().unwrap_or(size_of::<f64>());
    (vector_bytes / widest).clamp(2, MOST_LANES)
}

pub(super) fn change(
    edit: &mut Edit,
    target: &LoopRef,
    set: impl Fn(&mut Loop, &[Leaf]),
) -> Result<()> {
    for (leaf, level) in edit.find_loops(target)? {
        let span = edit.schedule.span_of(leaf, level);
        let mut first = edit.schedule.leaves[span.start].loops[level].clone();
        set(&mut first, &edit.schedule.leaves[span.clone()]);
        edit.schedule.leaves[span.start].loops[level] = first;
    }
    edit.harmonize();
    Ok(())
}
