//! Removes each innermost loop that is unrolled fully, so that the loop around it becomes innermost
//! and can be aligned, and its loads shared.
//!
//! Statements on either side then join those of the first and the last iteration, in running one
//! jammed copy after another. That keeps every dependence, since none runs backwards within a group.

use super::program::{Effect, Program, Task};
use super::scan::{Body, Item, Loop};
use crate::ir::{Affine, Bound, Condition};

/// `level` is the depth of the body.
pub fn dissolve(program: &mut Program, body: &mut Body, level: usize) {
    for (guard, mut item) in std::mem::take(&mut body.items) {
        let Item::Loop(each) = &mut item else {
            body.items.push((guard, item));
            continue;
        };
        dissolve(program, &mut each.body, level + 1);
        let Some((values, tasks)) = values(each).zip(tasks(&each.body)) else {
            body.items.push((guard, item));
            continue;
        };
        body.registers.extend(&each.body.registers);
        for (nth, value) in values.into_iter().enumerate() {
            let fixed = |position: &Affine| position.with(level, &value.into());
            let within = each.first.at_most(&value.into()) & Bound::from(value).at_most(&each.last);
            for (at, &(test, task)) in tasks.iter().enumerate() {
                let effect = match &program.tasks[task].effect {
                    Effect::Do(action) => Effect::Do(action.map(&fixed)),
                    Effect::Prefetch(access) => Effect::Prefetch(access.map(&fixed)),
                };
                let copy = Item::Task(program.tasks.len());
                let starts_run = program.tasks[task].starts_run || (at == 0 && nth > 0);
                program.tasks.push(Task { effect, starts_run, ..program.tasks[task].clone() });
                body.items.push((test.map(&fixed) & &within & &guard, copy));
            }
        }
    }
}

/// The values that a plain loop may take, if they are constants and it is unrolled for all of them.
fn values(each: &Loop) -> Option<Vec<i64>> {
    let constant = |bound: &Bound, is_first: bool| match (bound, is_first) {
        (Bound::Affine(value), _) => value.as_constant(),
        (Bound::Max(parts), true) | (Bound::Min(parts), false) => {
            parts.iter().find_map(|part| match part {
                Bound::Affine(value) => value.as_constant(),
                _ => None,
            })
        }
        _ => None,
    };
    let (first, last) = (constant(&each.first, true)?, constant(&each.last, false)?);
    let first = first + (each.offset.as_constant()? - first).rem_euclid(each.step);
    let mode = &each.mode;
    let is_plain = mode.width() == 1 && mode.threads.is_none() && mode.pragmas.is_empty();
    let is_whole = mode.unroll > 1 && (last - first) / each.step < mode.unroll as i64;
    (is_plain && is_whole).then(|| (first..=last).step_by(each.step as usize).collect())
}

/// The body's statements, if it holds no loop.
fn tasks(body: &Body) -> Option<Vec<(&Condition, usize)>> {
    let each = body.items.iter().map(|(guard, item)| match item {
        Item::Task(task) => Some((guard, *task)),
        Item::Loop(_) => None,
    });
    each.collect()
}
