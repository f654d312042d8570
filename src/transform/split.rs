//! `split(s, "i", "i < k + 1")` runs the instances where the condition holds and the others in two
//! copies of the loop. The first keep their numbers, and the step gives the numbers of the others.
//!
//! ```text
//! for i in 0..n        for i in 0..k + 1
//!   S(k, i)      =>      S(k, i)
//!                      for i in k + 1..n
//!                        S(k, i)
//! ```
//!
//! In the condition, `iteration()` counts the iterations of one run of the loop from 0, and
//! `trips()` is how many there are. The copies come in an order that dependences allow. It is
//! refused where there is none.

use itertools::Itertools;

use super::edit::Edit;
use super::error::{Result, StepError};
use super::formula::Scope;
use super::step::LoopRef;
use crate::ir::{Affine, Condition, Leaf};

pub(super) fn split(edit: &mut Edit, target: &LoopRef, condition: &str) -> Result<Vec<usize>> {
    let parsed = edit.find(target)?.into_iter().map(|(at, level)| {
        Ok((edit.schedule.leaves[at].number, level, sides(edit, at, level, condition)?))
    });
    // A statement outside a loop that the condition names is left whole.
    let (tests, errors): (Vec<_>, Vec<StepError>) = parsed.partition_result();
    if let Some(error) = errors.into_iter().next().filter(|_| tests.is_empty()) {
        return Err(error);
    }
    let (mut holding, mut failing, mut loops) = (Vec::new(), Vec::new(), Vec::new());
    let mut is_backwards = true;
    for (number, level, [holds, fails]) in tests {
        let at = edit.position(number);
        let leaf = edit.schedule.leaves[at].clone();
        let (holds, fails) = (holds & &leaf.domain, fails & &leaf.domain);
        let is_cut = match (holds.is_satisfiable()?, fails.is_satisfiable()?) {
            (true, true) => true,
            (_, only_fails) => {
                if only_fails {
                    failing.push(number)
                } else {
                    holding.push(number)
                }
                false
            }
        };
        if is_cut {
            let next_number = edit.unused_number();
            is_backwards &= !comes_before(&holds, &fails, level, leaf.depth())?
                && comes_before(&fails, &holds, level, leaf.depth())?;
            edit.schedule.leaves[at].domain = holds.simplified()?;
            let rest = Leaf {
                number: next_number,
                shared: leaf.depth(),
                domain: fails.simplified()?,
                ..leaf
            };
            edit.schedule.leaves.insert(at + 1, rest);
            holding.push(number);
            failing.push(next_number);
        }
        loops.push((number, level));
    }
    let loops = loops
        .into_iter()
        .unique_by(|&(number, level)| (edit.schedule.span_of(edit.position(number), level), level));
    for (number, level) in loops.collect_vec() {
        let span = edit.schedule.span_of(edit.position(number), level);
        let part = |numbers: &[usize]| {
            span.clone()
                .filter(|&at| numbers.contains(&edit.schedule.leaves[at].number))
                .collect_vec()
        };
        let parts = if is_backwards {
            [part(&failing), part(&holding)]
        } else {
            [part(&holding), part(&failing)]
        };
        if parts.iter().all(|part| !part.is_empty()) {
            edit.force_apart(span, level, parts.into())?;
        }
    }
    Ok(failing)
}

/// Where the condition holds for a leaf, and where it fails.
fn sides(edit: &Edit, at: usize, level: usize, condition: &str) -> Result<[Condition; 2]> {
    const COUNTS: [&str; 2] = ["iteration()", "trips()"];
    let scope = || Scope::of_leaf(edit.region(), &edit.schedule.leaves[at]);
    if !COUNTS.iter().any(|count| condition.contains(count)) {
        let test = scope().condition(condition)?;
        return Ok([test.clone(), !test]);
    }
    let [mut holds, mut fails] = [Condition::FALSE; 2];
    for run in edit.runs(at, level)? {
        let counts = [run.iteration(&Affine::level(level)), run.trips()];
        let test = scope().with(COUNTS.into_iter().zip(counts)).condition(condition)?;
        holds = holds | (test.clone() & &run.case);
        fails = fails | (!test & run.case);
    }
    Ok([holds, fails])
}

/// Whether one run of the loop at `level` has an iteration of `first` before one of `second`.
fn comes_before(first: &Condition, second: &Condition, level: usize, depth: usize) -> Result<bool> {
    let pairs =
        Condition::pairwise_equal(&Affine::levels(0..level), &Affine::levels(depth..depth + level))
            & Condition::less(Affine::level(level), Affine::level(depth + level))
            & first
            & second.shift_levels(0, depth);
    Ok(pairs.is_satisfiable()?)
}
