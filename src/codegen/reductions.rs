//! A reordered sum of signed integers may overflow on its way to a total that does not. Unsigned
//! arithmetic reaches the same total, and is defined all the way.

use std::collections::BTreeSet;

use super::program::Program;
use crate::ir::{Action, BinaryOp, Expr, ExprKind, VariableId};

pub fn wrap_around(program: &mut Program, reordered: &BTreeSet<VariableId>) {
    for task in 0..program.tasks.len() {
        if program.tasks[task].is_atomic {
            continue;
        }
        let is_reordered = |action: &&Action| {
            action.as_assignment().is_some_and(|(target, _)| reordered.contains(&target.variable))
        };
        program.rewrite(task, |action| {
            Some(action).filter(is_reordered).and_then(wrapped).unwrap_or_else(|| action.clone())
        });
    }
}

/// A signed sum or product in unsigned arithmetic.
pub fn wrapped(action: &Action) -> Option<Action> {
    let (target, value) = action.as_assignment().filter(|(_, value)| value.ty.is_signed())?;
    let ExprKind::Binary(
        operator @ (BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply),
        left,
        right,
    ) = &value.kind
    else {
        return None;
    };
    let ty = value.ty.unsigned();
    let total = Expr {
        kind: ExprKind::Binary(*operator, Box::new(left.cast(ty)), Box::new(right.cast(ty))),
        ty,
    };
    Some(Action::Assign { target: target.clone(), value: total.cast(value.ty) })
}
