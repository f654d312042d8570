//! Prints choices for all the lanes of a vector. An arm that could fault runs under a mask.

use super::loops::Printer;
use super::masks;
use super::vector::{Writer, is_positive_constant};
use crate::ir::{Action, BinaryOp, Expr, ExprKind, Precedence, Text, Type, UnaryOp};

impl Writer<'_> {
    /// Each branch under the mask of the lanes that take it.
    pub(super) fn branches(
        &self,
        printer: &mut Printer,
        test: &Expr,
        branches: [&[Action]; 2],
    ) -> Option<()> {
        let like = match self.lanes.count {
            ..=8 => test.operands().first().map_or(test.ty, |operand| operand.ty),
            _ => Type::I32,
        };
        let truth = self.truth(test, like)?.to_string();
        let arms = [true, false].into_iter().zip(branches).filter(|(_, arm)| !arm.is_empty());
        let arms: Vec<_> =
            arms.map(|(holds, arm)| (self.narrowed(&truth, like, holds), arm)).collect();
        printer.block("", |printer| {
            arms.iter().for_each(|((_, declaration), _)| printer.line(declaration));
            for ((mask, _), actions) in &arms {
                let is_always_run = actions.iter().all(|each| self.is_cheaper_than_a_branch(each));
                printer.block(
                    if is_always_run { String::new() } else { format!("if ({mask})") },
                    |printer| {
                        actions
                            .iter()
                            .for_each(|each| self.under(mask).action(printer, each, false))
                    },
                );
            }
        });
        Some(())
    }

    /// Whether it sets a register by quick arithmetic that is safe in any lane.
    fn is_cheaper_than_a_branch(&self, action: &Action) -> bool {
        let is_slow = |part: &&Expr| {
            matches!(
                part.kind,
                ExprKind::Call(..) | ExprKind::Binary(BinaryOp::Divide | BinaryOp::Remainder, ..)
            )
        };
        action.as_assignment().is_some_and(|(target, value)| {
            self.scope.program.is_vector(target)
                && self.is_harmless(value)
                && !value.parts().iter().any(is_slow)
        })
    }

    /// The name and the declaration of the mask of the running lanes where `truth` is as `holds` says.
    fn narrowed(&self, truth: &str, like: Type, holds: bool) -> (String, String) {
        let (branch, not) = if holds { ("then", "") } else { ("else", "~") };
        let (name, running) = match self.mask {
            Some(outer) => (format!("{outer}_{branch}"), outer.to_owned()),
            None => (self.scope.helpers.reserved(branch), masks::all(self.lanes)),
        };
        let bits = self.scope.helpers.bits(like, self.lanes.count);
        let declaration = format!("const unsigned long {name} = {running} & {not}{bits}({truth});");
        (name, declaration)
    }

    fn under<'m>(&'m self, mask: &'m str) -> Writer<'m> {
        Writer { mask: Some(mask), certain: Vec::new(), ..*self }
    }

    /// What `write` gives for `arm`, which is wanted only where `truth` is as `holds` says.
    fn arm(
        &self,
        arm: &Expr,
        (truth, like, holds): (&Text, Type, bool),
        write: impl Fn(&Writer) -> Option<(Text, Type)>,
    ) -> Option<Text> {
        if self.is_harmless(arm) {
            return Some(write(self)?.0);
        }
        let (mask, declaration) = self.narrowed(&truth.to_string(), like, holds);
        let (value, ty) = write(&self.under(&mask))?;
        let (value, ty) = (value.operand(Precedence::Conjunction), self.ty(ty));
        Some(Text::atom(format!(
            "__extension__({{ {declaration} {mask} ? {value} : ({ty}){{0}}; }})"
        )))
    }

    /// `test ? then : otherwise`
    pub(super) fn select(&self, test: &Expr, [then, otherwise]: [&Expr; 2]) -> Option<Text> {
        let (ty, truth) = (then.ty, self.truth(test, then.ty)?);
        let arm = |arm: &Expr, holds| {
            self.arm(arm, (&truth, ty, holds), |writer| Some((writer.vector(arm), ty)))
        };
        let select = self.scope.helpers.select(ty, self.lanes.count);
        Some(Text::atom(format!(
            "{select}({truth}, {}, {})",
            arm(then, true)?,
            arm(otherwise, false)?
        )))
    }

    /// A select that is one instruction. With floats, that gives the second value on a tie or a NaN.
    pub(super) fn extreme(&self, select: &Expr) -> Option<Text> {
        let (is_least, ..) = select.as_extreme()?;
        let ExprKind::Select(test, then, otherwise) = &select.kind else { return None };
        let is_strict =
            matches!(test.kind, ExprKind::Binary(BinaryOp::Less | BinaryOp::Greater, ..));
        (is_strict || !select.ty.is_float()).then_some(())?;
        let helper = self.scope.helpers.extreme(is_least, select.ty, self.lanes.count)?;
        Some(self.call(&helper, [&**then, otherwise]))
    }

    /// Whether evaluating it where the original would not can neither fault nor trap.
    fn is_harmless(&self, expr: &Expr) -> bool {
        let is_safe = match &expr.kind {
            _ if self.certain.contains(&expr) => return true,
            ExprKind::Load(access) => access.subscripts.is_empty(),
            ExprKind::Binary(BinaryOp::Divide | BinaryOp::Remainder, _, divisor) => {
                expr.ty.is_float() || is_positive_constant(divisor)
            }
            ExprKind::Binary(BinaryOp::ShiftLeft | BinaryOp::ShiftRight, ..) => false,
            ExprKind::Binary(BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply, ..)
            | ExprKind::Unary(UnaryOp::Negate, _) => !expr.ty.is_signed() || self.varies(expr),
            ExprKind::Cast(operand) => {
                expr.ty.has_vectors()
                    && operand.ty.has_vectors()
                    && (expr.ty.is_float() || !operand.ty.is_float())
            }
            ExprKind::Call(name, _) => {
                ["fabs", "sqrt", "fmin", "fmax"].iter().any(|each| name.starts_with(each))
            }
            _ => true,
        };
        is_safe && expr.operands().into_iter().all(|operand| self.is_harmless(operand))
    }

    /// All ones in the lanes where `test` is not zero, as integers as wide as `like`.
    pub(super) fn truth(&self, test: &Expr, like: Type) -> Option<Text> {
        let compared = |left: &Expr, operator, right: Text| {
            let own = left.ty.same_size_signed();
            let bits = left
                .ty
                .has_vectors()
                .then(|| self.vector(left).binary(operator, &right).cast(&self.ty(own)))?;
            Some(self.converted(bits, own, like.same_size_signed()))
        };
        match &test.kind {
            ExprKind::Unary(UnaryOp::Not, operand) => {
                Some(self.truth(operand, like)?.prefixed("~"))
            }
            ExprKind::Binary(operator, left, right)
                if operator.compares() && right.ty.has_vectors() =>
            {
                compared(left, *operator, self.operand(right))
            }
            ExprKind::Binary(operator, left, right) if operator.short_circuits() => {
                let bitwise =
                    if *operator == BinaryOp::And { BinaryOp::BitAnd } else { BinaryOp::BitOr };
                let first = self.truth(left, like)?;
                let second =
                    self.arm(right, (&first, like, *operator == BinaryOp::And), |writer| {
                        Some((writer.truth(right, like)?, like.same_size_signed()))
                    })?;
                Some(first.binary(bitwise, &second))
            }
            ExprKind::Binary(operator, ..) if operator.compares() => None,
            _ => compared(test, BinaryOp::NotEqual, Text::atom("0")),
        }
    }
}
