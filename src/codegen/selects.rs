//! Turns choices into values, since a vector cannot branch: `if (c) x = a;` becomes
//! `x = c ? a : x`. A load that only one arm makes is done beforehand, in all lanes, if the region
//! is sure to touch those cells anyway.

use itertools::Itertools;

use super::program::{Effect, Home, Program, Side};
use crate::ir::{Access, Action, Expr, ExprKind, doubtful_reads, surely_touched};

pub fn flatten(program: &mut Program) {
    for task in 0..program.originals {
        program.rewrite(task, |action| action.rewrite(&constant_last));
        let leaf = program.leaf(task);
        // Another thread may be writing a cell that this iteration would not have read.
        let is_shared = leaf.loops.iter().any(|each| each.threads.is_some());
        if leaf.loops.iter().any(|each| each.lanes > 1) {
            program.rewrite(task, Action::as_selection);
            hoist_loads(program, task, is_shared);
        }
    }
}

/// Compilers put a constant last in `fmin` and `fmax`, which decides the sign of a zero.
fn constant_last(part: &Expr) -> Option<Expr> {
    let ExprKind::Call(name, arguments) = &part.kind else { return None };
    let is_constant = |value: &Expr| {
        value.parts().iter().all(|part| match &part.kind {
            ExprKind::Index(value) => value.as_constant().is_some(),
            kind => !matches!(kind, ExprKind::Load(_)),
        })
    };
    let swaps =
        (name.starts_with("fmin") || name.starts_with("fmax")) && is_constant(&arguments[0]);
    let swapped = arguments.iter().rev().map(|argument| argument.rewrite(&constant_last));
    swaps.then(|| Expr { kind: ExprKind::Call(name.clone(), swapped.collect()), ty: part.ty })
}

fn hoist_loads(program: &mut Program, task: usize, is_shared: bool) {
    let Effect::Do(action) = &program.tasks[task].effect else { return };
    let (domain, depth) = (program.leaf(task).domain.clone(), program.leaf(task).depth());
    let is_safe = |cell: &&Access| {
        let is_touched = || domain.implies(&surely_touched(program.region, cell, depth)?);
        program[cell.variable].home == Home::User
            && !(is_shared && program.region.writes(cell.variable))
            && is_touched().unwrap_or(false)
    };
    for cell in doubtful_reads(action).into_iter().filter(is_safe).cloned().collect_vec() {
        let ty = program[cell.variable].ty;
        let register = program.add_symbol(cell.variable, "early", ty, Home::Register { lanes: 1 });
        let target = Access::new(register, []);
        program.tasks[task].declares.push((depth, register));
        program.rewrite(task, |action| {
            action
                .rewrite(&|part| (*part.as_load()? == cell).then(|| Expr::load(target.clone(), ty)))
        });
        let load = Action::Assign { target, value: Expr::load(cell, ty) };
        program.add_leaf(Side::Before, (task, depth), Vec::new(), domain.clone(), Effect::Do(load));
    }
}
