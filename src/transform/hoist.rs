//! `hoist(s, "j")` computes what the statements would compute alike in every iteration of that
//! loop, or of one inside it, once before that loop.
//!
//! ```text
//! for j                    fixed = exp(x[i])
//!   S(exp(x[i]), j)  =>    for j
//!                            S(fixed, j)
//! ```
//!
//! It is always legal: an expression moves whole, and only if the loop writes nothing that it reads.

use super::edit::Edit;
use super::error::Result;
use super::step::LoopRef;

pub(super) fn hoist(edit: &mut Edit, target: &LoopRef) -> Result<()> {
    for (leaf, level) in edit.find(target)? {
        edit.schedule.leaves[leaf].loops[level].hoists = true;
    }
    Ok(())
}
