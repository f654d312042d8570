//! `permute(s, ["j", "i"])` reorders the loops it names and leaves the others in place.
//!
//! ```text
//! for i                for j
//!   for j        =>      for i
//!     S(i, j)              S(i, j)
//! ```
//!
//! It is refused where a dependence would run backwards.

use itertools::Itertools;

use super::edit::Edit;
use super::error::{Result, impossible};
use super::step::LoopRef;
use crate::ir::Affine;

pub(super) fn permute(edit: &mut Edit, order: &[LoopRef]) -> Result<()> {
    if order.is_empty() {
        return impossible("permute needs the loops in their new order");
    }
    let outermost_moved = |_: &_, levels: &[usize]| {
        levels
            .iter()
            .sorted()
            .zip(levels)
            .find(|(place, moved)| place != moved)
            .map(|(place, _)| *place)
    };
    for band in edit.bands(order, outermost_moved)? {
        let mut previous: Option<Vec<usize>> = None;
        for (leaf, levels) in edit.schedule.leaves[band.span].iter_mut().zip(&band.levels) {
            let mut new_level = (0..leaf.depth()).collect_vec();
            for (&place, &moved) in levels.iter().sorted().zip(levels) {
                new_level[moved] = place;
            }
            leaf.substitute(&new_level.iter().copied().map(Affine::level).collect_vec());
            let placed = new_level
                .iter()
                .zip(std::mem::take(&mut leaf.loops))
                .sorted_by_key(|(level, _)| **level);
            leaf.loops = placed.map(|(_, each)| each).collect();
            if let Some(previous) = previous {
                // What was shared stays shared, and with it whatever has moved outside it.
                let innermost =
                    previous[..leaf.shared].iter().chain(&new_level[..leaf.shared]).max();
                leaf.shared =
                    innermost.map_or(0, |level| level + 1).min(previous.len()).min(leaf.depth());
            }
            previous = Some(new_level);
        }
    }
    edit.harmonize();
    Ok(())
}
