//! Computes a value that a loop does not change once, just before the loop.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::Result;
use super::program::{Effect, Home, Program, Side};
use crate::ir::{Access, Action, Expr, ExprKind, VariableId};

pub fn invariants(program: &mut Program) -> Result<()> {
    for task in 0..program.originals {
        let leaf = program.leaf(task).clone();
        let Some(outermost) = leaf.loops.iter().position(|each| each.hoists) else { continue };
        for level in outermost..leaf.depth() {
            for value in movable(program, task, level) {
                let like = program.references(task)[0].access.variable;
                let home = Home::Register { lanes: 1 };
                let register = Access::new(program.add_symbol(like, "fixed", value.ty, home), []);
                let held = Expr::load(register.clone(), value.ty);
                program.tasks[task].declares.push((level, register.variable));
                program
                    .rewrite(task, |it| it.rewrite(&|part| (*part == value).then(|| held.clone())));
                let compute = Effect::Do(Action::Assign { target: register, value });
                let runs = leaf.domain.project(level)?;
                program.add_leaf(Side::Before, (task, level), Vec::new(), runs, compute);
            }
        }
    }
    Ok(())
}

/// The largest parts of a task that it is sure to compute, and that its loop at `level` leaves alone.
fn movable(program: &Program, task: usize, level: usize) -> Vec<Expr> {
    let leaves = program.schedule.leaves[program.branch(task, level)].iter();
    let writes = leaves.flat_map(|leaf| program.references(leaf.number)).filter(|it| it.writes);
    let written: BTreeSet<VariableId> = writes.map(|each| each.access.variable).collect();
    let is_invariant = |value: &Expr| {
        let mut loads = value.parts().into_iter().filter_map(Expr::as_load);
        !(level..program.leaf(task).depth()).any(|inner| value.uses(inner))
            && loads.all(|cell| !written.contains(&cell.variable))
    };
    let takes_work = |part: &Expr| match &part.kind {
        ExprKind::Load(cell) => !cell.subscripts.is_empty(),
        kind => matches!(kind, ExprKind::Binary(..) | ExprKind::Call(..)),
    };
    let mut open = match &program.tasks[task].effect {
        Effect::Do(action @ Action::Assign { .. }) => action.expressions(),
        Effect::Do(Action::If { test, .. } | Action::While { test, .. }) => vec![test],
        Effect::Prefetch(_) => Vec::new(),
    };
    let mut found = Vec::new();
    while let Some(part) = open.pop() {
        if !is_invariant(part) {
            open.extend(part.operands().into_iter().take(part.certain_operands()));
        } else if part.parts().into_iter().any(takes_work) {
            found.push(part.clone());
        }
    }
    // The largest go first, since replacing a smaller one would change them.
    found.into_iter().unique().sorted_by_key(|it| std::cmp::Reverse(it.parts().len())).collect()
}
