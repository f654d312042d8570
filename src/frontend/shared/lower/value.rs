//! Expressions, with every conversion spelled out.

use super::{Lowering, Result};
use crate::frontend::shared::syntax::{Expression, Form};
use crate::frontend::shared::types::{CType, converted, spell_integer};
use crate::frontend::shared::{library, obstacle};
use crate::ir::{BinaryOp, Expr, ExprKind, Parameter, Type, UnaryOp};

/// An integer constant.
pub(super) fn constant(value: i128, ty: Type) -> Expr {
    let kind = match i64::try_from(value) {
        Ok(small) if value.abs() <= Parameter::LIMIT.into() => ExprKind::Index(small.into()),
        _ => ExprKind::Literal(spell_integer(value, ty)),
    };
    Expr { kind, ty }
}

/// The value, converted to `ty`.
pub(super) fn convert(value: Expr, ty: Type) -> Expr {
    match &value.kind {
        ExprKind::Index(small)
            if let Some(small) = small.as_constant()
                && !ty.is_float() =>
        {
            constant(converted(small.into(), ty), ty)
        }
        _ if value.ty == ty => value,
        _ => value.cast(ty),
    }
}

impl Lowering<'_> {
    /// The type of an expression that must be a number.
    pub(super) fn type_of(&self, node: &Expression) -> Result<Type> {
        let unit = self.context.file.unit;
        let is_unsupported = |node: &&Expression| matches!(node.ty, CType::Unsupported(_));
        let culprit = match node.ty {
            CType::Arithmetic(ty, _) => return Ok(ty),
            _ => node.parts().into_iter().rfind(is_unsupported).unwrap_or(node),
        };
        let name = culprit.path().map_or("this".into(), |path| format!("`{path}`"));
        match (&culprit.form, &culprit.ty) {
            (Form::Refused(why), _) => Err(why.at(unit, &culprit.tokens)),
            (_, CType::Unsupported(what)) => self.refuse(
                &culprit.tokens,
                format!("a region cannot use {name}, which is {what}"),
                "work on a copy in a plain integer or floating-point variable or array",
            ),
            (_, CType::Record(_)) => {
                let message = "a region cannot use a structure as a whole";
                self.refuse(&culprit.tokens, message, "read and assign its members one by one")
            }
            _ => Err(obstacle::POINTER.at(unit, &culprit.tokens)),
        }
    }

    pub(super) fn value(&mut self, node: &Expression) -> Result<Expr> {
        let ty = self.type_of(node)?;
        let has_size = || node.parts().iter().any(|part| matches!(part.form, Form::Size(_)));
        if let Some(value) = node.constant.filter(|_| !has_size()) {
            return Ok(constant(value, ty));
        }
        let operands = &node.operands;
        let kind = match &node.form {
            Form::Float(text) => ExprKind::Literal(text.clone()),
            Form::Name(symbol)
                if let Some(open) = self.loops.iter().rfind(|it| it.symbol == symbol.id) =>
            {
                ExprKind::Index(open.value.clone())
            }
            Form::Size(_) | Form::Name(_)
                if self.is_constant(node)
                    && let Some(size) = self.size(node) =>
            {
                ExprKind::Index(size)
            }
            Form::Cast | Form::Group => return Ok(convert(self.value(&operands[0])?, ty)),
            Form::Unary(UnaryOp::Not) => {
                ExprKind::Unary(UnaryOp::Not, self.value(&operands[0])?.into())
            }
            Form::Unary(operator) => {
                ExprKind::Unary(*operator, convert(self.value(&operands[0])?, ty).into())
            }
            Form::Binary(operator) => {
                return self.operation(*operator, &operands[0], &operands[1], ty);
            }
            Form::Select => {
                let test = self.value(&operands[0])?;
                let then = convert(self.chosen(&operands[0], true, &operands[1])?, ty);
                let otherwise = convert(self.chosen(&operands[0], false, &operands[2])?, ty);
                ExprKind::Select(test.into(), then.into(), otherwise.into())
            }
            Form::Call(name) if let Some(signature) = library::signature(name) => {
                let arguments = operands.iter().zip(signature.parameters).map(|(argument, ty)| {
                    let value = self.value(argument)?;
                    let ty = ty.unwrap_or(value.ty);
                    Ok(convert(value, ty))
                });
                ExprKind::Call(signature.name, arguments.collect::<Result<_>>()?)
            }
            Form::Call(name) => {
                let arguments = operands.iter().map(|argument| self.value(argument));
                ExprKind::Call(name.clone(), arguments.collect::<Result<_>>()?)
            }
            _ => ExprKind::Load(self.cell(node, false)?),
        };
        Ok(Expr { kind, ty })
    }

    fn operation(
        &mut self,
        operator: BinaryOp,
        left: &Expression,
        right: &Expression,
        ty: Type,
    ) -> Result<Expr> {
        let first = self.value(left)?;
        if operator.short_circuits() {
            let second = self.chosen(left, operator == BinaryOp::And, right)?;
            return Ok(Expr::binary(operator, first, second, ty));
        }
        let second = self.value(right)?;
        let types = match operator {
            BinaryOp::ShiftLeft | BinaryOp::ShiftRight => [ty, second.ty.promoted()],
            _ => [first.ty.common(second.ty); 2],
        };
        Ok(Expr::binary(operator, convert(first, types[0]), convert(second, types[1]), ty))
    }

    /// A value that is evaluated only where `test` comes out as `truth`.
    fn chosen(&mut self, test: &Expression, truth: bool, node: &Expression) -> Result<Expr> {
        let reads_memory = |part: &&Expression| matches!(part.form, Form::Index | Form::Member(_));
        if !node.parts().iter().any(reads_memory) {
            return self.value(node);
        }
        let implied = self.implied(test, truth);
        let mut reach = self.reach.under(&implied);
        reach.conditional = true;
        self.within(reach, |it| it.value(node))
    }
}
