//! Steps that rest on the user's word. A recipe takes them only in an `unchecked` block, and the
//! output names them.
//!
//! - `pragma(s, "i", "GCC ivdep")` writes a pragma before the loop.
//! - `ignore_dependences(s, "i", "x")` says that no two iterations of that loop of the source
//!   depend on one another through `x`, as when an index array never repeats.
//! - `ignore_between(s, t)` says that nothing in `t` depends on anything in `s`.

use itertools::Itertools;

use super::edit::{Edit, numbers};
use super::error::{Result, impossible};
use super::loop_mode::change;
use super::step::{LoopRef, Statements};
use crate::analysis::{Dependences, Ignored};

pub(super) fn pragma(edit: &mut Edit, target: &LoopRef, text: &str) -> Result<()> {
    let leaves_its_line = ["\\", "/*", "??/"].iter().any(|sign| text.contains(sign));
    if text.trim().is_empty() || leaves_its_line || !text.chars().all(|c| (' '..='~').contains(&c))
    {
        return impossible("a pragma is one line of printable ASCII, with no comment or backslash");
    }
    let words = text.trim().trim_start_matches("#pragma").trim_start();
    change(edit, target, |each, _| each.pragmas.push(words.to_owned()))
}

pub(super) fn ignore_dependences(
    edit: &Edit,
    target: &LoopRef,
    array: &str,
) -> Result<Dependences> {
    let as_written = &edit.region().schedule;
    let chosen = edit.chosen_leaves().map(|(_, leaf)| as_written.leaves[leaf.statement].number);
    let statements = Statements::List(chosen.map(Statements::Number).collect());
    let source = Edit::new(edit.dependences, as_written.clone(), &statements)?;
    let found = source.find(target)?;
    let (variable, only) = source.find_array(found.iter().map(|&(leaf, _)| leaf), array)?;
    if !only.is_empty() {
        return impossible(format!("ignore_dependences takes a whole array, not {array:?}"));
    }
    let ignored = source.find_by_level(target)?.into_iter().map(|(carrier, numbers)| {
        let ends = numbers.into_iter().map(|number| source.position(number)).collect_vec();
        Ignored { sources: ends.clone(), sinks: ends, only: Some((variable, carrier)) }
    });
    Ok(edit.dependences.revised(edit.region().clone(), ignored.collect()))
}

pub(super) fn ignore_between(edit: &Edit, sink: &Statements) -> Result<Dependences> {
    let statement = |number: usize| edit.schedule.leaves[edit.position(number)].statement;
    let sources = edit.chosen.iter().copied().map(statement).collect();
    let sinks = numbers(edit.region(), &edit.schedule, sink)?.into_iter().map(statement).collect();
    let ignored = Ignored { sources, sinks, only: None };
    Ok(edit.dependences.revised(edit.region().clone(), vec![ignored]))
}
