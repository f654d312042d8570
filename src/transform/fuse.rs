//! `fuse(s, "i")` makes the statements share that loop and those around it. The loops may have
//! different ranges. Where their names differ, give the level.
//!
//! ```text
//! for i                for i
//!   S(i)         =>      S(i)
//! for i                  T(i)
//!   T(i)
//! ```
//!
//! It is refused where a dependence would run backwards; `shift` may mend that.

use itertools::Itertools;

use super::edit::Edit;
use super::error::{Result, impossible};
use super::regroup::{Group, order_groups};
use super::step::LoopRef;

pub(super) fn fuse(edit: &mut Edit, target: &LoopRef) -> Result<()> {
    let found = edit.find(target)?;
    let Ok(depth) = found.iter().map(|&(_, level)| level).all_equal_value() else {
        return impossible(format!(
            "loop {target} is at different levels in these statements; permute them first"
        ));
    };
    edit.chosen = found.iter().map(|&(leaf, _)| edit.schedule.leaves[leaf].number).collect();
    let anchor = edit.schedule.leaves[found[0].0].number;
    for level in 0..=depth {
        let body = edit.body_around(edit.position(anchor), level);
        let branches =
            edit.schedule.branches(body.clone(), level).into_iter().map(Iterator::collect);
        let (fused, mut groups): (Vec<Group>, Vec<Group>) =
            branches.partition(|branch: &Group| branch.iter().any(|&leaf| edit.is_chosen(leaf)));
        if fused.len() > 1 {
            groups.push(fused.concat());
            groups.sort();
            let order =
                order_groups(edit.dependences, &edit.schedule, &groups, level, |_, _| false)?;
            edit.rearrange(
                body,
                level,
                order.concat().into_iter().map(|group| groups[group].clone()).collect(),
            );
        }
    }
    edit.harmonize();
    Ok(())
}
