//! The iterations that run together at some place in the code, and what holds for all of them.

use itertools::Itertools;

use super::code::Lanes;
use crate::ir::{Affine, Bound, Condition, Term};
use crate::isl::Result;

/// Iterations of one loop that run together, from its variable's value on.
#[derive(Debug, Clone, Copy)]
pub struct Group {
    pub level: usize,
    pub step: i64,
    /// How many times the statements are repeated.
    pub copies: usize,
    /// How many iterations each copy runs.
    pub lanes: usize,
}

impl Group {
    /// How far the variable moves from one group to the next.
    pub fn extent(&self) -> i64 {
        (self.copies * self.lanes) as i64 * self.step
    }
}

/// The groups of all the loops around a place, outermost first.
#[derive(Debug, Clone, Default)]
pub struct Groups {
    pub each: Vec<Group>,
    /// How far plain unrolling has moved each level.
    pub unrolled: Vec<i64>,
}

/// One copy of a statement: which of each group's copies it is.
pub type Copy = Vec<usize>;

/// One end of a range.
#[derive(Clone, Copy, PartialEq)]
pub enum End {
    Low,
    High,
}

impl Groups {
    pub fn copies(&self) -> Vec<Copy> {
        self.each.iter().map(|group| 0..group.copies).multi_cartesian_product().collect()
    }

    pub fn lanes(&self) -> Option<Lanes> {
        let group = self.each.iter().find(|group| group.lanes > 1)?;
        Some(Lanes { level: group.level, step: group.step, count: group.lanes })
    }

    /// Whether the condition can differ within the groups.
    pub fn vary(&self, condition: &Condition) -> bool {
        self.each.iter().any(|group| condition.uses(group.level))
    }

    /// The value for the first iteration of the groups.
    pub fn first(&self, value: &Affine) -> Affine {
        self.in_copy(value, &[])
    }

    /// The value for the first lane of a copy.
    pub fn in_copy(&self, value: &Affine, copy: &[usize]) -> Affine {
        value.map_levels(|level| {
            let group = self.each.iter().zip(copy).find(|(group, _)| group.level == level);
            let jammed = group.map_or(0, |(group, copy)| (copy * group.lanes) as i64 * group.step);
            Affine::level(level) + jammed + self.unrolled.get(level).copied().unwrap_or(0)
        })
    }

    /// A bound on the lowest or highest that `bound` is within the groups.
    pub fn extreme(&self, bound: &Bound, end: End) -> Bound {
        let moved = bound.map(&|value| self.first(value));
        self.each.iter().fold(moved, |bound, group| extreme(&bound, group, end))
    }

    /// The conjuncts of `condition` that `facts` do not settle for every iteration in the groups.
    pub fn unsettled(&self, condition: &Condition, facts: &Condition) -> Result<Condition> {
        let mut open = Vec::new();
        for part in condition.conjuncts() {
            if !facts.implies(&self.throughout(part))? {
                open.push(part.clone());
            }
        }
        Ok(Condition::all(open))
    }

    /// A condition that is enough for `condition` to hold throughout the groups.
    fn throughout(&self, condition: &Condition) -> Condition {
        match condition {
            Condition::NonNegative(value) => {
                Bound::from(0).at_most(&self.extreme(&value.into(), End::Low))
            }
            Condition::Zero(_) if self.vary(condition) => Condition::FALSE,
            Condition::Zero(_) => condition.map(&|value| self.first(value)),
            Condition::All(parts) => Condition::all(parts.iter().map(|part| self.throughout(part))),
            Condition::Any(parts) => Condition::any(parts.iter().map(|part| self.throughout(part))),
        }
    }
}

fn extreme(bound: &Bound, group: &Group, end: End) -> Bound {
    let each = |parts: &[Bound]| parts.iter().map(|part| extreme(part, group, end)).collect_vec();
    let found = match bound {
        Bound::Min(parts) => Bound::least(each(parts)),
        Bound::Max(parts) => Bound::greatest(each(parts)),
        Bound::Affine(value) => {
            let last = group.extent() - group.step;
            let offsets = match trend(value, group.level) {
                Some(trend) => vec![if (trend > 0) == (end == End::High) { last } else { 0 }],
                None => (0..=last).step_by(group.step as usize).collect(),
            };
            let values = offsets.into_iter().map(|offset| {
                value.with(group.level, &(Affine::level(group.level) + offset)).into()
            });
            if end == End::High { Bound::greatest(values) } else { Bound::least(values) }
        }
    };
    found.expect("a bound has a value")
}

/// 1 if the value never falls as `level` rises, -1 if it never rises, 0 if it stays.
fn trend(value: &Affine, level: usize) -> Option<i64> {
    value.terms().iter().try_fold(0, |so_far, (term, factor)| {
        let own = factor.signum()
            * match term {
                Term::Floor(inner, _) => trend(inner, level)?,
                symbol => i64::from(*symbol == Term::Level(level)),
            };
        (own * so_far >= 0).then_some((own + so_far).signum())
    })
}
