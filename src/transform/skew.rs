//! `skew(s, "i", "t", 2)` adds 2 × t to loop i, and `shift(s, "i", 1)` adds a constant.
//!
//! ```text
//! for t                for t
//!   for i in 0..n  =>    for i in 2 * t .. 2 * t + n
//!     S(t, i)              S(t, i - 2 * t)
//! ```
//!
//! They move the statements against others in the same loop, and line dependences up for later
//! steps. They are refused where a dependence would run backwards.

use super::edit::Edit;
use super::error::{Result, checked, impossible};
use super::step::LoopRef;
use crate::ir::{Affine, Leaf};

pub(super) fn skew(edit: &mut Edit, target: &LoopRef, by: &LoopRef, factor: i64) -> Result<()> {
    let factor = checked("skew factor", factor, -1024..=1024)?;
    edit.find(by)?;
    let mut is_done = false;
    for (leaf, level) in edit.find(target)? {
        let leaf = &mut edit.schedule.leaves[leaf];
        match by.level_in(leaf) {
            Some(other) if other == level => {
                return impossible("a loop cannot be skewed by itself");
            }
            Some(other) => add(leaf, level, Affine::level(other) * factor),
            None => continue,
        }
        is_done = true;
    }
    if is_done {
        Ok(())
    } else {
        impossible(format!("no statement is inside both {target} and {by}"))
    }
}

pub(super) fn shift(edit: &mut Edit, target: &LoopRef, amount: i64) -> Result<()> {
    let amount = checked("shift", amount, -(1 << 30)..=1 << 30)?;
    for (leaf, level) in edit.find(target)? {
        add(&mut edit.schedule.leaves[leaf], level, amount.into());
    }
    Ok(())
}

fn add(leaf: &mut Leaf, level: usize, addend: Affine) {
    let mut old = Affine::levels(0..leaf.depth());
    old[level] = Affine::level(level) - addend;
    leaf.substitute(&old);
}
