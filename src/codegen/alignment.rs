//! A vector that straddles two cache lines costs two accesses, and a store more than that. So a long
//! vector loop starts with a partial vector that brings one of its arrays into line.

use super::code::Lanes;
use super::program::{Home, Program};
use super::scan::{Item, Loop};
use crate::ir::{Access, Reference, Storage};

/// In a loop of fewer vectors, one more partial vector costs more than it saves.
pub const LEAST_VECTORS: i64 = 6;

/// The cell to align, if the loop is innermost, may be long, and walks along a user's array.
pub fn anchor(program: &Program, each: &Loop, lanes: Lanes) -> Option<Access> {
    if lanes.count == 1 || lanes.step != 1 || each.mode.threads.is_some() {
        return None;
    }
    let tasks = each.body.items.iter().map(|(_, item)| match item {
        Item::Task(task) => Some(*task),
        Item::Loop(_) => None,
    });
    let tasks: Vec<_> = tasks.collect::<Option<_>>()?;
    let is_in_row = |each: &Reference| {
        each.access.cell().is_some() && each.access.stride(lanes.level) == Some(1)
    };
    let references = tasks.iter().flat_map(|&task| program.references(task)).filter(is_in_row);
    let access = references.min_by_key(|each| !each.writes)?.access;
    let is_flat = program[access.variable].home == Home::User
        && matches!(program.region[access.variable].storage, Storage::Array { .. });
    let longest = each.first.values().into_iter().flat_map(|first| {
        each.last.values().into_iter().filter_map(move |last| (last.clone() - first).as_constant())
    });
    let is_long = longest.min().is_none_or(|longest| longest >= LEAST_VECTORS * lanes.count as i64);
    (is_flat && is_long).then(|| access.clone())
}
