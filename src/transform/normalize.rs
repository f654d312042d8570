//! `normalize(s, "i")` makes the loop count its iterations from 0, for all the statements in it.
//!
//! ```text
//! for i in 3..n by 2   =>   for i in 0..(n - 2) / 2
//!   S(i)                      S(2 * i + 3)
//! ```
//!
//! It is refused where no one formula gives the loop's first value.

use itertools::Itertools;

use super::edit::Edit;
use super::error::{Result, impossible};
use super::runs::Run;
use super::step::LoopRef;
use crate::ir::{Affine, Condition, Names};

pub(super) fn normalize(edit: &mut Edit, target: &LoopRef) -> Result<()> {
    for (leaf, level) in edit.find_loops(target)? {
        let runs = edit.runs(leaf, level)?;
        let mut start = None;
        for candidate in &runs {
            let differs = |run: &Run| {
                !Condition::equal(&run.first, &candidate.first) & &run.case & &edit.schedule.known
            };
            if !Condition::any(runs.iter().map(differs)).is_satisfiable()? {
                start = Some(Affine::level(level) * candidate.step + &candidate.first);
                break;
            }
        }
        let Some(old) = start.or(runs.is_empty().then(|| Affine::level(level))) else {
            let names = edit.region().names_at(&edit.schedule.leaves[leaf]);
            let starts = runs.iter().map(|run| names.affine(&run.first).to_string());
            return impossible(format!(
                "loop {target} has no one start: it begins at {}; split it first",
                starts.unique().join(" or ")
            ));
        };
        for at in edit.schedule.span_of(leaf, level) {
            let leaf = &mut edit.schedule.leaves[at];
            leaf.substitute(&[Affine::levels(0..level), vec![old.clone()]].concat());
        }
    }
    Ok(())
}
