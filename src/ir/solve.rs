//! Questions about conditions, put to isl. Each is exact unless it says otherwise, and ranges over
//! all values of the parameters.

use std::cell::RefCell;
use std::collections::HashMap;

use super::sets::{from_linear, from_set, space_of, to_set};
use super::{Affine, Bound, Condition, Point, Term};
use crate::isl::{self, Linear, Result, Set, Space};

const REMEMBERED_ANSWERS: usize = 20_000;

thread_local! {
    /// Statements that look alike, and variants that start alike, ask the same questions.
    static SATISFIABLE: RefCell<HashMap<Condition, bool>> = RefCell::default();
}

impl Condition {
    /// Whether it holds somewhere.
    pub fn is_satisfiable(&self) -> Result<bool> {
        if *self == Self::TRUE || *self == Self::FALSE {
            return Ok(*self == Self::TRUE);
        }
        if let Some(answer) = SATISFIABLE.with_borrow(|answers| answers.get(self).copied()) {
            return Ok(answer);
        }
        let answer = !self.ask(0, |set| set.is_empty())?;
        SATISFIABLE.with_borrow_mut(|answers| {
            if answers.len() >= REMEMBERED_ANSWERS {
                answers.clear();
            }
            answers.insert(self.clone(), answer);
        });
        Ok(answer)
    }

    /// Whether `other` holds wherever this does.
    pub fn implies(&self, other: &Self) -> Result<bool> {
        for part in other.conjuncts().iter().filter(|part| !self.conjuncts().contains(part)) {
            let follows = match part {
                Self::Any(_) => self.ask_with(part, |set, part| set.is_subset(&part))?,
                _ => !(!part.clone() & self).is_satisfiable()?,
            };
            if !follows {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Some point where it holds.
    pub fn sample(&self) -> Result<Option<Point>> {
        let space = space_of(&[self], 0);
        let sample = isl::with_quota(|| to_set(self, &space).sample(&space))?;
        Ok(sample.map(|(values, levels)| Point {
            parameters: space.parameters.iter().copied().zip(values).collect(),
            levels,
        }))
    }

    /// The same points, as a union of few conjunctions.
    pub fn simplified(&self) -> Result<Self> {
        self.ask(0, |set| from_set(tidy(set.detect_equalities())))
    }

    /// A simpler condition that agrees with this one wherever `context` holds.
    pub fn given(&self, context: &Self) -> Result<Self> {
        let (_, open) = self.partition(|part| context.conjuncts().contains(part));
        if open == Self::TRUE {
            return Ok(open);
        }
        open.ask_with(context, |set, context| from_set(tidy(set.gist(context))))
    }

    /// The points where `other` does not hold.
    pub fn minus(&self, other: &Self) -> Result<Self> {
        self.ask_with(other, |set, other| from_set(tidy(set.subtract(other))))
    }

    /// The values of the first `kept` levels for which it holds at some value of the others.
    pub fn project(&self, kept: usize) -> Result<Self> {
        self.ask(kept, |set| from_set(tidy(set.project(kept)?)))
    }

    /// A superset of [`Condition::project`] with no floors in it.
    pub fn shadow(&self, kept: usize) -> Result<Self> {
        self.ask(kept, |set| from_set(tidy(set.project(kept)?.remove_divs())))
    }

    /// One conjunction, with no floors, that holds wherever this does.
    pub fn hull(&self) -> Result<Self> {
        self.ask(0, |set| from_set(set.remove_divs().simple_hull()))
    }

    /// A stride, and an offset in terms of outer levels, that every value of `level` keeps to.
    pub fn stride(&self, level: usize) -> Result<(i64, Affine)> {
        let is_plain = |part: &Self| {
            let is_unit =
                |value: &&Affine| value.slope(level).is_some_and(|slope| slope.abs() <= 1);
            !part.uses(level)
                || (matches!(part, Self::NonNegative(_)) && part.values().iter().all(is_unit))
        };
        if self.disjuncts().iter().flat_map(Self::conjuncts).all(is_plain) {
            return Ok((1, Affine::default()));
        }
        self.ask(level + 1, |set| {
            let (stride, offset) = set.project(level + 1)?.stride(level)?;
            Ok((stride, from_linear(&offset)))
        })
    }

    /// The lexicographically last values of levels `kept..depth`, in terms of the levels before
    /// them: formulas for disjoint cases, which cover every case where there is a value.
    pub fn last(&self, kept: usize, depth: usize) -> Result<Vec<(Self, Vec<Affine>)>> {
        self.ask(depth, |set| {
            let read = |(case, values): (Set, Vec<Linear>)| {
                Ok((from_set(tidy(case))?, values.iter().map(from_linear).collect()))
            };
            set.last(kept)?.into_iter().map(read).collect()
        })
    }

    /// The lower and upper bound that this formula spells out for `level`. They hold wherever the
    /// formula does, and are tight if it is a conjunction with no floor over `level`.
    pub fn bounds(&self, level: usize) -> (Option<Bound>, Option<Bound>) {
        let mirrored = self.map(&|value| value.with(level, &-Affine::level(level)));
        (mirrored.upper_bound(level).map(Bound::negated), self.upper_bound(level))
    }

    /// The same bounds, if one comparison holds exactly between them.
    pub fn run(&self, level: usize) -> Option<(Option<Bound>, Option<Bound>)> {
        let is_comparison = matches!(self, Self::NonNegative(_) | Self::Zero(_));
        Some(self.bounds(level)).filter(|ends| is_comparison && *ends != (None, None))
    }

    fn upper_bound(&self, level: usize) -> Option<Bound> {
        let solved = |value: Affine| {
            let slope = value.slope(level).filter(|&slope| slope < 0)?;
            Some(value.with(level, &0.into()).floor_div(-slope).into())
        };
        match self {
            Self::NonNegative(value) => solved(value.clone()),
            Self::Zero(value) => solved(value.clone()).or_else(|| solved(-value.clone())),
            Self::All(parts) => {
                Bound::least(parts.iter().filter_map(|part| part.upper_bound(level)))
            }
            Self::Any(parts) => {
                let each: Option<Vec<_>> =
                    parts.iter().map(|part| part.upper_bound(level)).collect();
                Bound::greatest(each?)
            }
        }
    }

    /// Bounds on `value`, in terms of the parameters and the first `kept` levels. They may be
    /// loose. `None` if there is no point, or `value` is unbounded.
    pub fn range(&self, value: &Affine, kept: usize) -> Result<Option<(Bound, Bound)>> {
        let named = Self::equal(Affine::level(kept), value.shift_levels(kept, 1));
        let (lower, upper) = (self.shift_levels(kept, 1) & named).shadow(kept + 1)?.bounds(kept);
        Ok(lower.zip(upper))
    }

    /// The least and the greatest of `value` over all sizes, where there is such a number. They may
    /// be loose.
    pub fn constant_range(&self, value: &Affine) -> Result<(Option<i64>, Option<i64>)> {
        let named =
            self.shift_levels(0, 1) & Self::equal(Affine::level(0), value.shift_levels(0, 1));
        let Space { parameters, dimensions } = space_of(&[&named], 1);
        let as_level = |term: &Term| match term {
            Term::Parameter(number) => {
                Some(Affine::level(dimensions + parameters.binary_search(number).ok()?))
            }
            _ => None,
        };
        let (least, greatest) = named.map(&|value| value.replace(&as_level)).shadow(1)?.bounds(0);
        Ok((
            least.and_then(|bound| bound.as_constant()),
            greatest.and_then(|bound| bound.as_constant()),
        ))
    }

    fn ask<T>(&self, depth: usize, question: impl FnOnce(Set) -> Result<T>) -> Result<T> {
        isl::with_quota(|| question(to_set(self, &space_of(&[self], depth))))
    }

    fn ask_with<T>(&self, other: &Self, question: impl FnOnce(Set, Set) -> Result<T>) -> Result<T> {
        let space = space_of(&[self, other], 0);
        isl::with_quota(|| question(to_set(self, &space), to_set(other, &space)))
    }
}

fn tidy(set: Set) -> Set {
    set.coalesce().remove_redundancies()
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    fn at(n: i64, levels: &[i64]) -> Point {
        Point { parameters: [(3, n)].into(), levels: levels.to_vec() }
    }

    /// `0 <= j <= i < n`, with `j` odd.
    fn odd_triangle() -> Condition {
        let (i, j, n) = (Affine::level(0), Affine::level(1), Affine::parameter(3));
        Condition::within(0, &j, &i) & Condition::less(i, n) & Condition::equal(j.modulo(2), 1)
    }

    #[test]
    fn projection_is_exact() {
        let rows = odd_triangle().project(1).unwrap();
        let present = (-1..6).filter(|&i| rows.holds(&at(4, &[i]))).collect_vec();
        assert_eq!(present, [1, 2, 3]);
    }

    #[test]
    fn strides_are_found() {
        let (stride, offset) = odd_triangle().stride(1).unwrap();
        assert_eq!((stride, offset.as_constant().map(|offset| offset.rem_euclid(2))), (2, Some(1)));
    }

    #[test]
    fn the_last_point_depends_on_the_parameter() {
        let cases = odd_triangle().last(0, 2).unwrap();
        let last = |n| {
            let (_, values) = cases.iter().find(|(case, _)| case.holds(&at(n, &[])))?;
            Some(values.iter().map(|value| value.evaluate(&at(n, &[]))).collect_vec())
        };
        assert_eq!([last(1), last(4), last(5)], [None, Some(vec![3, 3]), Some(vec![4, 3])]);
    }

    #[test]
    fn a_sample_lies_in_its_set() {
        let sample = odd_triangle().sample().unwrap().unwrap();
        assert!(odd_triangle().holds(&sample));
        assert_eq!((odd_triangle() & Condition::less(Affine::parameter(3), 2)).sample(), Ok(None));
    }
}
