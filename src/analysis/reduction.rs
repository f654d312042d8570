//! Statements that fold values into a cell with an operator that lets them come in any order.

use crate::ir::{Access, Action, BinaryOp, Expr, ExprKind};

/// An assignment of the form `x = x + e`, with `*`, `&`, `|`, `^`, minimum or maximum, or
/// `x = x - e`, where `e` does not mention `x`.
#[derive(Debug, Clone, Copy)]
pub struct Reduction<'a> {
    /// `x`
    pub target: &'a Access,
    /// `e`
    pub operand: &'a Expr,
    /// Reductions into one cell mix freely if this is the same: `+` also for `-`, `<` for a minimum
    /// and `>` for a maximum.
    pub operator: BinaryOp,
}

impl<'a> Reduction<'a> {
    /// The reduction that `action` is, if it is one.
    pub fn of(action: &'a Action) -> Option<Self> {
        use BinaryOp::*;
        let (target, value) = action.as_assignment()?;
        let (operator, left, right) = match &value.kind {
            ExprKind::Binary(
                operator @ (Add | Subtract | Multiply | BitAnd | BitOr | BitXor),
                left,
                right,
            ) => (*operator, &**left, &**right),
            _ => value.as_extreme().map(|(is_least, left, right)| {
                (if is_least { Less } else { Greater }, left, right)
            })?,
        };
        let is_target = |part: &Expr| part.as_load() == Some(target);
        let operand = if is_target(left) {
            right
        } else {
            (is_target(right) && operator != Subtract).then_some(left)?
        };
        let is_apart = !operand.parts().into_iter().any(is_target);
        is_apart.then_some(Self {
            target,
            operand,
            operator: if operator == Subtract { Add } else { operator },
        })
    }

    /// Whether every order gives the same bits.
    pub fn is_exact(&self) -> bool {
        !self.operand.ty.is_float()
    }
}
