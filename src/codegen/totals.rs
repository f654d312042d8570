//! Parallel reductions: the cell moves to a register, of which OpenMP gives each thread its own.

use itertools::Itertools;

use super::Result;
use super::program::{Home, Program};
use super::registers::hold;
use crate::analysis::{Dependences, accumulator};
use crate::ir::{BinaryOp, Schedule};

pub fn share(program: &mut Program, dependences: &Dependences, schedule: &Schedule) -> Result<()> {
    let terms = schedule.leaves.iter().enumerate().filter_map(|(task, leaf)| {
        let level = leaf.loops.iter().position(|each| each.threads.is_some())?;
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
        let total = hold(program, (task, level), &cell)?;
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
