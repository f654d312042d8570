//! Replacing some of a leaf's loops by others, which a relation ties to them one to one.

use std::ops::Range;

use itertools::Itertools;

use super::edit::Edit;
use super::error::{Result, impossible};
use super::formula::check_size;
use crate::ir::{Affine, Condition, Loop, Point, Term};

impl Edit<'_> {
    /// Gives a leaf `loops` in place of those at the `old` levels. `relation` is over the leaf's
    /// levels up to the end of those, and then the new ones. Where it takes several formulas to
    /// invert it, the leaf becomes as many pieces.
    pub fn replace_loops(
        &mut self,
        at: usize,
        old: Range<usize>,
        loops: &[Loop],
        relation: &Condition,
    ) -> Result<()> {
        let leaf = self.schedule.leaves[at].clone();
        let (top, end) = (old.start, old.start + loops.len());
        let moved = |level: usize| level - old.end + end;
        let mut pieces = Vec::new();
        for (case, inverse) in self.invert(at, old.clone(), loops.len(), relation)? {
            let mut piece = leaf.clone();
            let inner = Affine::levels(end..moved(leaf.depth()));
            let values = [Affine::levels(0..top), inverse, inner].concat();
            piece.substitute(&values);
            piece.domain = case & piece.domain;
            check_reach(&piece.domain, top..end)?;
            piece.loops.splice(old.clone(), loops.iter().cloned());
            for copy in &mut piece.copies {
                copy.level =
                    if copy.level < old.end { copy.level.min(end - 1) } else { moved(copy.level) };
            }
            if !pieces.is_empty() {
                (piece.number, piece.shared) =
                    (self.unused_number() + pieces.len() - 1, piece.depth());
            } else if leaf.shared > top && leaf.shared >= old.end {
                piece.shared = moved(leaf.shared);
            } else if leaf.shared > top {
                // What was shared stays shared, and with it all that it is now made from.
                let depths = values[..leaf.shared].iter().map(Affine::depth);
                piece.shared = depths.fold(top + 1, usize::max);
            }
            pieces.push(piece);
        }
        self.schedule.leaves.splice(at..=at, pieces);
        Ok(())
    }

    /// The old levels in terms of the `count` new ones, in at least one case.
    fn invert(
        &self,
        at: usize,
        old: Range<usize>,
        count: usize,
        relation: &Condition,
    ) -> Result<Vec<(Condition, Vec<Affine>)>> {
        let domain = self.outer_domain(at, old.end)?;
        let iteration = |values: &[i64]| {
            let loops = &self.schedule.leaves[at].loops[old.clone()];
            let pairs = loops.iter().zip(values).map(|(each, at)| format!("{}={at}", each.name));
            format!("({})", pairs.format(", "))
        };
        if let Some(point) = example(&domain.minus(&relation.project(old.end)?)?, old.end)? {
            let lost = iteration(&point.levels[old.start..]);
            return impossible(format!("the map gives iteration {lost} no place"));
        }
        if let Some(point) = ambiguity(&(domain.clone() & relation), old.end, count)? {
            let repeated = iteration(&point.levels[old.start..]);
            return impossible(format!("the map gives iteration {repeated} several places"));
        }
        let end = old.start + count;
        let flip =
            [0..old.start, end..end + old.len(), old.start..end].map(Affine::levels).concat();
        // A map that is one to one everywhere has plainer formulas without the domain.
        let mut flipped = relation.substitute(&flip);
        if ambiguity(&flipped, end, old.len())?.is_some() {
            flipped = flipped & domain.substitute(&flip);
        }
        if let Some(point) = ambiguity(&flipped, end, old.len())? {
            let [a, b] = [end, end + old.len()].map(|from| iteration(&point.levels[from..]));
            return impossible(format!(
                "the map is not one to one: it gives iterations {a} and {b} the same place"
            ));
        }
        let mut cases = flipped.last(end, end + old.len())?;
        for (case, values) in &mut cases {
            *values = values.iter().map(|value| as_quotient(value, case)).try_collect()?;
        }
        if cases.is_empty() {
            cases.push((Condition::FALSE, vec![Affine::default(); old.len()]));
        }
        Ok(cases)
    }
}

/// Fails where the loops at `levels` could count so far that their bounds overflow.
fn check_reach(domain: &Condition, levels: Range<usize>) -> Result<()> {
    for level in Affine::levels(levels) {
        let Some((first, last)) = domain.range(&level, 0)? else { continue };
        if [first.values(), last.values()].concat().into_iter().any(|end| check_size(end).is_err())
        {
            return impossible(
                "the map stretches a loop by more than 2^20 in all, which could overflow its bounds",
            );
        }
    }
    Ok(())
}

/// isl spells half of an even `x` as `x - floor(x / 2)`. This makes one quotient of such a value.
fn as_quotient(value: &Affine, case: &Condition) -> Result<Affine> {
    for (term, factor) in value.terms() {
        if let Term::Floor(inner, divisor) = term
            && case.implies(&Condition::equal(inner.modulo(*divisor), 0))?
        {
            let rest = value.clone() - Affine::from(term.clone()) * *factor;
            return Ok((rest * *divisor + (**inner).clone() * *factor).floor_div(*divisor));
        }
    }
    Ok(value.clone())
}

/// Values of the first `inputs` levels, and two different values of the `outputs` after them, that
/// a relation ties together.
fn ambiguity(relation: &Condition, inputs: usize, outputs: usize) -> Result<Option<Point>> {
    let [first, second] = [inputs, inputs + outputs].map(|at| Affine::levels(at..at + outputs));
    let differ = !Condition::pairwise_equal(&first, &second);
    example(&(differ & relation & relation.shift_levels(inputs, outputs)), inputs + 2 * outputs)
}

fn example(condition: &Condition, depth: usize) -> Result<Option<Point>> {
    let mut point = condition.sample()?;
    point.iter_mut().for_each(|point| point.levels.resize(depth, 0));
    Ok(point)
}
