//! Expressions and scalar statements in Fortran's notation.

use itertools::Itertools;

use super::lines::{Lines, conditional, construct};
use super::names::Scope;
use crate::codegen::program::Home;
use crate::ir::{
    Access, Action, Affine, BinaryOp, Bound, Expr, ExprKind, Names, POWER, Precedence, Text, Type,
    UnaryOp, VariableId, fortran_intrinsic,
};

/// How tightly a real operation binds.
pub fn binding(expr: &Expr) -> Option<Precedence> {
    match expr.kind {
        _ if !expr.ty.is_float() => None,
        ExprKind::Binary(BinaryOp::Add | BinaryOp::Subtract, ..) => Some(Precedence::Sum),
        ExprKind::Binary(..) => Some(Precedence::Product),
        ExprKind::Unary(..) => Some(Precedence::Prefix),
        _ => None,
    }
}

fn call(name: &str, arguments: impl IntoIterator<Item = Text>) -> Text {
    Text::atom(format!("{name}({})", arguments.into_iter().format(", ")))
}

fn converted(value: Text, ty: Type) -> Text {
    let kind = Text::atom(ty.fortran_kind().to_string());
    call(if ty.is_float() { "real" } else { "int" }, [value, kind])
}

/// A constant as C spells it, with a kind in place of its suffix.
fn literal(text: &str, ty: Type) -> Text {
    let digits = text.trim_matches(['(', ')']).trim_end_matches(['f', 'F', 'l', 'L', 'u', 'U']);
    let point = if ty.is_float() && !digits.contains(['.', 'e', 'E']) { ".0" } else { "" };
    let kind = if ty == Type::I32 { String::new() } else { format!("_{}", ty.fortran_kind()) };
    let precedence = if digits.starts_with('-') { Precedence::Loose } else { Precedence::Atom };
    Text::new(format!("{digits}{point}{kind}"), precedence)
}

fn is_test(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Binary(operator, ..) => operator.compares() || operator.short_circuits(),
        kind => matches!(kind, ExprKind::Unary(UnaryOp::Not, _)),
    }
}

impl Scope<'_> {
    /// An affine value as an `integer(8)`, even if it is a constant.
    pub fn whole(&self, value: &Affine) -> Text {
        self.index(value, Type::I64)
    }

    /// The lines of an action.
    pub fn statement(&self, action: &Action) -> Lines {
        let all = |actions: &[Action]| {
            let inner = Self { is_guarded: true, ..self.clone() };
            actions.iter().flat_map(|it| inner.statement(it)).collect()
        };
        match action {
            Action::Assign { target, value } => {
                let is_logical = self.program.region.is_logical(target.variable);
                let value = if is_logical { self.truth(value) } else { self.expr(value) };
                vec![format!("{} = {value}", self.access(target))]
            }
            Action::While { test, body } => {
                construct(format!("do while ({})", self.truth(test)), all(body), "end do")
            }
            Action::If { test, then, otherwise } if otherwise.is_empty() && !then.is_empty() => {
                conditional(self.truth(test), all(then))
            }
            Action::If { test, then, otherwise } => {
                let mut lines = construct(format!("if ({}) then", self.truth(test)), all(then), "");
                lines.pop();
                [lines, construct("else", all(otherwise), "end if")].concat()
            }
        }
    }

    fn as_logical(&self, expr: &Expr) -> Option<Text> {
        let cell = expr.as_load().filter(|it| self.program.region.is_logical(it.variable))?;
        Some(Text::atom(self.access(cell)))
    }

    /// The left operand of an operation. Parentheses hold the order under -ffast-math. Around a
    /// product in a sum they would keep the two from being fused, and under a test from vectors.
    fn left_operand(&self, whole: &Expr, left: &Expr) -> Text {
        match binding(left).is_some() && binding(left) == binding(whole) && !self.is_guarded {
            true => Text::atom(format!("({})", self.expr(left))),
            false => self.expr(left),
        }
    }
}

impl Names for Scope<'_> {
    fn level(&self, level: usize) -> String {
        self.namer.name(&self.levels[level])
    }

    fn parameter(&self, number: usize) -> String {
        if let Some(switch) = self.program.region.switch(number) {
            return format!("merge(1_8, 0_8, {})", self.truth(&switch.test()));
        }
        self.mentions.borrow_mut().parameters.insert(number);
        self.namer.name(&self.program.region.parameters[number].name)
    }

    fn variable(&self, id: VariableId) -> String {
        self.bare(id)
    }

    fn number(&self, value: u64) -> Text {
        Text::atom(format!("{value}{}", if value > i32::MAX as u64 { "_8" } else { "" }))
    }

    fn settled(&self, holds: bool) -> Text {
        Text::atom(format!(".{holds}."))
    }

    fn operate(&self, left: &Text, operator: BinaryOp, right: &Text) -> Text {
        let function = |name| call(name, [left.clone(), right.clone()]);
        match operator {
            BinaryOp::Remainder => function("mod"),
            BinaryOp::ShiftLeft => function("shiftl"),
            BinaryOp::ShiftRight => function("shifta"),
            BinaryOp::BitAnd => function("iand"),
            BinaryOp::BitXor => function("ieor"),
            BinaryOp::BitOr => function("ior"),
            BinaryOp::NotEqual => left.infix(operator, "/=", right),
            BinaryOp::And => left.infix(operator, ".and.", right),
            BinaryOp::Or => left.infix(operator, ".or.", right),
            // No sign may follow an arithmetic operator.
            _ if !operator.compares() && right.to_string().starts_with('-') => {
                left.binary(operator, &Text::atom(format!("({right})")))
            }
            _ => left.binary(operator, right),
        }
    }

    fn index(&self, value: &Affine, ty: Type) -> Text {
        let most = if ty.is_float() { i64::MAX } else { i64::MAX >> (64 - 8 * ty.bytes()) };
        match value.as_constant() {
            Some(constant) if constant.abs() <= most => literal(&constant.to_string(), ty),
            None if ty == Type::I64 => self.affine(value),
            _ => converted(self.whole(value), ty),
        }
    }

    fn floor(&self, value: &Affine, divisor: i64) -> Text {
        let value = self.whole(value);
        if divisor.count_ones() == 1 {
            return call("shifta", [value, self.number(divisor.ilog2().into())]);
        }
        let value = value.operand(Precedence::Sum);
        Text::atom(format!("(({value} - modulo({value}, {divisor}_8)) / {divisor}_8)"))
    }

    fn bound(&self, bound: &Bound) -> Text {
        let part = |part: &Bound| match part {
            Bound::Affine(value) => self.whole(value),
            _ => self.bound(part),
        };
        match bound {
            Bound::Affine(value) => self.affine(value),
            Bound::Min(parts) => call("min", parts.iter().map(part)),
            Bound::Max(parts) => call("max", parts.iter().map(part)),
        }
    }

    fn access(&self, access: &Access) -> String {
        let mut subscripts = self.column_major(access, &self.lower_bounds(access.variable));
        match &self.program[access.variable].home {
            Home::Register { lanes: 2.. } => subscripts.push(self.level(self.levels.len() - 1)),
            Home::Buffer { extents, per_thread } => {
                subscripts.extend(extents.is_empty().then(|| "0".to_owned()));
                subscripts.extend(per_thread.then(|| self.namer.reserved("thread")));
            }
            _ => {}
        }
        let name = self.bare(access.variable);
        if subscripts.is_empty() { name } else { format!("{name}({})", subscripts.join(", ")) }
    }

    fn truth(&self, test: &Expr) -> Text {
        match &test.kind {
            _ if let Some(logical) = self.as_logical(test) => logical,
            ExprKind::Index(value) if let Some(value) = value.as_constant() => {
                self.settled(value != 0)
            }
            ExprKind::Cast(operand) if is_test(operand) || self.as_logical(operand).is_some() => {
                self.truth(operand)
            }
            ExprKind::Unary(UnaryOp::Not, operand) => {
                let operand = self.truth(operand).operand(Precedence::Atom);
                Text::new(format!(".not. {operand}"), Precedence::Comparison)
            }
            ExprKind::Binary(operator, left, right) if operator.short_circuits() => {
                self.operate(&self.truth(left), *operator, &self.truth(right))
            }
            ExprKind::Binary(operator, left, right) if operator.compares() => {
                self.operate(&self.expr(left), *operator, &self.expr(right))
            }
            _ => self.operate(&self.expr(test), BinaryOp::NotEqual, &self.number(0)),
        }
    }

    fn expr(&self, expr: &Expr) -> Text {
        let all = |operands: &[Expr]| operands.iter().map(|it| self.expr(it)).collect_vec();
        match &expr.kind {
            _ if let Some((_, name)) = self.held.iter().find(|it| it.0 == *expr) => {
                Text::atom(name)
            }
            _ if is_test(expr) || self.as_logical(expr).is_some() => {
                call("merge", [literal("1", expr.ty), literal("0", expr.ty), self.truth(expr)])
            }
            ExprKind::Literal(text) => literal(text, expr.ty),
            ExprKind::Index(value) => self.index(value, expr.ty),
            ExprKind::Load(access) => Text::atom(self.access(access)),
            ExprKind::Cast(operand) if operand.ty.fortran_name() == expr.ty.fortran_name() => {
                self.expr(operand)
            }
            ExprKind::Cast(operand) => converted(self.expr(operand), expr.ty),
            ExprKind::Unary(UnaryOp::Complement, operand) => call("not", [self.expr(operand)]),
            ExprKind::Unary(_, operand) => {
                Text::new(self.expr(operand).prefixed("-").to_string(), Precedence::Loose)
            }
            ExprKind::Binary(operator, left, right) => {
                self.operate(&self.left_operand(expr, left), *operator, &self.expr(right))
            }
            ExprKind::Select(test, then, otherwise) => match expr.as_extreme() {
                Some((is_least, a, b)) if !expr.ty.is_float() => {
                    call(if is_least { "min" } else { "max" }, [self.expr(a), self.expr(b)])
                }
                _ => call("merge", [self.expr(then), self.expr(otherwise), self.truth(test)]),
            },
            ExprKind::Call(name, operands) if name == POWER => {
                let operands = all(operands).into_iter().map(|it| it.operand(Precedence::Atom));
                Text::new(operands.format("**").to_string(), Precedence::Prefix)
            }
            ExprKind::Call(name, operands) => {
                call(fortran_intrinsic(name).unwrap_or(name), all(operands))
            }
        }
    }
}
