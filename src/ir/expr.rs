//! Typed expressions with no side effects.

use serde::{Deserialize, Serialize};

use super::{Access, Affine, BinaryOp, Type, UnaryOp};

/// A value. Every conversion is an explicit [`ExprKind::Cast`], integer promotions included.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Expr {
    /// How it is computed.
    pub kind: ExprKind,
    /// Its type.
    pub ty: Type,
}

/// How a value is computed.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ExprKind {
    /// A floating-point constant, or an integer one too large for [`ExprKind::Index`], as C spells
    /// it: one token, or text in parentheses.
    Literal(String),
    /// An integer made of counters, parameters and constants, converted to the expression's type.
    Index(Affine),
    /// The value in memory.
    Load(Access),
    /// The operand converted to the expression's type.
    Cast(Box<Expr>),
    /// `!` takes any type and gives [`Type::I32`]. The others keep their operand's type.
    Unary(UnaryOp, Box<Expr>),
    /// The operands have one type, except for shifts, `&&` and `||`. Comparisons, `&&` and `||`
    /// give [`Type::I32`].
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// A test of any type, then the value where it is not zero, then the other. Only the chosen
    /// value is evaluated.
    Select(Box<Expr>, Box<Expr>, Box<Expr>),
    /// A pure function of the C library, by its name there: `sqrtf`, `abs`. Or [`super::POWER`].
    Call(String, Vec<Expr>),
}

impl Expr {
    /// The value in a cell whose type is `ty`.
    pub fn load(access: Access, ty: Type) -> Self {
        Self { kind: ExprKind::Load(access), ty }
    }

    /// The value converted to `ty`.
    pub fn cast(&self, ty: Type) -> Self {
        if ty == self.ty {
            self.clone()
        } else {
            Self { kind: ExprKind::Cast(Box::new(self.clone())), ty }
        }
    }

    /// `left operator right`, of type `ty`.
    pub fn binary(operator: BinaryOp, left: Self, right: Self, ty: Type) -> Self {
        Self { kind: ExprKind::Binary(operator, left.into(), right.into()), ty }
    }

    /// The cell, if this is a load.
    pub fn as_load(&self) -> Option<&Access> {
        match &self.kind {
            ExprKind::Load(access) => Some(access),
            _ => None,
        }
    }

    /// If this picks the lesser or the greater of two values: whether the lesser, and the values.
    pub fn as_extreme(&self) -> Option<(bool, &Self, &Self)> {
        use BinaryOp::*;
        let ExprKind::Select(test, then, otherwise) = &self.kind else { return None };
        let ExprKind::Binary(operator @ (Less | LessEqual | Greater | GreaterEqual), left, right) =
            &test.kind
        else {
            return None;
        };
        let picks = (left, right) == (then, otherwise) || (left, right) == (otherwise, then);
        picks.then_some((matches!(operator, Less | LessEqual) == (left == then), left, right))
    }

    /// The expressions directly inside, computed subscripts included.
    pub fn operands(&self) -> Vec<&Self> {
        match &self.kind {
            ExprKind::Literal(_) | ExprKind::Index(_) => Vec::new(),
            ExprKind::Load(access) => access.computed().collect(),
            ExprKind::Cast(operand) | ExprKind::Unary(_, operand) => vec![operand],
            ExprKind::Binary(_, left, right) => vec![left, right],
            ExprKind::Select(test, then, otherwise) => vec![test, then, otherwise],
            ExprKind::Call(_, arguments) => arguments.iter().collect(),
        }
    }

    /// How many of the [`Expr::operands`], from the first, are evaluated whenever this is.
    pub fn certain_operands(&self) -> usize {
        match &self.kind {
            ExprKind::Select(..) => 1,
            ExprKind::Binary(operator, ..) if operator.short_circuits() => 1,
            _ => usize::MAX,
        }
    }

    /// This expression and all inside it, outermost first.
    pub fn parts(&self) -> Vec<&Self> {
        let mut parts = vec![self];
        let mut next = 0;
        while let Some(part) = parts.get(next) {
            parts.extend(part.operands());
            next += 1;
        }
        parts
    }

    /// Whether `level` occurs.
    pub fn uses(&self, level: usize) -> bool {
        match &self.kind {
            ExprKind::Index(value) => value.uses(level),
            ExprKind::Load(access) => access.uses(level),
            _ => self.operands().iter().any(|operand| operand.uses(level)),
        }
    }

    /// How much the value grows with each step of `level`, if it is a signed sum of affine values and
    /// of others that stay put, as in `j - weight[i]`.
    pub fn slope(&self, level: usize) -> Option<i64> {
        match &self.kind {
            _ if !self.uses(level) => Some(0),
            _ if !self.ty.is_signed() || self.ty.bytes() < 4 => None,
            ExprKind::Index(value) => value.slope(level),
            ExprKind::Cast(operand) if operand.ty.bytes() <= self.ty.bytes() => {
                operand.slope(level)
            }
            ExprKind::Binary(BinaryOp::Add, left, right) => {
                Some(left.slope(level)? + right.slope(level)?)
            }
            ExprKind::Binary(BinaryOp::Subtract, left, right) => {
                Some(left.slope(level)? - right.slope(level)?)
            }
            _ => None,
        }
    }

    /// Replaces the outermost parts for which `rule` has a replacement.
    pub fn rewrite(&self, rule: &impl Fn(&Self) -> Option<Self>) -> Self {
        if let Some(replacement) = rule(self) {
            return replacement;
        }
        let inner = |operand: &Self| Box::new(operand.rewrite(rule));
        let kind = match &self.kind {
            ExprKind::Literal(_) | ExprKind::Index(_) => self.kind.clone(),
            ExprKind::Load(access) => ExprKind::Load(access.rewrite(rule)),
            ExprKind::Cast(operand) => ExprKind::Cast(inner(operand)),
            ExprKind::Unary(operator, operand) => ExprKind::Unary(*operator, inner(operand)),
            ExprKind::Binary(operator, left, right) => {
                ExprKind::Binary(*operator, inner(left), inner(right))
            }
            ExprKind::Select(test, then, otherwise) => {
                ExprKind::Select(inner(test), inner(then), inner(otherwise))
            }
            ExprKind::Call(name, arguments) => ExprKind::Call(
                name.clone(),
                arguments.iter().map(|argument| argument.rewrite(rule)).collect(),
            ),
        };
        Self { kind, ty: self.ty }
    }

    /// Changes every affine value.
    pub fn map(&self, change: &impl Fn(&Affine) -> Affine) -> Self {
        self.rewrite(&|part| {
            let kind = match &part.kind {
                ExprKind::Index(value) => ExprKind::Index(change(value)),
                ExprKind::Load(access) => ExprKind::Load(access.map(change)),
                _ => return None,
            };
            Some(Self { kind, ty: part.ty })
        })
    }

    /// Changes every cell that is loaded, in computed subscripts too.
    pub fn map_accesses(&self, change: &impl Fn(Access) -> Access) -> Self {
        self.rewrite(&|part| Some(Self::load(part.as_load()?.map_accesses(change), part.ty)))
    }
}
