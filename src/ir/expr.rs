//! Typed expressions with no side effects.

use serde::{Deserialize, Serialize};

use super::{Affine, Condition, Type, VariableId};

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

/// An operator with one operand.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs, reason = "`symbol` spells them")]
pub enum UnaryOp {
    Negate,
    Not,
    Complement,
}

impl UnaryOp {
    /// Its spelling in C, whose meaning it has.
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Negate => "-",
            Self::Not => "!",
            Self::Complement => "~",
        }
    }
}

/// An operator with two operands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs, reason = "`symbol` spells them")]
pub enum BinaryOp {
    Multiply,
    Divide,
    Remainder,
    Add,
    Subtract,
    ShiftLeft,
    ShiftRight,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Equal,
    NotEqual,
    BitAnd,
    BitXor,
    BitOr,
    And,
    Or,
}

impl BinaryOp {
    /// Its spelling in C, whose meaning it has.
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Remainder => "%",
            Self::Add => "+",
            Self::Subtract => "-",
            Self::ShiftLeft => "<<",
            Self::ShiftRight => ">>",
            Self::Less => "<",
            Self::LessEqual => "<=",
            Self::Greater => ">",
            Self::GreaterEqual => ">=",
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::BitAnd => "&",
            Self::BitXor => "^",
            Self::BitOr => "|",
            Self::And => "&&",
            Self::Or => "||",
        }
    }

    /// Whether it compares its operands.
    pub fn compares(self) -> bool {
        use BinaryOp::*;
        matches!(self, Less | LessEqual | Greater | GreaterEqual | Equal | NotEqual)
    }

    /// Whether the right operand is evaluated only if the left one leaves the answer open.
    pub fn short_circuits(self) -> bool {
        matches!(self, Self::And | Self::Or)
    }
}

/// One cell of a variable. A scalar has no subscripts.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Access {
    /// The variable.
    pub variable: VariableId,
    /// Slowest first: neighbours in the last subscript are neighbours in memory.
    pub subscripts: Vec<Subscript>,
}

/// A position in one dimension of an array.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Subscript {
    /// Known from the iteration.
    Affine(Affine),
    /// Known only at run time, so it may be any position.
    Computed(Expr),
}

impl Subscript {
    /// The position, if it is affine.
    pub fn as_affine(&self) -> Option<&Affine> {
        match self {
            Self::Affine(position) => Some(position),
            Self::Computed(_) => None,
        }
    }
}

impl Access {
    /// The cell at affine subscripts.
    pub fn new(variable: VariableId, subscripts: impl IntoIterator<Item = Affine>) -> Self {
        Self { variable, subscripts: subscripts.into_iter().map(Subscript::Affine).collect() }
    }

    /// The subscripts, if all are affine.
    pub fn cell(&self) -> Option<Vec<Affine>> {
        self.subscripts.iter().map(|subscript| subscript.as_affine().cloned()).collect()
    }

    /// The subscripts that are not affine.
    pub fn computed(&self) -> impl Iterator<Item = &Expr> {
        self.subscripts.iter().filter_map(|subscript| match subscript {
            Subscript::Affine(_) => None,
            Subscript::Computed(position) => Some(position),
        })
    }

    /// Holds where `other`, with its levels moved up by `shift`, may be the same cell of the array.
    pub fn may_meet(&self, other: &Self, shift: usize) -> Condition {
        let known = self.subscripts.iter().zip(&other.subscripts);
        let known = known.filter_map(|(a, b)| a.as_affine().zip(b.as_affine()));
        Condition::all(known.map(|(a, b)| Condition::equal(a, b.shift_levels(0, shift))))
    }

    /// Whether the cell may change with `level`.
    pub fn uses(&self, level: usize) -> bool {
        self.subscripts.iter().any(|subscript| match subscript {
            Subscript::Affine(position) => position.uses(level),
            Subscript::Computed(position) => position.uses(level),
        })
    }

    /// For an affine cell: the cell with no constant in its last subscript, and that constant.
    pub fn split_offset(&self) -> Option<(Self, i64)> {
        let offset = self.cell()?.last()?.offset();
        Some((self.moved(-offset), offset))
    }

    /// How many cells lie from this one to `other`, if both are in one row and that is a constant.
    pub fn distance_in_row(&self, other: &Self) -> Option<i64> {
        let ((row, column), (other_row, other_column)) =
            self.split_offset().zip(other.split_offset())?;
        (row == other_row).then_some((column - other_column).abs())
    }

    /// The cell that is this many further along the row, if the last subscript is affine.
    pub fn moved(&self, cells: i64) -> Self {
        let mut moved = self.clone();
        if let Some(Subscript::Affine(last)) = moved.subscripts.last_mut() {
            *last = last.clone() + cells;
        }
        moved
    }

    /// How many cells the address moves with each step of `level`, if it stays in its row.
    pub fn stride(&self, level: usize) -> Option<i64> {
        let slope = |subscript: &Subscript| match subscript {
            Subscript::Affine(position) => position.slope(level),
            Subscript::Computed(position) => (!position.uses(level)).then_some(0),
        };
        let Some((last, rows)) = self.subscripts.split_last() else { return Some(0) };
        slope(last).filter(|_| rows.iter().all(|row| slope(row) == Some(0)))
    }

    /// Changes every affine value.
    pub fn map(&self, change: &impl Fn(&Affine) -> Affine) -> Self {
        let changed = self.subscripts.iter().map(|subscript| match subscript {
            Subscript::Affine(position) => Subscript::Affine(change(position)),
            Subscript::Computed(position) => Subscript::Computed(position.map(change)),
        });
        Self { variable: self.variable, subscripts: changed.collect() }
    }

    /// Applies [`Expr::rewrite`] to the computed subscripts.
    pub fn rewrite(&self, rule: &impl Fn(&Expr) -> Option<Expr>) -> Self {
        let rewritten = self.subscripts.iter().map(|subscript| match subscript {
            Subscript::Computed(position) => Subscript::Computed(position.rewrite(rule)),
            affine => affine.clone(),
        });
        Self { variable: self.variable, subscripts: rewritten.collect() }
    }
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

impl Access {
    /// Changes this cell, after the cells that its subscripts load.
    pub fn map_accesses(&self, change: &impl Fn(Access) -> Access) -> Self {
        change(self.rewrite(&|position| Some(position.map_accesses(change))))
    }
}
