//! `hilbert(s, "i", 64)` cuts that loop and the one inside it into squares of 64 × 64 iterations,
//! and visits each square along a Hilbert curve. The two loops then count squares, and the step
//! names the new loop over a square's cells.
//!
//! ```text
//! for i                for i
//!   for j        =>      for j
//!     S(i, j)              for i_j in 0..4096, along the curve
//!                            S(64 * i + i_j / 64, 64 * j + i_j % 64)
//! ```
//!
//! The curve is not affine, so it is refused where two cells of a square depend on one another.

use super::edit::Edit;
use super::error::{Result, impossible};
use super::step::LoopRef;
use crate::ir::{Affine, Condition, Leaf, Loop, unused_name};

const LONGEST_SIDE: i64 = 1024;

pub(super) fn hilbert(edit: &mut Edit, outer: &LoopRef, side: i64) -> Result<Vec<String>> {
    if !(2..=LONGEST_SIDE).contains(&side) || side.count_ones() != 1 {
        return impossible(format!(
            "the side of a Hilbert curve must be a power of two from 2 to {LONGEST_SIDE}, not {side}"
        ));
    }
    let mut names = Vec::new();
    for (level, chosen) in edit.find_by_level(outer)? {
        edit.chosen = chosen;
        for span in edit.full_bands(level..level + 2)? {
            let leaves = &mut edit.schedule.leaves[span];
            let wanted = [0, 1].map(|at| &*leaves[0].loops[level + at].name).join("_");
            let is_taken = |name: &str| leaves.iter().any(|leaf| leaf.level_of(name).is_some());
            let name = unused_name(&wanted, is_taken);
            for (nth, leaf) in leaves.iter_mut().enumerate() {
                let cell = Affine::level(level + 2);
                leaf.insert_loop(level + 2, Loop { curve: Some(side), ..Loop::named(&name) });
                let mut old = Affine::levels(0..level);
                old.push(Affine::level(level) * side + cell.floor_div(side));
                old.push(Affine::level(level + 1) * side + cell.modulo(side));
                leaf.substitute(&old);
                leaf.domain = Condition::within(0, &cell, side * side - 1) & &leaf.domain;
                if nth > 0 {
                    leaf.shared = leaf.shared.max(level + 2) + 1;
                }
            }
            names = vec![name];
        }
    }
    if names.is_empty() {
        return impossible(format!("a Hilbert curve needs a second loop inside loop {outer}"));
    }
    edit.harmonize();
    Ok(names)
}

/// Fails if a step has done to a loop along a curve what only a loop in order can take.
pub(super) fn check_curves(leaf: &Leaf) -> Result<()> {
    for (level, each) in leaf.loops.iter().enumerate() {
        let Some(side) = each.curve else { continue };
        let is_plain = each.width() * each.unroll == 1 && each.threads.is_none();
        let in_square = Condition::within(0, &Affine::level(level), side * side - 1);
        if !is_plain || !each.pragmas.is_empty() || !leaf.domain.implies(&in_square)? {
            return impossible(format!(
                "loop {} follows a Hilbert curve, so it takes its own values one at a time; tile first, and work on the loops inside",
                each.name
            ));
        }
    }
    Ok(())
}
