//! Expressions in C's notation, for messages and for generated code alike.

use std::fmt::{self, Display, Formatter};

use itertools::Itertools;

use super::{
    Access, Action, Affine, BinaryOp, Bound, Condition, Expr, ExprKind, Leaf, Region, Subscript,
    Term, Type, VariableId,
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
        Self::new(format!("{left} {} {}", operator.symbol(), right.operand(on_right)), own)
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
            let times = Text::atom(factor.unsigned_abs().to_string());
            (
                *factor < 0,
                if factor.unsigned_abs() == 1 {
                    name
                } else {
                    times.binary(BinaryOp::Multiply, &name)
                },
            )
        });
        let constant = (value.offset() < 0, Text::atom(value.offset().unsigned_abs().to_string()));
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
            let joined =
                parts.iter().map(|part| self.condition(part)).reduce(|a, b| a.binary(operator, &b));
            joined.unwrap_or(Text::atom(if_none))
        };
        match condition {
            Condition::NonNegative(value) => compared(value, BinaryOp::GreaterEqual),
            Condition::Zero(value) => compared(value, BinaryOp::Equal),
            Condition::All(parts) => joined(parts, BinaryOp::And, "1"),
            Condition::Any(parts) => joined(parts, BinaryOp::Or, "0"),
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

    fn access(&self, access: &Access) -> String {
        let Some(site) =
            self.region.site.fortran.as_ref().filter(|_| !access.subscripts.is_empty())
        else {
            return self.bracketed(access);
        };
        let bounds = site.lower_bounds.get(&access.variable);
        let own = access.subscripts.iter().enumerate().rev().map(|(at, subscript)| {
            let lower = bounds.map_or(1.into(), |bounds| bounds[at].clone());
            match subscript {
                Subscript::Affine(position) => self.affine(&(lower + position)),
                Subscript::Computed(position) => match &position.kind {
                    _ if lower == 0.into() => self.expr(position),
                    ExprKind::Binary(BinaryOp::Subtract, written, less)
                        if less.kind == ExprKind::Index(lower.clone()) =>
                    {
                        self.expr(written)
                    }
                    _ => self.expr(position).binary(BinaryOp::Add, &self.affine(&lower)),
                },
            }
        });
        format!("{}({})", self.variable(access.variable), own.format(", "))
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
