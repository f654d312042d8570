//! Parallel reductions. One cell moves to a register, of which OpenMP gives each thread its own.
//! Many cells stay where they are, and threads update them atomically.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::Result;
use super::program::{Home, Program};
use super::registers::hold;
use crate::analysis::{Dependences, accumulator, can_be_atomic};
use crate::ir::{BinaryOp, Schedule, VariableId};

/// Marks the reductions that need atomic updates. The program has its first tasks only.
pub fn take_turns(
    program: &mut Program,
    dependences: &Dependences,
    reordered: &BTreeSet<VariableId>,
) {
    let schedule = &program.schedule;
    for (at, (task, leaf)) in program.tasks.iter_mut().zip(&schedule.leaves).enumerate() {
        let Some((term, (level, _))) = dependences.reduction(leaf.statement).zip(leaf.threads())
        else {
            continue;
        };
        let (variable, span) = (term.target.variable, schedule.span_of(at, level));
        task.is_atomic = reordered.contains(&variable)
            && can_be_atomic(dependences, leaf)
            && accumulator(dependences, schedule, (span, level), variable).is_none();
    }
}

pub fn share(program: &mut Program, dependences: &Dependences, schedule: &Schedule) -> Result<()> {
    let terms = schedule.leaves.iter().enumerate().filter_map(|(task, leaf)| {
        let (level, _) = leaf.threads()?;
        let variable = dependences.reduction(leaf.statement)?.target.variable;
        Some((task, (schedule.span_of(task, level), level), variable))
    });
    for (task, (span, level), variable) in terms.unique_by(|(_, at, id)| (at.clone(), *id)) {
        let Some(operator) = accumulator(dependences, schedule, (span, level), variable) else {
            continue;
        };
        let written = program.references(task).into_iter().find(|each| each.writes);
        let cell = written.expect("a reduction writes").access.clone();
        let mut declared = program.tasks.iter().flat_map(|each| &each.declares);
        let is_private = declared.any(|&(depth, id)| id == cell.variable && depth > level)
            || matches!(program[cell.variable].home, Home::Buffer { per_thread: true, .. });
        if is_private {
            continue;
        }
        let total = hold(program, program.branch(task, level), level, &cell)?;
        if matches!(operator, BinaryOp::Add | BinaryOp::Multiply) {
            // Totals may overflow on their way to one that does not.
            program.symbols[total.0].ty = program[total].ty.unsigned();
        }
        for at in program.branch(task, level) {
            program.schedule.leaves[at].loops[level].totals.push((total, operator));
        }
    }
    Ok(())
}
