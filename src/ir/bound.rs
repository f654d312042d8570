//! Least and greatest of affine values, as loop bounds and array extents need them.

use itertools::Itertools;

use super::{Affine, Condition, Point};

/// An affine value, or the least or greatest of several bounds.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Bound {
    /// One value.
    Affine(Affine),
    /// The least of two or more.
    Min(Vec<Bound>),
    /// The greatest of two or more.
    Max(Vec<Bound>),
}

impl Bound {
    /// The least of `bounds`, if there are any.
    pub fn least(bounds: impl IntoIterator<Item = Self>) -> Option<Self> {
        let flat = bounds.into_iter().flat_map(|bound| match bound {
            Self::Min(inner) => inner,
            other => vec![other],
        });
        // Sorting puts values that differ by a constant side by side, the least first.
        let mut kept = flat.sorted().dedup_by(|a, b| a.distance_to(b).is_some()).collect_vec();
        if kept.len() > 1 { Some(Self::Min(kept)) } else { kept.pop() }
    }

    /// The greatest of `bounds`, if there are any.
    pub fn greatest(bounds: impl IntoIterator<Item = Self>) -> Option<Self> {
        Self::least(bounds.into_iter().map(Self::negated)).map(Self::negated)
    }

    /// How far `other` lies above, if that is plainly a constant.
    pub fn distance_to(&self, other: &Self) -> Option<i64> {
        match (self, other) {
            (Self::Affine(a), Self::Affine(b)) => (b.clone() - a).as_constant(),
            _ => (self == other).then_some(0),
        }
    }

    /// Minus the value.
    pub fn negated(self) -> Self {
        let negate_all =
            |bounds: Vec<Self>| bounds.into_iter().map(Self::negated).sorted().collect();
        match self {
            Self::Affine(value) => Self::Affine(-value),
            Self::Min(bounds) => Self::Max(negate_all(bounds)),
            Self::Max(bounds) => Self::Min(negate_all(bounds)),
        }
    }

    /// Changes every affine value.
    pub fn map(&self, change: &impl Fn(&Affine) -> Affine) -> Self {
        let changed = match self {
            Self::Affine(value) => Some(change(value).into()),
            Self::Min(bounds) => Self::least(bounds.iter().map(|bound| bound.map(change))),
            Self::Max(bounds) => Self::greatest(bounds.iter().map(|bound| bound.map(change))),
        };
        changed.expect("a bound has a value")
    }

    /// The value plus `addend`.
    pub fn plus(&self, addend: impl Into<Affine>) -> Self {
        let addend = addend.into();
        self.map(&|value| value.clone() + &addend)
    }

    /// The greater of the value and 1.
    pub fn at_least_one(&self) -> Self {
        Self::greatest([self.clone(), 1.into()]).expect("there are two")
    }

    /// Every affine value.
    pub fn values(&self) -> Vec<&Affine> {
        match self {
            Self::Affine(value) => vec![value],
            Self::Min(bounds) | Self::Max(bounds) => bounds.iter().flat_map(Self::values).collect(),
        }
    }

    /// Whether `level` occurs.
    pub fn uses(&self, level: usize) -> bool {
        self.values().iter().any(|value| value.uses(level))
    }

    /// The value, if it is a constant.
    pub fn as_constant(&self) -> Option<i64> {
        Self::from(0).distance_to(self)
    }

    /// Holds where this is at most `other`.
    pub fn at_most(&self, other: &Self) -> Condition {
        match (self, other) {
            (Self::Affine(a), Self::Affine(b)) => Condition::at_most(a, b),
            (Self::Max(bounds), _) => Condition::all(bounds.iter().map(|a| a.at_most(other))),
            (_, Self::Min(bounds)) => Condition::all(bounds.iter().map(|b| self.at_most(b))),
            (Self::Min(bounds), _) => Condition::any(bounds.iter().map(|a| a.at_most(other))),
            (_, Self::Max(bounds)) => Condition::any(bounds.iter().map(|b| self.at_most(b))),
        }
    }

    /// The value at a point.
    pub fn evaluate(&self, point: &Point) -> i64 {
        let at = |bound: &Self| bound.evaluate(point);
        match self {
            Self::Affine(value) => value.evaluate(point),
            Self::Min(bounds) => bounds.iter().map(at).fold(i64::MAX, i64::min),
            Self::Max(bounds) => bounds.iter().map(at).fold(i64::MIN, i64::max),
        }
    }
}

impl<T: Into<Affine>> From<T> for Bound {
    fn from(value: T) -> Self {
        Self::Affine(value.into())
    }
}
