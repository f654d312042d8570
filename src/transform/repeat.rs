//! `repeat(s, "i", "r", "0 <= r < m")` puts a new loop around loop `i`, which so runs several
//! times, as HSLOT's `nest` does. Later steps are checked against the repeated nest.
//!
//! ```text
//! for i                for r in 0..m
//!   S(i)         =>      for i
//!                          S(i)
//! ```
//!
//! It is refused once a step has moved statements into or out of the loop.

use itertools::Itertools;

use super::affine::check_name;
use super::edit::Edit;
use super::error::{Result, impossible};
use super::formula::Scope;
use super::step::LoopRef;
use crate::analysis::Dependences;
use crate::ir::{Affine, Condition, Leaf, Loop, Storage};

pub(super) fn repeat(
    edit: &mut Edit,
    target: &LoopRef,
    name: &str,
    range: &str,
) -> Result<Dependences> {
    check_name(name)?;
    let mut region = edit.region().clone();
    let Ok((leaf, level)) = edit.find_loops(target)?.into_iter().exactly_one() else {
        return impossible(format!("repeat takes one loop, and there are several called {target}"));
    };
    let span = edit.schedule.span_of(leaf, level);
    let statements = region.schedule.span_of(edit.schedule.leaves[leaf].statement, level);
    let is_as_written = edit.schedule.leaves.iter().enumerate().all(|(at, leaf)| {
        let source = &region.schedule.leaves[leaf.statement];
        let keeps_place = source.depth() > level
            && source.counters[..level] == leaf.counters[..level]
            && leaf.copies.is_empty();
        if span.contains(&at) {
            statements.contains(&leaf.statement) && keeps_place
        } else {
            !statements.contains(&leaf.statement)
        }
    });
    if !is_as_written || edit.dependences.ignores_any() {
        return impossible(format!(
            "repeat must come before copies, ignore_dependences, and steps that regroup or move loop {target}"
        ));
    }
    let mut inside = edit.schedule.leaves[span.clone()].iter();
    if inside.any(|leaf| leaf.level_of(name).is_some()) {
        return impossible(format!("there is a loop called {name} already"));
    }
    let scope = Scope::of_sizes(&region);
    let values = scope.with([(name, Affine::level(level))]).condition(range)?;
    if values.range(&Affine::level(level), 0)?.is_none() {
        return impossible(format!("{range:?} must bound {name} from both sides"));
    }

    surround(&mut edit.schedule.leaves[span], level, name, &values);
    surround(&mut region.schedule.leaves[statements.clone()], level, name, &values);
    let mut touched = Vec::new();
    for statement in &mut region.statements[statements] {
        statement.action = statement.action.map(&|value| value.shift_levels(level, 1));
        touched.extend(statement.action.references().iter().map(|each| each.access.variable));
    }
    for variable in touched.into_iter().unique() {
        if let Storage::Local { depth, .. } = &mut region.variables[variable.0].storage {
            *depth += usize::from(*depth > level);
        }
    }
    Ok(edit.dependences.revised(region, Vec::new()))
}

/// Gives the leaves of one loop a new loop around it, and their statements a counter for that.
fn surround(leaves: &mut [Leaf], level: usize, name: &str, values: &Condition) {
    for (nth, leaf) in leaves.iter_mut().enumerate() {
        leaf.insert_loop(level, Loop::named(name));
        leaf.counters.insert(level, Affine::level(level));
        leaf.domain = values.clone() & &leaf.domain;
        leaf.shared += usize::from(nth > 0);
    }
}
