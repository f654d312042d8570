//! A reduction along a vector loop, whose terms may come in any order, keeps a partial result in
//! each lane. The lanes meet after the loop.

use super::Result;
use super::program::{Effect, Home, Program, Side};
use super::reductions::wrapped;
use crate::analysis::Dependences;
use crate::ir::{Access, Action, Affine, BinaryOp, Condition, Expr, ExprKind, Loop, Type, UnaryOp};

pub fn spread(program: &mut Program, dependences: &Dependences) -> Result<()> {
    for task in 0..program.tasks.len() {
        if let Some((level, cell, operator)) = along_vectors(program, dependences, task) {
            install(program, (task, level), &cell, operator)?;
        }
    }
    Ok(())
}

/// The vector loop's level, the cell and the operator, if the task is such a reduction and nothing
/// else in the loop touches its variable.
fn along_vectors(
    program: &Program,
    dependences: &Dependences,
    task: usize,
) -> Option<(usize, Access, BinaryOp)> {
    let leaf = program.leaf(task);
    let level =
        leaf.loops.iter().position(|each| each.lanes > 1).filter(|_| task < program.originals)?;
    let operator = dependences.reduction(leaf.statement)?.operator;
    let Effect::Do(Action::Assign { target, value }) = &program.tasks[task].effect else {
        return None;
    };
    let leaves = &program.schedule.leaves[program.branch(task, level)];
    let is_alone = leaves.iter().all(|other| {
        let mut references = program
            .references(other.number)
            .into_iter()
            .filter(|each| each.access.variable == target.variable);
        let is_serial = other.loops[level..].iter().all(|each| each.threads.is_none());
        let is_inside = program.tasks[other.number]
            .declares
            .iter()
            .any(|&(depth, register)| depth > level && register == target.variable);
        is_serial
            && !is_inside
            && references.all(|each| other.number == task && each.access == target)
    });
    let stays = target.cell()?.iter().all(|position| position.depth() <= level);
    (is_alone && stays && value.ty.has_vectors()).then(|| (level, target.clone(), operator))
}

fn install(
    program: &mut Program,
    (task, level): (usize, usize),
    cell: &Access,
    operator: BinaryOp,
) -> Result<()> {
    // A thread's total may be declared unsigned, while the statement has the user's type.
    let (leaf, ty) = (program.leaf(task).clone(), program.region[program[cell.variable].origin].ty);
    let (lanes, jam) = (leaf.loops[level].lanes, leaf.loops[level].jam);
    let partial = Access::new(
        program.add_symbol(cell.variable, "part", ty, Home::Partial { lanes, jam }),
        [],
    );
    program.tasks[task].declares.push((level, partial.variable));
    program.rewrite(task, |action| {
        action.map_accesses(&|access| if access == *cell { partial.clone() } else { access })
    });

    let (total, part) = (Expr::load(cell.clone(), ty), Expr::load(partial.clone(), ty));
    let start =
        Action::Assign { target: partial, value: neutral(operator, ty).unwrap_or(total.clone()) };
    let finish = Action::Assign { target: cell.clone(), value: combined(operator, total, part) };
    let one_group = Condition::within(0, &Affine::level(level), (lanes * jam) as i64 - 1)
        & leaf.domain.project(level)?;
    for (side, action) in [(Side::Before, start), (Side::After, wrapped(&finish).unwrap_or(finish))]
    {
        let each_lane = vec![Loop { lanes, jam, ..Loop::named("lane") }];
        program.add_leaf(side, (task, level), each_lane, one_group.clone(), Effect::Do(action));
    }
    Ok(())
}

/// The value that changes no total. Where none is given, a total may be folded in again unchanged.
pub fn neutral(operator: BinaryOp, ty: Type) -> Option<Expr> {
    let kind = match operator {
        BinaryOp::Add if ty.is_float() => {
            ExprKind::Unary(UnaryOp::Negate, Expr { kind: ExprKind::Index(0.into()), ty }.into())
        }
        BinaryOp::Add | BinaryOp::BitXor => ExprKind::Index(0.into()),
        BinaryOp::Multiply => ExprKind::Index(1.into()),
        _ => return None,
    };
    Some(Expr { kind, ty })
}

fn combined(operator: BinaryOp, total: Expr, part: Expr) -> Expr {
    let (ty, total, part) = (total.ty, Box::new(total), Box::new(part));
    if !operator.compares() {
        return Expr { kind: ExprKind::Binary(operator, total, part), ty };
    }
    let test =
        Expr { kind: ExprKind::Binary(operator, part.clone(), total.clone()), ty: Type::I32 };
    Expr { kind: ExprKind::Select(Box::new(test), part, total), ty }
}
