//! Tests as affine conditions, where they are such.

use itertools::Itertools;

use super::Lowering;
use super::number::Number;
use crate::frontend::shared::syntax::{Expression, Form};
use crate::ir::{BinaryOp, Condition, UnaryOp};

impl Lowering<'_> {
    /// Where the expression is not zero.
    pub(super) fn condition(&mut self, node: &Expression) -> Option<Condition> {
        let operands = &node.operands;
        match node.form {
            Form::Unary(UnaryOp::Not) => Some(!self.condition(&operands[0])?),
            Form::Binary(BinaryOp::And) => {
                let first = self.condition(&operands[0])?;
                Some(self.under(&first, |it| it.condition(&operands[1]))? & first)
            }
            Form::Binary(BinaryOp::Or) => {
                let first = self.condition(&operands[0])?;
                Some(self.under(&!first.clone(), |it| it.condition(&operands[1]))? | first)
            }
            Form::Binary(operator) if operator.compares() => {
                let ty = operands[0].ty.integer()?.common(operands[1].ty.integer()?);
                let (left, right) =
                    (self.number_as(&operands[0], ty)?, self.number_as(&operands[1], ty)?);
                let (left, right) = (self.exact(left)?, self.exact(right)?);
                self.compare(operator, &left, &right)
            }
            _ => {
                let number = self.number(node).and_then(|number| self.exact(number))?;
                self.compare(BinaryOp::NotEqual, &number, &Number::new(0, number.ty))
            }
        }
    }

    /// Something affine that holds wherever the expression comes out as `truth`.
    pub(super) fn implied(&mut self, node: &Expression, truth: bool) -> Condition {
        let both = if truth { BinaryOp::And } else { BinaryOp::Or };
        match node.form {
            Form::Unary(UnaryOp::Not) => self.implied(&node.operands[0], !truth),
            Form::Binary(operator) if operator == both => {
                let first = self.implied(&node.operands[0], truth);
                self.under(&first, |it| it.implied(&node.operands[1], truth)) & first
            }
            _ => match self.commit(|it| it.condition(node)) {
                Some(holds) if truth => holds,
                Some(holds) => !holds,
                None => Condition::TRUE,
            },
        }
    }

    /// Where the comparison holds of the values as they stand, unwrapped.
    pub(super) fn compare(
        &mut self,
        operator: BinaryOp,
        left: &Number,
        right: &Number,
    ) -> Option<Condition> {
        let (mut atoms, mut by_case) = (Vec::new(), Vec::new());
        for ((p, a), (q, b)) in left.cases.iter().cartesian_product(&right.cases) {
            let gap = self.affine(&(a - b))?;
            let atom = match operator {
                BinaryOp::Less => Condition::less(gap, 0),
                BinaryOp::LessEqual => Condition::at_most(gap, 0),
                BinaryOp::Greater => Condition::less(0, gap),
                BinaryOp::GreaterEqual => Condition::at_most(0, gap),
                BinaryOp::Equal => Condition::equal(gap, 0),
                _ => !Condition::equal(gap, 0),
            };
            by_case.push(atom.clone() & p & q);
            atoms.push(atom);
        }
        if atoms.len() == 1 {
            return atoms.pop();
        }
        // Against a least or a greatest value, the cases do not matter.
        let (exact, iterations) = (Condition::any(by_case), self.reach.iterations.clone());
        for plain in [Condition::all(atoms.clone()), Condition::any(atoms)] {
            let mut follows =
                |from: &Condition, to| self.ask(|it| it.proves(&(from.clone() & &iterations), to));
            if follows(&exact, &plain)? && follows(&plain, &exact)? {
                return Some(plain);
            }
        }
        self.ask(|_| exact.simplified())
    }
}
