//! Expressions in C's notation, for messages and for generated code alike.

use std::fmt::{self, Display, Formatter};

use itertools::Itertools;

use super::{
    Access, Action, Affine, BinaryOp, Bound, Condition, Expr, ExprKind, Leaf, POWER, Region,
    Subscript, Term, Type, VariableId, fortran_intrinsic,
};

/// How tightly the outermost operator of some text binds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    /// An operator that compilers or readers want in parentheses wherever it is an operand.
    Loose,
    /// `&&`
    Conjunction,
    /// `<`, `==` and their like.
    Comparison,
    /// `+` and `-`.
    Sum,
    /// `*`, `/` and `%`.
    Product,
    /// A sign or a cast.
    Prefix,
    /// A name, number, call or subscript.
    Atom,
}

/// An expression's text, which knows when it needs parentheses.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Text {
    text: String,
    precedence: Precedence,
}

impl Text {
    /// Text whose outermost operator binds as `precedence` says.
    pub fn new(text: impl Into<String>, precedence: Precedence) -> Self {
        Self { text: text.into(), precedence }
    }

    /// Text that never needs parentheses.
    pub fn atom(text: impl Into<String>) -> Self {
        Self::new(text, Precedence::Atom)
    }

    /// The text as an operand that must bind at least as tightly as `least`.
    pub fn operand(&self, least: Precedence) -> String {
        if self.precedence < least { format!("({})", self.text) } else { self.text.clone() }
    }

    /// A sign or a cast before the text.
    pub fn prefixed(&self, prefix: &str) -> Self {
        let least = if prefix.ends_with(')') { Precedence::Prefix } else { Precedence::Atom };
        Self::new(format!("{prefix}{}", self.operand(least)), Precedence::Prefix)
    }

    /// The text converted to a type.
    pub fn cast(&self, ty: &str) -> Self {
        self.prefixed(&format!("({ty})"))
    }

    /// `self OPERATOR right`
    pub fn binary(&self, operator: BinaryOp, right: &Self) -> Self {
        self.infix(operator, operator.symbol(), right)
    }

    /// The same, with another symbol for the operator.
    pub fn infix(&self, operator: BinaryOp, symbol: &str, right: &Self) -> Self {
        use Precedence::*;
        let (own, on_left, on_right) = match operator {
            BinaryOp::Multiply | BinaryOp::Divide | BinaryOp::Remainder => {
                (Product, Product, Prefix)
            }
            BinaryOp::Add | BinaryOp::Subtract => (Sum, Sum, Product),
            BinaryOp::And => (Conjunction, Conjunction, Comparison),
            BinaryOp::Or => (Loose, Comparison, Comparison),
            _ if operator.compares() => (Comparison, Sum, Sum),
            _ => (Loose, Prefix, Prefix),
        };
        let mut left = self.operand(on_left);
        if operator.compares() && left.starts_with('!') {
            left = format!("({left})");
        }
        Self::new(format!("{left} {symbol} {}", right.operand(on_right)), own)
    }

    /// How many cells lie before the one at `positions`, in an array whose rows follow one another.
    pub fn flat(rows: &[Self], positions: impl IntoIterator<Item = Self>) -> Self {
        let mut positions = positions.into_iter();
        let first = positions.next().unwrap_or(Self::atom("0"));
        rows.iter().zip(positions).fold(first, |before, (row, at)| {
            before.binary(BinaryOp::Multiply, row).binary(BinaryOp::Add, &at)
        })
    }
}

impl Display for Text {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// Names for what expressions mention, and with them the expressions' text.
pub trait Names {
    /// A level's name.
    fn level(&self, level: usize) -> String;

    /// A parameter's name.
    fn parameter(&self, number: usize) -> String;

    /// A variable's name.
    fn variable(&self, id: VariableId) -> String;

    /// The name to call `min`, `max` or `floor_div` by.
    fn helper(&self, name: &'static str) -> String {
        name.to_owned()
    }

    /// The name to call a function of the C library by.
    fn library(&self, name: &str) -> String {
        name.to_owned()
    }

    /// A factor or an offset in an affine value.
    fn number(&self, value: u64) -> Text {
        Text::atom(value.to_string())
    }

    /// A condition that always holds, or never.
    fn settled(&self, holds: bool) -> Text {
        self.number(holds.into())
    }

    /// `left OPERATOR right`
    fn operate(&self, left: &Text, operator: BinaryOp, right: &Text) -> Text {
        left.binary(operator, right)
    }

    /// An affine value as a value of type `ty`.
    fn index(&self, value: &Affine, _ty: Type) -> Text {
        self.affine(value)
    }

    /// A quotient, rounded down.
    fn floor(&self, value: &Affine, divisor: i64) -> Text {
        Text::atom(format!("{}({}, {divisor})", self.helper("floor_div"), self.affine(value)))
    }

    /// An affine value.
    fn affine(&self, value: &Affine) -> Text {
        let terms = value.terms().iter().map(|(term, factor)| {
            let name = match term {
                Term::Level(level) => Text::atom(self.level(*level)),
                Term::Parameter(number) => Text::atom(self.parameter(*number)),
                Term::Floor(inner, divisor) => self.floor(inner, *divisor),
            };
            let times = self.number(factor.unsigned_abs());
            (
                *factor < 0,
                if factor.unsigned_abs() == 1 {
                    name
                } else {
                    times.binary(BinaryOp::Multiply, &name)
                },
            )
        });
        let constant = (value.offset() < 0, self.number(value.offset().unsigned_abs()));
        let mut parts = terms
            .sorted_by_key(|(negative, _)| *negative)
            .chain((value.offset() != 0).then_some(constant));
        let first = match parts.next() {
            Some((true, part)) => {
                Text::new(format!("-{part}"), part.precedence.min(Precedence::Prefix))
            }
            Some((false, part)) => part,
            None => Text::atom("0"),
        };
        parts.fold(first, |sum, (negative, part)| {
            sum.binary(if negative { BinaryOp::Subtract } else { BinaryOp::Add }, &part)
        })
    }

    /// A bound.
    fn bound(&self, bound: &Bound) -> Text {
        let (function, parts) = match bound {
            Bound::Affine(value) => return self.affine(value),
            Bound::Min(parts) => (self.helper("min"), parts),
            Bound::Max(parts) => (self.helper("max"), parts),
        };
        let nested = parts
            .iter()
            .map(|part| self.bound(part))
            .reduce(|a, b| Text::atom(format!("{function}({a}, {b})")));
        nested.expect("a bound has a value")
    }

    /// A condition.
    fn condition(&self, condition: &Condition) -> Text {
        let compared = |value: &Affine, operator: BinaryOp| {
            let positive = value.terms().iter().filter(|(_, factor)| *factor > 0);
            let positive = positive.fold(Affine::default(), |sum, (term, factor)| {
                sum + Affine::from(term.clone()) * *factor
            });
            if positive.terms().is_empty() {
                let mirrored =
                    if operator == BinaryOp::Equal { operator } else { BinaryOp::LessEqual };
                let constant = self.affine(&value.offset().into());
                return self.affine(&(-value.clone() + value.offset())).binary(mirrored, &constant);
            }
            let rest = positive.clone() - value;
            let is_strict = operator != BinaryOp::Equal && rest.offset() == 1;
            let (operator, rest) =
                if is_strict { (BinaryOp::Greater, rest - 1) } else { (operator, rest) };
            self.affine(&positive).binary(operator, &self.affine(&rest))
        };
        let joined = |parts: &[Condition], operator, if_none| {
            let joined = parts
                .iter()
                .map(|part| self.condition(part))
                .reduce(|a, b| self.operate(&a, operator, &b));
            joined.unwrap_or(self.settled(if_none))
        };
        match condition {
            Condition::NonNegative(value) => compared(value, BinaryOp::GreaterEqual),
            Condition::Zero(value) => compared(value, BinaryOp::Equal),
            Condition::All(parts) => joined(parts, BinaryOp::And, true),
            Condition::Any(parts) => joined(parts, BinaryOp::Or, false),
        }
    }

    /// A subscript, without its brackets.
    fn subscript(&self, subscript: &Subscript) -> Text {
        match subscript {
            Subscript::Affine(position) => self.affine(position),
            Subscript::Computed(position) => self.expr(position),
        }
    }

    /// A cell.
    fn access(&self, access: &Access) -> String {
        self.bracketed(access)
    }

    /// A cell in C's notation.
    fn bracketed(&self, access: &Access) -> String {
        let subscripts =
            access.subscripts.iter().map(|subscript| format!("[{}]", self.subscript(subscript)));
        std::iter::once(self.variable(access.variable)).chain(subscripts).collect()
    }

    /// A cell's subscripts in Fortran's order, given where each starts.
    fn column_major(&self, access: &Access, lower_bounds: &[Affine]) -> Vec<String> {
        let each = access.subscripts.iter().zip(lower_bounds).rev();
        let own = each.map(|(subscript, lower)| match subscript {
            Subscript::Affine(position) => self.affine(&(lower.clone() + position)),
            Subscript::Computed(position) => match &position.kind {
                _ if *lower == 0.into() => self.expr(position),
                ExprKind::Binary(BinaryOp::Subtract, written, less)
                    if less.kind == ExprKind::Index(lower.clone()) =>
                {
                    self.expr(written)
                }
                _ => self.operate(&self.expr(position), BinaryOp::Add, &self.affine(lower)),
            },
        });
        own.map(|subscript| subscript.to_string()).collect()
    }

    /// An expression that is tested for zero.
    fn truth(&self, test: &Expr) -> Text {
        match &test.kind {
            ExprKind::Binary(operator, ..) if operator.compares() || operator.short_circuits() => {
                self.expr(test)
            }
            ExprKind::Binary(..) | ExprKind::Select(..) => {
                self.expr(test).binary(BinaryOp::NotEqual, &Text::atom("0"))
            }
            _ => self.expr(test),
        }
    }

    /// An action, on one line.
    fn action(&self, action: &Action) -> String {
        let block = |actions: &[Action]| {
            format!("{{ {} }}", actions.iter().map(|each| self.action(each)).join(" "))
        };
        match action {
            Action::Assign { target, value } => {
                format!("{} = {};", self.access(target), self.expr(value))
            }
            Action::While { test, body } => format!("while ({}) {}", self.truth(test), block(body)),
            Action::If { test, then, otherwise } if otherwise.is_empty() => {
                format!("if ({}) {}", self.truth(test), block(then))
            }
            Action::If { test, then, otherwise } => {
                format!("if ({}) {} else {}", self.truth(test), block(then), block(otherwise))
            }
        }
    }

    /// An expression.
    fn expr(&self, expr: &Expr) -> Text {
        match &expr.kind {
            ExprKind::Literal(text) => Text::atom(text),
            ExprKind::Index(value) => self.index(value, expr.ty),
            ExprKind::Load(access) => Text::atom(self.access(access)),
            ExprKind::Cast(operand) => self.expr(operand).cast(expr.ty.c_name()),
            ExprKind::Unary(operator, operand) => self.expr(operand).prefixed(operator.symbol()),
            ExprKind::Binary(operator, left, right) if operator.short_circuits() => {
                self.truth(left).binary(*operator, &self.truth(right))
            }
            ExprKind::Binary(operator, left, right) => {
                self.expr(left).binary(*operator, &self.expr(right))
            }
            ExprKind::Select(test, then, otherwise) => {
                let [test, then, otherwise] =
                    [self.truth(test), self.expr(then), self.expr(otherwise)]
                        .map(|part| part.operand(Precedence::Conjunction));
                Text::new(format!("{test} ? {then} : {otherwise}"), Precedence::Loose)
            }
            ExprKind::Call(name, operands) if name == POWER => {
                let mut operands =
                    operands.iter().map(|it| self.expr(it).operand(Precedence::Atom));
                Text::new(operands.join(POWER), Precedence::Prefix)
            }
            ExprKind::Call(name, arguments) => Text::atom(format!(
                "{}({})",
                self.library(name),
                arguments.iter().map(|argument| self.expr(argument)).join(", ")
            )),
        }
    }
}

struct UserNames<'a> {
    region: &'a Region,
    leaf: &'a Leaf,
}

impl Names for UserNames<'_> {
    fn level(&self, level: usize) -> String {
        self.leaf.loops[level].name.clone()
    }

    fn parameter(&self, number: usize) -> String {
        match self.region.switch(number) {
            Some(switch) => self.expr(&switch.test()).operand(Precedence::Atom),
            None => self.region.parameters[number].name.clone(),
        }
    }

    fn variable(&self, id: VariableId) -> String {
        self.region[id].name.clone()
    }

    fn library(&self, name: &str) -> String {
        fortran_intrinsic(name)
            .filter(|_| self.region.site.fortran.is_some())
            .unwrap_or(name)
            .into()
    }

    fn access(&self, access: &Access) -> String {
        if self.region.site.fortran.is_none() || access.subscripts.is_empty() {
            return self.bracketed(access);
        }
        let subscripts = self.column_major(access, &self.region.lower_bounds(access.variable));
        format!("{}({})", self.variable(access.variable), subscripts.join(", "))
    }
}

impl Region {
    /// The user's names, for expressions in terms of a leaf's levels.
    pub fn names_at<'a>(&'a self, leaf: &'a Leaf) -> impl Names + 'a {
        UserNames { region: self, leaf }
    }

    /// The user's names, for expressions in terms of a statement's counters.
    pub fn names(&self, statement: usize) -> impl Names + '_ {
        self.names_at(&self.schedule.leaves[statement])
    }
}

/// `wanted`, or if that is taken, the first of `wanted2`, `wanted3`, ... that is not.
pub fn unused_name(wanted: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut names = std::iter::once(wanted.to_owned())
        .chain((2..).map(|number: u64| format!("{wanted}{number}")));
    names.find(|name| !is_taken(name)).expect("numbers do not run out")
}
