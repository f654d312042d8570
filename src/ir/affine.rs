//! Integer expressions that isl can reason about.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Add, Mul, Neg, Sub};

use itertools::{EitherOrBoth, Itertools};
use num_integer::Integer;
use serde::{Deserialize, Serialize};

/// What an [`Affine`] takes multiples of.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Term {
    /// The variable of the loop at this depth, from 0.
    Level(usize),
    /// The region's parameter with this number.
    Parameter(usize),
    /// An expression divided by a constant above 1, rounded down.
    Floor(Box<Affine>, i64),
}

/// A constant plus multiples of terms, over the unbounded integers.
///
/// Arithmetic saturates. Whoever takes numbers from a user checks [`Affine::magnitude`].
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Affine {
    /// Sorted, with no zero coefficient.
    terms: Vec<(Term, i64)>,
    constant: i64,
}

/// Values for parameters and levels. One that is not given is 0.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Point {
    /// By parameter number.
    pub parameters: BTreeMap<usize, i64>,
    /// By level.
    pub levels: Vec<i64>,
}

impl Affine {
    /// The variable of the loop at `level`.
    pub fn level(level: usize) -> Self {
        Term::Level(level).into()
    }

    /// The variables of these levels, in order.
    pub fn levels(levels: std::ops::Range<usize>) -> Vec<Self> {
        levels.map(Self::level).collect()
    }

    /// The parameter with this number.
    pub fn parameter(number: usize) -> Self {
        Term::Parameter(number).into()
    }

    /// Each term with its coefficient.
    pub fn terms(&self) -> &[(Term, i64)] {
        &self.terms
    }

    /// The constant part.
    pub fn offset(&self) -> i64 {
        self.constant
    }

    /// The value, if there are no terms.
    pub fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// The coefficient of `level`, outside any floor.
    pub fn coefficient(&self, level: usize) -> i64 {
        let found = self.terms.iter().find(|(term, _)| *term == Term::Level(level));
        found.map_or(0, |&(_, factor)| factor)
    }

    /// How much the value grows with each step of `level`, unless that is under a floor.
    pub fn slope(&self, level: usize) -> Option<i64> {
        let floors_it = |term: &Term| matches!(term, Term::Floor(inner, _) if inner.uses(level));
        (!self.terms.iter().any(|(term, _)| floors_it(term))).then(|| self.coefficient(level))
    }

    /// Every level and parameter that occurs, under floors too.
    pub fn symbols(&self) -> Vec<&Term> {
        let mut symbols = Vec::new();
        for (term, _) in &self.terms {
            match term {
                Term::Floor(inner, _) => symbols.extend(inner.symbols()),
                symbol => symbols.push(symbol),
            }
        }
        symbols
    }

    /// Whether `level` occurs.
    pub fn uses(&self, level: usize) -> bool {
        self.terms.iter().any(|(term, _)| match term {
            Term::Floor(inner, _) => inner.uses(level),
            symbol => *symbol == Term::Level(level),
        })
    }

    /// One more than the deepest level that occurs.
    pub fn depth(&self) -> usize {
        let depths = self.terms.iter().map(|(term, _)| match term {
            Term::Level(level) => level + 1,
            Term::Parameter(_) => 0,
            Term::Floor(inner, _) => inner.depth(),
        });
        depths.max().unwrap_or(0)
    }

    /// The largest absolute value of the constant, a coefficient or a divisor.
    pub fn magnitude(&self) -> u64 {
        let sizes = self.terms.iter().map(|(term, factor)| match term {
            Term::Floor(inner, divisor) => {
                inner.magnitude().max(divisor.unsigned_abs()).max(factor.unsigned_abs())
            }
            _ => factor.unsigned_abs(),
        });
        sizes.fold(self.constant.unsigned_abs(), u64::max)
    }

    /// The greatest common divisor of the coefficients, or 0 if there are none.
    pub fn content(&self) -> i64 {
        self.terms.iter().fold(0, |gcd, (_, factor)| gcd.gcd(factor))
    }

    /// The quotient by a positive `divisor`, rounded down.
    pub fn floor_div(&self, divisor: i64) -> Self {
        let (whole, rest): (Vec<_>, Vec<_>) =
            self.terms.iter().cloned().partition(|(_, factor)| factor % divisor == 0);
        let whole = Self::divided(whole, 0, divisor);
        if rest.is_empty() {
            return whole + self.constant.div_euclid(divisor);
        }
        let common = rest.iter().fold(divisor, |gcd, (_, factor)| gcd.gcd(factor));
        let rest = Self::divided(rest, self.constant, common);
        whole + Self::from(Term::Floor(Box::new(rest), divisor / common))
    }

    fn divided(terms: Vec<(Term, i64)>, constant: i64, divisor: i64) -> Self {
        let terms = terms.into_iter().map(|(term, factor)| (term, factor / divisor)).collect();
        Self { terms, constant: constant.div_euclid(divisor) }
    }

    /// The quotient by a positive `divisor`, rounded up.
    pub fn ceil_div(&self, divisor: i64) -> Self {
        (self.clone() + (divisor - 1)).floor_div(divisor)
    }

    /// The remainder by a positive `divisor`, which is never negative.
    pub fn modulo(&self, divisor: i64) -> Self {
        self.clone() - self.floor_div(divisor) * divisor
    }

    /// Replaces each term for which `replacement` has a value, under floors too.
    pub fn replace(&self, replacement: &impl Fn(&Term) -> Option<Self>) -> Self {
        self.terms.iter().fold(Self::from(self.constant), |sum, (term, factor)| {
            let value = replacement(term).unwrap_or_else(|| match term {
                Term::Floor(inner, divisor) => inner.replace(replacement).floor_div(*divisor),
                symbol => symbol.clone().into(),
            });
            sum + value * *factor
        })
    }

    /// Replaces each level by `value(level)`.
    pub fn map_levels(&self, value: impl Fn(usize) -> Self) -> Self {
        self.replace(&|term| match term {
            Term::Level(level) => Some(value(*level)),
            _ => None,
        })
    }

    /// Replaces each level `n` that `values` reaches by `values[n]`.
    pub fn substitute(&self, values: &[Self]) -> Self {
        self.map_levels(|level| values.get(level).cloned().unwrap_or_else(|| Self::level(level)))
    }

    /// Replaces one level.
    pub fn with(&self, level: usize, value: &Self) -> Self {
        self.replace(&|term| (*term == Term::Level(level)).then(|| value.clone()))
    }

    /// Makes room for `count` new levels at `from`.
    pub fn shift_levels(&self, from: usize, count: usize) -> Self {
        self.map_levels(|level| Self::level(if level < from { level } else { level + count }))
    }

    /// The value at a point.
    pub fn evaluate(&self, point: &Point) -> i64 {
        self.terms.iter().fold(self.constant, |sum, (term, factor)| {
            let value = match term {
                Term::Level(level) => point.levels.get(*level).copied().unwrap_or(0),
                Term::Parameter(number) => point.parameters.get(number).copied().unwrap_or(0),
                Term::Floor(inner, divisor) => inner.evaluate(point).div_euclid(*divisor),
            };
            sum.saturating_add(value.saturating_mul(*factor))
        })
    }
}

/// The numbers of the parameters that occur.
pub fn parameters_in<'a>(values: impl IntoIterator<Item = &'a Affine>) -> BTreeSet<usize> {
    let number = |term: &Term| match term {
        Term::Parameter(number) => Some(*number),
        _ => None,
    };
    values.into_iter().flat_map(Affine::symbols).filter_map(number).collect()
}

impl From<i64> for Affine {
    fn from(constant: i64) -> Self {
        Self { terms: Vec::new(), constant }
    }
}

impl From<Term> for Affine {
    fn from(term: Term) -> Self {
        Self { terms: vec![(term, 1)], constant: 0 }
    }
}

impl From<&Affine> for Affine {
    fn from(value: &Affine) -> Self {
        value.clone()
    }
}

impl<T: Into<Affine>> Add<T> for Affine {
    type Output = Self;

    fn add(self, other: T) -> Self {
        let other = other.into();
        let merged = self.terms.into_iter().merge_join_by(other.terms, |a, b| a.0.cmp(&b.0));
        let summed =
            merged.map(|pair: EitherOrBoth<_>| pair.reduce(|a, b| (a.0, a.1.saturating_add(b.1))));
        Self {
            terms: summed.filter(|&(_, factor)| factor != 0).collect(),
            constant: self.constant.saturating_add(other.constant),
        }
    }
}

impl<T: Into<Affine>> Sub<T> for Affine {
    type Output = Self;

    fn sub(self, other: T) -> Self {
        self + -other.into()
    }
}

impl Neg for Affine {
    type Output = Self;

    fn neg(self) -> Self {
        self * -1
    }
}

impl Mul<i64> for Affine {
    type Output = Self;

    fn mul(mut self, factor: i64) -> Self {
        self.constant = self.constant.saturating_mul(factor);
        self.terms.retain_mut(|(_, coefficient)| {
            // `i64::MIN` has no absolute value, which a gcd needs.
            *coefficient = coefficient.saturating_mul(factor).max(-i64::MAX);
            *coefficient != 0
        });
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floors_round_down_whatever_the_signs() {
        for (a, b, c, divisor) in itertools::iproduct!(-4..=4, [0, 3, 6], -7..=7, 1..=6) {
            let value = Affine::level(0) * a + Affine::level(1) * b + c;
            for levels in [vec![-3, 2], vec![0, 0], vec![5, -1]] {
                let point = Point { levels, ..Point::default() };
                let exact = value.evaluate(&point);
                assert_eq!(value.floor_div(divisor).evaluate(&point), exact.div_euclid(divisor));
                assert_eq!(value.modulo(divisor).evaluate(&point), exact.rem_euclid(divisor));
            }
        }
    }
}
