//! Turns conditional updates into reductions: `if (e < x) x = e;` into `x = e < x ? e : x`, and
//! `if (c) n++;` into `n += c ? 1 : 0`. That stores in every iteration, so it is done only to scalars,
//! and to cells that the region is sure to write anyway.

use crate::ir::{Action, BinaryOp, Expr, ExprKind, Region, surely_written};

pub fn as_reductions(region: &mut Region) {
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

fn as_plain(action: &Action) -> Option<Action> {
    let choice = action.as_choice()?;
    let (target, value) = choice.as_assignment()?;
    let counted = as_count(value).filter(|_| target.subscripts.is_empty());
    let value = counted.or_else(|| value.as_extreme().map(|_| value.clone()))?;
    Some(Action::Assign { target: target.clone(), value })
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
