//! Turns conditional updates into plain ones, which can stay in registers and may be reductions.
//! That stores in every iteration, so it is done only to scalars, and to cells that the region is
//! sure to write anyway.

use crate::ir::{Action, BinaryOp, Expr, ExprKind, Region, surely_written};

pub fn make_unconditional(region: &mut Region) {
    for number in 0..region.statements.len() {
        let Some(plain) = as_plain(&region.statements[number].action) else { continue };
        let (target, _) = plain.as_assignment().expect("a plain update is an assignment");
        let is_written = || {
            let depth = region.schedule.leaves[number].depth();
            region.domain(number).implies(&surely_written(region, target, depth)?)
        };
        if target.subscripts.is_empty() || is_written().unwrap_or(false) {
            region.statements[number].action = plain;
        }
    }
}

/// `x = c ? a : x` for `if (c) x = a;`, where `c` or `a` reads `x`. Any other choice of a scalar
/// stays a branch, until it is vectorised.
fn as_plain(action: &Action) -> Option<Action> {
    let choice = action.as_choice()?;
    let (target, value) = choice.as_assignment()?;
    let is_update = action.references().iter().any(|each| !each.writes && each.access == target);
    let gains = value.as_extreme().is_some() || (is_update && !target.subscripts.is_empty());
    let counted = as_count(value).map(|value| Action::Assign { target: target.clone(), value });
    counted.or(gains.then_some(choice))
}

/// `x + (c ? e : 0)` for the integer `c ? x + e : x`.
fn as_count(choice: &Expr) -> Option<Expr> {
    use BinaryOp::{Add, BitOr, BitXor, Subtract};
    let ExprKind::Select(test, updated, kept) = &choice.kind else { return None };
    let ExprKind::Binary(operator @ (Add | Subtract | BitOr | BitXor), old, term) = &updated.kind
    else {
        return None;
    };
    let (ty, zero) = (choice.ty, Expr { kind: ExprKind::Index(0.into()), ty: choice.ty });
    let term = Expr { kind: ExprKind::Select(test.clone(), term.clone(), zero.into()), ty };
    (old == kept && !ty.is_float()).then(|| Expr::binary(*operator, (**old).clone(), term, ty))
}
