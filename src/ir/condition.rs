//! Affine conditions, which are also the sets of points where they hold.

use std::ops::{BitAnd, BitOr, Not};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Affine, Point};

/// A formula over parameters and levels. Build it with the functions below, which fold constants.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Condition {
    /// The value is at least zero.
    NonNegative(Affine),
    /// The value is zero.
    Zero(Affine),
    /// Each holds.
    All(Vec<Condition>),
    /// At least one holds.
    Any(Vec<Condition>),
}

impl Condition {
    /// Holds everywhere.
    pub const TRUE: Self = Self::All(Vec::new());
    /// Holds nowhere.
    pub const FALSE: Self = Self::Any(Vec::new());

    /// `a <= b`
    pub fn at_most(a: impl Into<Affine>, b: impl Into<Affine>) -> Self {
        let slack = b.into() - a.into();
        match slack.as_constant() {
            Some(slack) => (slack >= 0).into(),
            None => Self::NonNegative(slack.floor_div(slack.content())),
        }
    }

    /// `a < b`
    pub fn less(a: impl Into<Affine>, b: impl Into<Affine>) -> Self {
        Self::at_most(a.into() + 1, b)
    }

    /// `a == b`
    pub fn equal(a: impl Into<Affine>, b: impl Into<Affine>) -> Self {
        let difference = a.into() - b.into();
        match difference.terms().first() {
            None => (difference.offset() == 0).into(),
            Some(_) if difference.offset() % difference.content() != 0 => Self::FALSE,
            Some((_, first)) => {
                Self::Zero(difference.floor_div(difference.content()) * first.signum())
            }
        }
    }

    /// `low <= value <= high`
    pub fn within(low: impl Into<Affine>, value: &Affine, high: impl Into<Affine>) -> Self {
        Self::at_most(low, value) & Self::at_most(value, high)
    }

    /// `value` lies in the block of `size` values that has this `number`, counting from 0.
    pub fn in_block(value: &Affine, number: &Affine, size: i64) -> Self {
        let start = number.clone() * size;
        Self::within(&start, value, start.clone() + (size - 1))
    }

    /// The two lists agree as far as both reach.
    pub fn pairwise_equal(a: &[Affine], b: &[Affine]) -> Self {
        Self::all(a.iter().zip(b).map(|(a, b)| Self::equal(a, b)))
    }

    /// Each of `parts` holds.
    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        let flat = parts.into_iter().flat_map(|part| match part {
            Self::All(inner) => inner,
            other => vec![other],
        });
        Self::joined(flat.collect(), Self::FALSE, Self::All)
    }

    /// At least one of `parts` holds.
    pub fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        let flat = parts.into_iter().flat_map(|part| match part {
            Self::Any(inner) => inner,
            other => vec![other],
        });
        Self::joined(flat.collect(), Self::TRUE, Self::Any)
    }

    fn joined(mut parts: Vec<Self>, deciding: Self, join: fn(Vec<Self>) -> Self) -> Self {
        if parts.contains(&deciding) {
            return deciding;
        }
        parts.sort();
        parts.dedup();
        if parts.len() == 1 { parts.remove(0) } else { join(parts) }
    }

    /// The parts that must all hold.
    pub fn conjuncts(&self) -> &[Self] {
        match self {
            Self::All(parts) => parts,
            single => std::slice::from_ref(single),
        }
    }

    /// The parts of which one must hold.
    pub fn disjuncts(&self) -> &[Self] {
        match self {
            Self::Any(parts) => parts,
            single => std::slice::from_ref(single),
        }
    }

    /// The conjuncts that pass `test`, and the others.
    pub fn partition(&self, test: impl Fn(&Self) -> bool) -> (Self, Self) {
        let (passed, failed): (Vec<_>, Vec<_>) = self.conjuncts().iter().cloned().partition(test);
        (Self::all(passed), Self::all(failed))
    }

    /// The conjuncts that offer no alternatives. They are cheap to reason from.
    pub fn convex_part(&self) -> Self {
        self.partition(|part| part.disjuncts().len() < 2).0
    }

    /// Every affine value that is compared.
    pub fn values(&self) -> Vec<&Affine> {
        match self {
            Self::NonNegative(value) | Self::Zero(value) => vec![value],
            Self::All(parts) | Self::Any(parts) => {
                parts.iter().flat_map(Self::values).collect_vec()
            }
        }
    }

    /// Whether `level` occurs.
    pub fn uses(&self, level: usize) -> bool {
        self.values().iter().any(|value| value.uses(level))
    }

    /// One more than the deepest level that occurs.
    pub fn depth(&self) -> usize {
        self.values().iter().map(|value| value.depth()).max().unwrap_or(0)
    }

    /// Changes every affine value. `change` must be a substitution.
    pub fn map(&self, change: &impl Fn(&Affine) -> Affine) -> Self {
        match self {
            Self::NonNegative(value) => Self::at_most(0, change(value)),
            Self::Zero(value) => Self::equal(change(value), 0),
            Self::All(parts) => Self::all(parts.iter().map(|part| part.map(change))),
            Self::Any(parts) => Self::any(parts.iter().map(|part| part.map(change))),
        }
    }

    /// Replaces each level `n` that `values` reaches by `values[n]`.
    pub fn substitute(&self, values: &[Affine]) -> Self {
        self.map(&|value| value.substitute(values))
    }

    /// Makes room for `count` new levels at `from`.
    pub fn shift_levels(&self, from: usize, count: usize) -> Self {
        self.map(&|value| value.shift_levels(from, count))
    }

    /// Whether it holds at a point.
    pub fn holds(&self, point: &Point) -> bool {
        match self {
            Self::NonNegative(value) => value.evaluate(point) >= 0,
            Self::Zero(value) => value.evaluate(point) == 0,
            Self::All(parts) => parts.iter().all(|part| part.holds(point)),
            Self::Any(parts) => parts.iter().any(|part| part.holds(point)),
        }
    }
}

impl From<bool> for Condition {
    fn from(holds: bool) -> Self {
        if holds { Self::TRUE } else { Self::FALSE }
    }
}

impl From<&Condition> for Condition {
    fn from(condition: &Condition) -> Self {
        condition.clone()
    }
}

impl<T: Into<Condition>> BitAnd<T> for Condition {
    type Output = Self;

    fn bitand(self, other: T) -> Self {
        Self::all([self, other.into()])
    }
}

impl<T: Into<Condition>> BitOr<T> for Condition {
    type Output = Self;

    fn bitor(self, other: T) -> Self {
        Self::any([self, other.into()])
    }
}

impl Not for Condition {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::NonNegative(value) => Self::less(value, 0),
            Self::Zero(value) => Self::less(&value, 0) | Self::less(0, value),
            Self::All(parts) => Self::any(parts.into_iter().map(Self::not)),
            Self::Any(parts) => Self::all(parts.into_iter().map(Self::not)),
        }
    }
}
