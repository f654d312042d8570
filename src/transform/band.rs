//! Making an imperfect nest fit for a step on several of its loops.
//!
//! Statements that lack some of the loops are split off where dependences allow. The others are
//! embedded: given one iteration of each loop they lack.

use std::ops::Range;

use itertools::Itertools;

use super::edit::Edit;
use super::error::{Result, impossible};
use super::regroup::pairs_within;
use super::step::LoopRef;
use crate::ir::{Affine, Condition, Leaf, Loop, unused_name};

/// Leaves under one loop that all have the same of a step's loops.
pub(super) struct Band {
    pub span: Range<usize>,
    /// The level of that one loop.
    pub top: usize,
    /// The positions, among the step's loops, of those that these leaves have.
    pub present: Vec<usize>,
    /// For each leaf, the levels of those loops.
    pub levels: Vec<Vec<usize>>,
}

impl Edit<'_> {
    /// The bands in which the chosen statements have `loops`. `top` gives the outermost level that
    /// the step disturbs for a leaf with the loops at these levels, or nothing to leave it alone.
    pub fn bands(
        &mut self,
        loops: &[LoopRef],
        top: impl Fn(&Leaf, &[usize]) -> Option<usize>,
    ) -> Result<Vec<Band>> {
        for target in loops {
            self.find(target)?;
        }
        let levels_in =
            |leaf: &Leaf| loops.iter().filter_map(|each| each.level_in(leaf)).collect_vec();
        if self.chosen_leaves().any(|(_, leaf)| !levels_in(leaf).iter().all_unique()) {
            return impossible("the step names one loop twice");
        }
        let top_of = |edit: &Self, at: usize| {
            let leaf = &edit.schedule.leaves[at];
            edit.is_chosen(at).then(|| top(leaf, &levels_in(leaf))).flatten()
        };
        let mut bands = Vec::new();
        let mut open = vec![(0..self.schedule.leaves.len(), 0)];
        while let Some((body, level)) = open.pop() {
            for span in self.schedule.branches(body, level) {
                if !span.clone().any(|at| top_of(self, at) == Some(level)) {
                    if span.clone().any(|at| top_of(self, at).is_some()) {
                        open.push((span, level + 1));
                    }
                    continue;
                }
                let identity = |at: usize, each: &LoopRef| {
                    let level = each.level_in(&self.schedule.leaves[at])?;
                    Some((level, self.schedule.span_of(at, level).start))
                };
                let class = |at| {
                    top_of(self, at)
                        .map(|_| loops.iter().map(|each| identity(at, each)).collect_vec())
                };
                let classes = span.clone().map(class).collect_vec();
                for part in self.separate(span, level, &classes)? {
                    if part.clone().any(|at| top_of(self, at) == Some(level)) {
                        bands.push(self.complete(part, level, loops)?);
                    } else if part.clone().any(|at| top_of(self, at).is_some()) {
                        open.push((part, level + 1));
                    }
                }
            }
        }
        Ok(bands)
    }

    /// The bands in which the chosen statements have a loop at each of `levels`. The last comes
    /// first, so that adding leaves to one leaves the positions of the next as they are.
    pub fn full_bands(&mut self, levels: Range<usize>) -> Result<Vec<Range<usize>>> {
        let loops = levels.clone().map(|level| LoopRef::Level(level as i64 + 1)).collect_vec();
        let bands =
            self.bands(&loops, |leaf, _| (leaf.depth() >= levels.end).then_some(levels.start))?;
        Ok(bands.into_iter().map(|band| band.span).sorted_by_key(|span| span.start).rev().collect())
    }

    /// Gives every leaf of `span` each of `loops` that a chosen one has.
    fn complete(&mut self, span: Range<usize>, top: usize, loops: &[LoopRef]) -> Result<Band> {
        let mut present = Vec::new();
        // Names, since embedding moves levels.
        let mut names: Vec<Vec<Option<String>>> = vec![Vec::new(); span.len()];
        for (position, target) in loops.iter().enumerate() {
            let own = |at: usize| {
                target.level_in(&self.schedule.leaves[at]).filter(|&level| level >= top)
            };
            let hosts = span
                .clone()
                .filter(|&at| self.is_chosen(at))
                .filter_map(|at| Some((at, own(at)?)))
                .collect_vec();
            if hosts.is_empty() {
                continue;
            }
            present.push(position);
            for (at, names) in span.clone().zip(&mut names) {
                let shared =
                    hosts.iter().find(|&&(host, level)| level < self.schedule.shared(host, at));
                // A level means nothing to a statement that the step did not choose.
                let namesake = || {
                    self.schedule.leaves[at]
                        .level_of(&self.schedule.leaves[hosts[0].0].loops[hosts[0].1].name)
                };
                let own = if self.is_chosen(at) {
                    own(at)
                } else {
                    namesake().filter(|&level| level >= top)
                };
                let level = own.or(shared.map(|&(_, level)| level));
                let name = level.map(|level| self.schedule.leaves[at].loops[level].name.clone());
                names.push(name.filter(|name| !names.iter().flatten().contains(name)));
            }
        }
        for (column, guest) in (0..present.len()).cartesian_product(span.clone()) {
            if names[guest - span.start][column].is_none() {
                let level = |at: usize| {
                    self.schedule.leaves[at].level_of(names[at - span.start][column].as_ref()?)
                };
                let hosts = span.clone().filter_map(|at| Some((at, level(at)?))).collect_vec();
                names[guest - span.start][column] = Some(self.embed(guest, &hosts, top)?);
            }
        }
        let levels = |(at, names): (usize, Vec<Option<String>>)| {
            names
                .iter()
                .flatten()
                .filter_map(|name| self.schedule.leaves[at].level_of(name))
                .collect()
        };
        Ok(Band { levels: span.clone().zip(names).map(levels).collect(), span, top, present })
    }

    /// Gives `guest` one iteration of the loop that each host has at its level, and names it.
    fn embed(&mut self, guest: usize, hosts: &[(usize, usize)], top: usize) -> Result<String> {
        let nearest = hosts.iter().max_by_key(|&&(host, _)| self.schedule.shared(host, guest));
        let Some(&(host, host_level)) = nearest else {
            return impossible("the step names one loop twice");
        };
        let (visitor, owner) = (&self.schedule.leaves[guest], &self.schedule.leaves[host]);
        let shared = self.schedule.shared(host, guest).min(host_level);
        let ends = owner.domain.range(&Affine::level(host_level), shared)?.map(|(first, last)| {
            // Bounds such as `k < j` make the iteration after the last the natural place.
            let (end, offsets) = if guest < host { (first, [0, -1]) } else { (last, [1, 0]) };
            end.values()
                .into_iter()
                .flat_map(|value| offsets.map(|offset| value.clone() + offset))
                .collect_vec()
        });
        let candidates =
            ends.into_iter().flatten().chain(Affine::levels(top..visitor.depth())).collect_vec();
        let mut value = &candidates[0];
        for candidate in &candidates {
            if self.keeps_direction(guest, candidate, hosts, top)? {
                value = candidate;
                break;
            }
        }
        // Inside every loop that it shares, so that no other leaf's levels move.
        let next_shares = self.schedule.leaves.get(guest + 1).map_or(0, |next| next.shared);
        let level = host_level.min(visitor.depth()).max(visitor.shared).max(next_shares);
        let name =
            unused_name(&owner.loops[host_level].name, |name| visitor.level_of(name).is_some());
        let leaf = &mut self.schedule.leaves[guest];
        leaf.insert_loop(level, Loop::named(&name));
        leaf.domain =
            Condition::equal(Affine::level(level), value.shift_levels(level, 1)) & &leaf.domain;
        Ok(name)
    }

    /// Whether no dependence would run backwards along the loop if `guest` sat at `value` in it.
    fn keeps_direction(
        &self,
        guest: usize,
        value: &Affine,
        hosts: &[(usize, usize)],
        top: usize,
    ) -> Result<bool> {
        for &(host, level) in hosts {
            let ends = [(guest, value.clone()), (host, Affine::level(level))];
            for ((from, earlier), (to, later)) in [(&ends[0], &ends[1]), (&ends[1], &ends[0])] {
                let backwards = Condition::less(
                    later.shift_levels(0, self.schedule.leaves[*from].depth()),
                    earlier,
                );
                for pairs in pairs_within(self.dependences, &self.schedule, (*from, *to), top)? {
                    if (pairs & &backwards).is_satisfiable()? {
                        return Ok(false);
                    }
                }
            }
        }
        Ok(true)
    }
}
