//! The points of a condition at given sizes, counted or listed.

use std::ops::Range;

use itertools::Itertools;

use crate::ir::{Bound, Condition, Point, Term};
use crate::isl::Result;

/// The points at which a condition over some levels holds.
pub struct Points {
    levels: Vec<Level>,
    /// Whether the part of the condition that has no level holds.
    exist: bool,
}

struct Level {
    /// Bounds that may be loose.
    bounds: Option<(Bound, Bound)>,
    /// The conjuncts whose deepest level this is.
    own: Condition,
    /// Whether a deeper level depends on it.
    shapes_others: bool,
}

impl Points {
    /// `sizes` has a value for every parameter.
    pub fn new(condition: &Condition, depth: usize, sizes: &Point) -> Result<Self> {
        let condition = condition.map(&|value| {
            value.replace(&|term| match term {
                Term::Parameter(number) => sizes.parameters.get(number).map(|&size| size.into()),
                _ => None,
            })
        });
        let of_depth = |depth| condition.partition(|part| part.depth() == depth).0;
        let exist = condition.is_satisfiable()?;
        let level = |level: usize| {
            let (first, last) = condition.shadow(level + 1)?.bounds(level);
            let mut deeper = condition.conjuncts().iter().filter(|part| part.depth() > level + 1);
            let shapes_others = deeper.any(|part| part.uses(level));
            Ok(Level { bounds: first.zip(last), own: of_depth(level + 1), shapes_others })
        };
        Ok(Self { levels: (0..depth).map(level).collect::<Result<_>>()?, exist })
    }

    /// How many there are, unless counting takes more than `steps`.
    pub fn count(&self, mut steps: usize) -> Option<f64> {
        if self.exist { self.count_from(&mut Point::default(), &mut steps) } else { Some(0.0) }
    }

    /// Their coordinates in lexicographic order, unless listing takes more than `steps`.
    pub fn list(&self, mut steps: usize) -> Option<Vec<Vec<i64>>> {
        let mut found = Vec::from_iter(self.exist.then(Vec::new));
        for _ in &self.levels {
            let mut longer = Vec::new();
            for levels in found {
                let mut point = Point { levels, ..Point::default() };
                for value in self.runs(&mut point, &mut steps)?.into_iter().flatten() {
                    steps = steps.checked_sub(1)?;
                    longer.push([&point.levels[..], &[value]].concat());
                }
            }
            found = longer;
        }
        Some(found)
    }

    fn count_from(&self, outer: &mut Point, steps: &mut usize) -> Option<f64> {
        let Some(level) = self.levels.get(outer.levels.len()) else { return Some(1.0) };
        let mut total = 0.0;
        for run in self.runs(outer, steps)? {
            let alike = if level.shapes_others { 1 } else { run.end - run.start };
            for value in run.step_by(alike as usize) {
                outer.levels.push(value);
                total += alike as f64 * self.count_from(outer, steps)?;
                outer.levels.pop();
            }
        }
        Some(total)
    }

    /// The values of the next level that its own conjuncts allow.
    fn runs(&self, outer: &mut Point, steps: &mut usize) -> Option<Vec<Range<i64>>> {
        let at = outer.levels.len();
        let Level { bounds, own, .. } = &self.levels[at];
        let (first, last) = bounds.as_ref()?;
        let (start, end) = (first.evaluate(outer), last.evaluate(outer) + 1);
        outer.levels.push(0);
        // Without floors, the conjuncts change their truth only where a value changes its sign.
        let signs = own.values().into_iter().filter(|value| value.uses(at)).map(|value| {
            let root = num_integer::div_floor(-value.evaluate(outer), value.slope(at)?);
            Some([root, root + 1])
        });
        let cuts = match signs.collect::<Option<Vec<_>>>() {
            Some(roots) => roots.concat(),
            None => (start..end).take(*steps).collect(),
        };
        let cuts = cuts.into_iter().chain([start, end]).filter(|cut| (start..=end).contains(cut));
        let cuts = cuts.sorted().dedup().collect_vec();
        *steps = steps.checked_sub(cuts.len() + 1)?;
        let mut runs = cuts.into_iter().tuple_windows().map(|(from, to)| from..to).collect_vec();
        runs.retain(|run| {
            outer.levels[at] = run.start;
            own.holds(outer)
        });
        outer.levels.pop();
        Some(runs)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::Affine;

    #[test]
    fn counts_and_lists_agree_with_trying_every_point() {
        let [i, j, n] = [Affine::level(0), Affine::level(1), Affine::parameter(0)];
        let square = Condition::within(0, &i, n.clone()) & Condition::within(-2, &j, n);
        let shapes = [
            Condition::TRUE,
            Condition::less(j.clone() * 2, i.clone()),
            Condition::equal((i.clone() + &j).modulo(3), 1),
            Condition::any([Condition::less(i.clone(), 2), Condition::equal(j, i)]),
        ];
        for (shape, size) in shapes.iter().cartesian_product([-1, 0, 7]) {
            let condition = square.clone() & shape;
            let at = |levels| Point { parameters: [(0, size)].into(), levels };
            let all = (-3..9).cartesian_product(-3..9).map(|(i, j)| vec![i, j]);
            let expected = all.filter(|it| condition.holds(&at(it.clone()))).collect_vec();
            let points = Points::new(&condition, 2, &at(Vec::new())).unwrap();
            assert_eq!(points.count(1000), Some(expected.len() as f64));
            assert_eq!(points.list(1000), Some(expected));
        }
    }
}
