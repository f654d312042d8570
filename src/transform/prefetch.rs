//! `prefetch(s, "k", "A", 8)` asks for the cells of `A` that the statements will use 8 iterations
//! of `k` later, or for those of its copy.
//!
//! ```text
//! for k                for k
//!   S(A[k])      =>      prefetch(A[k + 8])
//!                        S(A[k])
//! ```
//!
//! It is always legal.

use super::edit::Edit;
use super::error::{Result, count};
use super::step::LoopRef;
use crate::ir::Prefetch;

pub(super) fn prefetch(
    edit: &mut Edit,
    target: &LoopRef,
    array: &str,
    distance: i64,
) -> Result<()> {
    let distance = count("prefetch distance", distance, 1 << 16)?;
    let found = edit.find(target)?;
    let (variable, _) = edit.find_array(found.iter().map(|&(leaf, _)| leaf), array)?;
    for (leaf, level) in found {
        edit.schedule.leaves[leaf].loops[level].prefetches.push(Prefetch { variable, distance });
    }
    Ok(())
}
