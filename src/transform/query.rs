//! Questions about the loops of a draft, as its steps have left them.

use std::ops::Range;

use itertools::Itertools;

use super::draft::Draft;
use super::error::{Result, impossible};
use super::formula::Scope;
use super::step::{LoopRef, Statements};
use crate::analysis::{Dependence, first_violation};
use crate::ir::{Affine, Condition, Leaf, Threads};

/// A dependence between two leaves.
pub struct Flow<'a> {
    /// What it is in the source.
    pub dependence: Dependence,
    /// The leaf that the source runs first, and the other.
    pub ends: [&'a Leaf; 2],
    /// The least and greatest distance along each loop that they share, where those are constants.
    pub distances: Vec<(Option<i64>, Option<i64>)>,
}

impl Draft {
    /// Each loop that `target` names around the statements: its leaves' positions, and its level.
    pub fn find_loops(
        &self,
        statements: &Statements,
        target: &LoopRef,
    ) -> Result<Vec<(Range<usize>, usize)>> {
        let found = self.edit(statements)?.find_loops(target);
        let found = found.map_err(|error| self.traced(error, statements))?.into_iter().rev();
        Ok(found.map(|(leaf, level)| (self.schedule().span_of(leaf, level), level)).collect())
    }

    /// The value of a formula that has only numbers, and these names for numbers.
    pub fn constant<'a>(
        &self,
        text: &str,
        names: impl Iterator<Item = (&'a str, i64)>,
    ) -> Option<i64> {
        let scope = Scope::of_sizes(self.region()).with(names.map(|(name, it)| (name, it.into())));
        scope.value(text).ok()?.as_constant()
    }

    /// The most iterations in one run of the loop, if that does not grow with the sizes.
    pub fn trips(&self, statements: &Statements, target: &LoopRef) -> Result<Option<i64>> {
        let mut most = Some(0);
        for (span, level) in self.find_loops(statements, target)? {
            let (step, _) = self.schedule().stride(span.start, level)?;
            let leaves = &self.schedule().leaves[span];
            let values = leaves.iter().map(|leaf| (leaf, Affine::level(level))).collect_vec();
            let spread = self.spread(&values, level)?;
            most = most.zip(spread).map(|(most, spread)| most.max((spread + step - 1) / step));
        }
        Ok(most)
    }

    /// The bytes in a box around the cells of `array` that the statements touch in one run of the
    /// loop, if that does not grow with the sizes.
    pub fn footprint(
        &self,
        statements: &Statements,
        target: &LoopRef,
        array: &str,
    ) -> Result<Option<i64>> {
        let (edit, region) = (self.edit(statements)?, self.region());
        let found = edit.find(target)?.into_iter().map(|(leaf, _)| leaf);
        let (variable, only) = edit.find_array(found, array)?;
        let mut largest = 0;
        for (span, level) in self.find_loops(statements, target)? {
            let mut cells = Vec::new();
            for leaf in span.filter(|&at| edit.is_chosen(at)).map(|at| &self.schedule().leaves[at])
            {
                let references = region.statements[leaf.statement].action.references();
                let accesses = references.into_iter().map(|each| each.access).unique();
                for access in accesses.filter(|each| each.variable == variable) {
                    if only.is_empty() || only.contains(access) {
                        let Some(cell) = access.cell() else { return Ok(None) };
                        cells.push((leaf, cell));
                    }
                }
            }
            let mut bytes = region[variable].ty.bytes() as i64;
            for dimension in 0..region[variable].rank() {
                let positions = cells.iter().map(|(leaf, at)| (*leaf, leaf.place(&at[dimension])));
                let Some(spread) = self.spread(&positions.collect_vec(), level)? else {
                    return Ok(None);
                };
                bytes = bytes.saturating_mul(spread);
            }
            largest = largest.max(bytes);
        }
        Ok(Some(largest))
    }

    /// How many integers it takes to span `values` in one iteration of the first `level` loops.
    fn spread(&self, values: &[(&Leaf, Affine)], level: usize) -> Result<Option<i64>> {
        let mut widest = 0;
        for ((first, low), (second, high)) in values.iter().cartesian_product(values) {
            let shift = first.depth();
            let outer = [0..level, shift..shift + level].map(Affine::levels);
            let pairs = Condition::pairwise_equal(&outer[0], &outer[1])
                & &first.domain
                & second.domain.shift_levels(0, shift)
                & &self.schedule().known;
            if pairs.is_satisfiable()? {
                let (_, most) = pairs.constant_range(&(high.shift_levels(0, shift) - low))?;
                let Some(most) = most else { return Ok(None) };
                widest = widest.max(most + 1);
            }
        }
        Ok(Some(widest))
    }

    /// The level of the loop, from 0, if it is the same around all the statements that have it.
    pub fn level(&self, statements: &Statements, target: &LoopRef) -> Result<usize> {
        let levels = self.find_loops(statements, target)?.into_iter().map(|(_, level)| level);
        levels.dedup().exactly_one().or_else(|_| {
            impossible(format!("loop {target} is at different levels in these statements"))
        })
    }

    /// Whether threads could share the loop, were it the only parallel one.
    pub fn is_parallel(&self, statements: &Statements, target: &LoopRef) -> Result<bool> {
        for (span, level) in self.find_loops(statements, target)? {
            let mut schedule = self.schedule().clone();
            for leaf in &mut schedule.leaves[span.clone()] {
                leaf.loops.iter_mut().for_each(|each| each.threads = None);
                leaf.loops[level].threads = Some(Threads::default());
            }
            if first_violation(self.dependences(), &schedule, span)?.is_some() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The dependences among the statements.
    pub fn flows(&self, statements: &Statements) -> Result<Vec<Flow<'_>>> {
        let (schedule, leaves) = (self.schedule(), self.leaves(statements)?);
        let mut flows = Vec::new();
        for (&source, &sink) in leaves.iter().cartesian_product(&leaves) {
            let shared =
                schedule.shared(schedule.position(source.number), schedule.position(sink.number));
            for dependence in self.dependences().between(source.statement, sink.statement)?.iter() {
                let pairs = dependence.between(source, sink) & &schedule.known;
                if pairs.is_satisfiable()? {
                    let distance = |at| Affine::level(source.depth() + at) - Affine::level(at);
                    let distances = (0..shared).map(|at| pairs.constant_range(&distance(at)));
                    flows.push(Flow {
                        dependence: dependence.clone(),
                        ends: [source, sink],
                        distances: distances.try_collect()?,
                    });
                }
            }
        }
        Ok(flows)
    }
}
