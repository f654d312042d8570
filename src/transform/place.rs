//! `move_before(s, t)` and `move_after(s, t)` move the loops or statements that hold `s` next to
//! the one that holds `t`, in the innermost body that has both.
//!
//! ```text
//! for i                for j
//!   T(i)         =>      S(j)
//! for j                for i
//!   S(j)                 T(i)
//! ```
//!
//! They are refused where a dependence would run backwards.

use itertools::Itertools;

use super::edit::{Edit, numbers};
use super::error::{Result, impossible};
use super::regroup::Group;
use super::step::Statements;

pub(super) fn place(edit: &mut Edit, anchor: &Statements, after: bool) -> Result<()> {
    let anchors = numbers(edit.region(), &edit.schedule, anchor)?;
    let anchors = anchors.into_iter().map(|number| edit.position(number)).collect_vec();
    let all = edit.chosen_leaves().map(|(at, _)| at).chain(anchors.iter().copied());
    let (first, last) = all.minmax().into_option().expect("a step has a statement");
    let level = edit.schedule.shared(first, last);
    let body = edit.body_around(first, level);
    let branches = edit.schedule.branches(body.clone(), level).into_iter().map(Iterator::collect);
    let (moved, mut groups): (Vec<Group>, Vec<Group>) =
        branches.partition(|branch: &Group| branch.iter().any(|&leaf| edit.is_chosen(leaf)));
    let anchored = |branch: &Group| branch.iter().any(|leaf| anchors.contains(leaf));
    let mut places = groups.iter().positions(anchored);
    let place = if after { places.next_back().map(|at| at + 1) } else { places.next() };
    let Some(place) = place.filter(|_| !moved.iter().any(anchored)) else {
        return impossible(format!(
            "the statements to move include {anchor} or share a loop with it; distribute them first"
        ));
    };
    groups.splice(place..place, moved);
    edit.rearrange(body, level, groups);
    Ok(())
}
