//! Integer expressions as polynomials in counters and parameters, where they are such.

use itertools::Itertools;

use super::Lowering;
use crate::frontend::polynomial::Polynomial;
use crate::frontend::shared::syntax::{Expression, Form, Symbol};
use crate::frontend::shared::types::range;
use crate::ir::{Affine, BinaryOp, Condition, Parameter, Term, Type, UnaryOp, parameters_in};

const MOST_CASES: usize = 16;
const MOST_PRODUCTS: usize = 64;
/// Times [`Parameter::LIMIT`], this leaves room for sums in 64 bits.
const MOST_COEFFICIENT: i64 = 1 << 20;

/// An integer's value, in each of some cases that exclude one another.
#[derive(Clone)]
pub(super) struct Number {
    pub cases: Vec<(Condition, Polynomial)>,
    pub ty: Type,
    /// If not, C's value is this one wrapped into the type.
    pub is_exact: bool,
}

/// What a variable was last assigned, and what reading it so requires.
pub(super) type Known = (Number, Vec<Condition>);

impl Number {
    pub fn new(value: impl Into<Polynomial>, ty: Type) -> Self {
        Self { cases: vec![(Condition::TRUE, value.into())], ty, is_exact: true }
    }

    /// The value, if there is one case.
    pub fn single(&self) -> Option<&Polynomial> {
        self.cases.iter().map(|(_, value)| value).exactly_one().ok()
    }
}

impl Lowering<'_> {
    /// Whether a valid program may overflow the type.
    pub(super) fn wraps(&self, ty: Type) -> bool {
        !ty.is_signed() || ty < Type::I32 || self.context.file.signed_wraps
    }

    /// Notes what a variable has just been assigned.
    pub(super) fn remember(&mut self, symbol: &Symbol, value: &Expression) {
        match symbol.ty.integer().and_then(|ty| self.attempt(|it| it.number_as(value, ty))) {
            Some(known) => self.known.insert(symbol.id, known),
            None => self.known.remove(&symbol.id),
        };
    }

    pub(super) fn number(&mut self, node: &Expression) -> Option<Number> {
        let ty = node.ty.integer()?;
        let sizes = || {
            node.parts().into_iter().filter_map(|part| match &part.form {
                Form::Size(name) => Some((name.clone(), part.constant?)),
                _ => None,
            })
        };
        let Some(value) = node.constant else { return self.computed(node, ty) };
        if sizes().any(|(name, _)| !self.choices.folded.contains(&name)) {
            if let Some(number) = self.commit(|it| it.computed(node, ty)) {
                return Some(number);
            }
            self.next.folded.extend(sizes().map(|(name, _)| name));
        }
        self.bindings.constants.extend(sizes());
        let value = i64::try_from(value)
            .ok()
            .filter(|value| value.unsigned_abs() <= Parameter::LIMIT as u64)?;
        Some(Number::new(value, ty))
    }

    /// The number, converted as C converts it.
    pub(super) fn number_as(&mut self, node: &Expression, ty: Type) -> Option<Number> {
        if ty == Type::Bool {
            return self.truth(node, ty);
        }
        let mut number = self.number(node)?;
        if ty.bytes() > number.ty.bytes() {
            number = self.exact(number)?;
        }
        let (from, to) = (range(number.ty), range(ty));
        let is_exact = number.is_exact && to.contains(from.start()) && to.contains(from.end());
        Some(Number { ty, is_exact, ..number })
    }

    /// The same number, which the entry test keeps from wrapping.
    pub(super) fn exact(&mut self, number: Number) -> Option<Number> {
        for (case, value) in number.cases.iter().filter(|_| !number.is_exact) {
            let rises = value.products().all(|(_, coefficient)| coefficient > 0);
            let need = match value.as_affine() {
                Some(value) => within_type(&value, number.ty),
                None if rises || number.ty.is_signed() => within_box(value, number.ty),
                None => return None,
            };
            self.under(case, |it| it.require(need))?;
        }
        Some(Number { is_exact: true, ..number })
    }

    /// The value, if it is affine. Sizes that stand in the way are folded next time.
    pub(super) fn affine(&mut self, value: &Polynomial) -> Option<Affine> {
        self.fold(value.multiplied_terms());
        value.as_affine()
    }

    /// The value, if it is constant. Sizes that stand in the way are folded next time.
    pub(super) fn constant(&mut self, value: &Polynomial) -> Option<i64> {
        self.fold(value.terms());
        value.as_affine()?.as_constant()
    }

    fn fold<'t>(&mut self, terms: impl Iterator<Item = &'t Term>) {
        let values = terms.cloned().map(Affine::from).collect_vec();
        let sizes = parameters_in(&values).into_iter().map(|number| &self.sizes[number]);
        self.next
            .folded
            .extend(sizes.filter(|size| size.is_constant).map(|size| size.spelling.clone()));
    }

    fn computed(&mut self, node: &Expression, ty: Type) -> Option<Number> {
        let operands = &node.operands;
        match &node.form {
            Form::Name(symbol)
                if let Some(open) = self.loops.iter().rfind(|it| it.symbol == symbol.id) =>
            {
                Some(Number { is_exact: open.is_exact, ..Number::new(&open.value, ty) })
            }
            Form::Name(symbol) if let Some((number, required)) = self.known.get(&symbol.id) => {
                self.required.extend(required.iter().cloned());
                Some(number.clone())
            }
            Form::Name(_) | Form::Member(_) | Form::Size(_) => {
                Some(Number::new(self.size(node)?, ty))
            }
            Form::Cast => self.number_as(&operands[0], ty),
            Form::Unary(UnaryOp::Not) => self.truth(node, ty),
            Form::Unary(operator) => {
                let from = Number::new(-i64::from(*operator == UnaryOp::Complement), ty);
                let operand = self.number_as(&operands[0], ty)?;
                self.combine(&from, &operand, |a, b| a - b)
            }
            Form::Binary(operator) if operator.compares() || operator.short_circuits() => {
                self.truth(node, ty)
            }
            Form::Binary(operator) => self.arithmetic(*operator, &operands[0], &operands[1], ty),
            Form::Select => {
                let holds = self.condition(&operands[0])?;
                let then = self.under(&holds, |it| it.number_as(&operands[1], ty))?;
                let otherwise = self.under(&!holds.clone(), |it| it.number_as(&operands[2], ty))?;
                self.select(&holds, then, otherwise)
            }
            Form::Call(name) if name.ends_with("abs") => {
                let operand = self.number_as(&operands[0], ty).and_then(|it| self.exact(it))?;
                let zero = Number::new(0, ty);
                let holds = self.compare(BinaryOp::GreaterEqual, &operand, &zero)?;
                let negated = self.combine(&zero, &operand, |a, b| a - b)?;
                self.select(&holds, operand, negated)
            }
            _ => None,
        }
    }

    fn truth(&mut self, node: &Expression, ty: Type) -> Option<Number> {
        let holds = self.condition(node)?;
        self.select(&holds, Number::new(1, ty), Number::new(0, ty))
    }

    fn arithmetic(
        &mut self,
        operator: BinaryOp,
        left: &Expression,
        right: &Expression,
        ty: Type,
    ) -> Option<Number> {
        use BinaryOp::*;
        let (left, right) = (self.number_as(left, ty)?, self.number_as(right, ty)?);
        match operator {
            Add => return self.combine(&left, &right, |a, b| a + b),
            Subtract => return self.combine(&left, &right, |a, b| a - b),
            Multiply => return self.combine(&left, &right, |a, b| a * b),
            BitOr | BitXor => return None,
            _ => {}
        }
        let right = self.exact(right)?;
        let by = self.constant(right.single()?)?;
        let power = (0..=MOST_COEFFICIENT.ilog2().into()).contains(&by).then(|| 1i64 << by);
        if operator == ShiftLeft {
            return self.combine(&left, &Number::new(power?, ty), |a, b| a * b);
        }
        // The low bits of a value do not depend on whether it wrapped.
        let left = if operator == BitAnd { left } else { self.exact(left)? };
        let mut cases = Vec::new();
        for (case, value) in &left.cases {
            let value = self.affine(value)?;
            let results = match operator {
                ShiftRight => vec![(Condition::TRUE, value.floor_div(power?))],
                BitAnd if by >= 0 && (by + 1).count_ones() == 1 => {
                    vec![(Condition::TRUE, value.modulo(by + 1))]
                }
                Divide | Remainder if by != 0 => {
                    self.under(case, |it| it.truncated(&value, by.abs()))?
                }
                _ => return None,
            };
            cases.extend(results.into_iter().map(|(part, result)| {
                let result = match operator {
                    Divide => result * by.signum(),
                    Remainder => value.clone() - result * by.abs(),
                    _ => result,
                };
                (part & case, result.into())
            }));
        }
        self.tidy(Number { cases, ty, is_exact: true })
    }

    /// The quotient by a positive number, rounded toward zero.
    fn truncated(&mut self, value: &Affine, by: i64) -> Option<Vec<(Condition, Affine)>> {
        let (natural, iterations) = (Condition::at_most(0, value), self.reach.iterations.clone());
        // A size is seldom negative, and the original can run when it is.
        if self.ask(|solver| solver.expects(&iterations, &natural))?
            && self.require(natural.clone()).is_some()
        {
            return Some(vec![(Condition::TRUE, value.floor_div(by))]);
        }
        Some(vec![(natural.clone(), value.floor_div(by)), (!natural, value.ceil_div(by))])
    }

    fn combine(
        &mut self,
        left: &Number,
        right: &Number,
        operation: impl Fn(&Polynomial, &Polynomial) -> Polynomial,
    ) -> Option<Number> {
        let pairs = left.cases.iter().cartesian_product(&right.cases);
        let cases = pairs.map(|((p, a), (q, b))| (p.clone() & q, operation(a, b))).collect();
        let is_exact = left.is_exact && right.is_exact && !self.wraps(left.ty);
        self.tidy(Number { cases, ty: left.ty, is_exact })
    }

    fn select(&mut self, holds: &Condition, then: Number, otherwise: Number) -> Option<Number> {
        let (ty, is_exact) = (then.ty, then.is_exact && otherwise.is_exact);
        let then = then.cases.into_iter().map(|(case, value)| (case & holds, value));
        let otherwise =
            otherwise.cases.into_iter().map(|(case, value)| (case & !holds.clone(), value));
        self.tidy(Number { cases: then.chain(otherwise).collect(), ty, is_exact })
    }

    /// Drops the cases that cannot arise, joins those that agree, and keeps to the limits.
    fn tidy(&mut self, mut number: Number) -> Option<Number> {
        if number.cases.len() > 1 {
            number.cases = self.joined(number.cases)?;
        }
        let is_small = |(factors, coefficient): (&[Term], i64)| {
            let limit = if factors.is_empty() { Parameter::LIMIT } else { MOST_COEFFICIENT };
            coefficient.abs() <= limit && factors.len() <= MOST_PRODUCTS
        };
        let mut values = number.cases.iter().map(|(_, value)| value);
        let fits =
            values.all(|it| it.products().count() <= MOST_PRODUCTS && it.products().all(is_small));
        (fits && number.cases.len() <= MOST_CASES).then_some(number)
    }

    fn joined(
        &mut self,
        cases: Vec<(Condition, Polynomial)>,
    ) -> Option<Vec<(Condition, Polynomial)>> {
        let iterations = self.reach.iterations.clone();
        let mut kept: Vec<(Condition, Polynomial)> = Vec::new();
        'cases: for (case, value) in cases {
            for (other_case, other) in &mut kept {
                let gap = (&value - other).as_affine();
                let agrees = gap.map_or(Condition::FALSE, |gap| Condition::equal(gap, 0));
                if self.ask(|solver| solver.proves(&(case.clone() & &iterations), &agrees))? {
                    *other_case = self.ask(|_| (case | &*other_case).simplified())?;
                    continue 'cases;
                }
            }
            kept.push((case, value));
        }
        if let [(first, _), _, ..] = &kept[..]
            && self.ask(|solver| solver.proves(&iterations, &!first.clone()))?
        {
            kept.remove(0);
        }
        if let [(only, _)] = &mut kept[..] {
            *only = Condition::TRUE;
        }
        Some(kept)
    }
}

/// The ends of a 64-bit type are out of reach while parameters keep to their limit.
pub(super) fn within_type(value: &Affine, ty: Type) -> Condition {
    match ty {
        Type::I64 => Condition::TRUE,
        Type::U64 => Condition::at_most(0, value),
        _ => Condition::within(*range(ty).start() as i64, value, *range(ty).end() as i64),
    }
}

/// Keeps every term so small that a sum of products stays below the top of the type.
pub(super) fn within_box(value: &Polynomial, ty: Type) -> Condition {
    if ty.bytes() == 8 {
        return Condition::TRUE;
    }
    let fits = |reach: i64| i128::from(value.peak(reach)) <= *range(ty).end();
    let bits = (0..32).rev().map(|bit| 1 << bit);
    let reach = bits.fold(0, |reach, bit| if fits(reach + bit) { reach + bit } else { reach });
    let terms = value.terms().map(|term| Condition::within(0, &term.clone().into(), reach));
    Condition::all(terms) & fits(reach)
}
