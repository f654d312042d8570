//! Sorting the statements of a body into loops, in an order that dependences allow.

use std::ops::Range;

use itertools::Itertools;
use petgraph::Direction;
use petgraph::algo::condensation;
use petgraph::graph::{DiGraph, NodeIndex};

use super::edit::Edit;
use super::error::Result;
use crate::analysis::{Dependences, Strength};
use crate::ir::{Affine, Condition, Schedule};
use crate::isl;

/// Positions of leaves that are to share a loop.
pub(super) type Group = Vec<usize>;

/// The pairs of iterations in which one leaf must run before another, within one iteration of the
/// first `level` loops: a condition for each dependence, over the levels of both leaves.
pub fn pairs_within(
    dependences: &Dependences,
    schedule: &Schedule,
    (from, to): (usize, usize),
    level: usize,
) -> isl::Result<Vec<Condition>> {
    let (source, sink) = (&schedule.leaves[from], &schedule.leaves[to]);
    let outer = Condition::pairwise_equal(
        &Affine::levels(0..level),
        &Affine::levels(source.depth()..source.depth() + level),
    );
    let all = dependences.between(source.statement, sink.statement)?;
    let binding = all.iter().filter(|dependence| dependence.strength == Strength::Value);
    Ok(binding
        .map(|dependence| dependence.between(source, sink) & &outer & &schedule.known)
        .collect())
}

/// Orders groups of leaves in a body at depth `level`. Each item of the answer is a cycle: groups,
/// by position, that depend on one another. Where dependences leave a choice, a cycle that
/// `belongs_with` the one before comes next, and else the first given.
pub fn order_groups(
    dependences: &Dependences,
    schedule: &Schedule,
    groups: &[Vec<usize>],
    level: usize,
    belongs_with: impl Fn(&[usize], &[usize]) -> bool,
) -> isl::Result<Vec<Vec<usize>>> {
    let mut graph = DiGraph::<usize, ()>::new();
    let nodes = (0..groups.len()).map(|group| graph.add_node(group)).collect_vec();
    for (from, to) in
        (0..groups.len()).cartesian_product(0..groups.len()).filter(|(from, to)| from != to)
    {
        'search: for (&source, &sink) in groups[from].iter().cartesian_product(&groups[to]) {
            for pairs in pairs_within(dependences, schedule, (source, sink), level)? {
                if pairs.is_satisfiable()? {
                    graph.add_edge(nodes[from], nodes[to], ());
                    break 'search;
                }
            }
        }
    }
    let mut cycles = condensation(graph, true);
    cycles.node_weights_mut().for_each(|cycle| cycle.sort_unstable());
    let mut ordered: Vec<Vec<usize>> = Vec::new();
    loop {
        let rank = |&node: &NodeIndex| {
            let continues = ordered.last().is_some_and(|last| belongs_with(last, &cycles[node]));
            (!continues, cycles[node][0])
        };
        let Some(next) = cycles.externals(Direction::Incoming).min_by_key(rank) else {
            return Ok(ordered);
        };
        ordered.extend(cycles.remove_node(next));
    }
}

impl Edit<'_> {
    /// Distributes the loop at `level` over `span` as far as dependences allow, keeping leaves of
    /// one class together where they can be. Gives the spans of the loops that result.
    pub fn separate<K: PartialEq>(
        &mut self,
        span: Range<usize>,
        level: usize,
        classes: &[K],
    ) -> Result<Vec<Range<usize>>> {
        if !classes.iter().all_equal() {
            let singles = span.clone().map(|leaf| vec![leaf]).collect_vec();
            let alike =
                |a: &[usize], b: &[usize]| a.iter().chain(b).map(|&at| &classes[at]).all_equal();
            let cycles = order_groups(self.dependences, &self.schedule, &singles, level, alike)?;
            let merged = cycles
                .into_iter()
                .coalesce(|a, b| if alike(&a, &b) { Ok([a, b].concat()) } else { Err((a, b)) });
            let groups =
                merged.map(|group| group.into_iter().map(|at| span.start + at).collect()).collect();
            self.rearrange(span.clone(), level, groups);
        }
        Ok(self.schedule.branches(span, level))
    }

    /// Gives each of `parts` a copy of the loop at `level`, legal or not. The loop's other leaves
    /// go before, between or after, or with a part if they cannot leave it.
    pub fn force_apart(
        &mut self,
        span: Range<usize>,
        level: usize,
        parts: Vec<Group>,
    ) -> Result<()> {
        let others = span
            .clone()
            .filter(|leaf| !parts.iter().flatten().contains(leaf))
            .map(|leaf| (vec![leaf], false));
        let mut starts = parts.iter().map(|part| part[0]).sorted();
        let placed = parts.iter().map(|part| (starts.next(), (part.clone(), true))).collect_vec();
        let all = placed
            .into_iter()
            .chain(others.map(|other| (Some(other.0[0]), other)))
            .sorted()
            .map(|(_, group)| group);
        let (groups, is_part): (Vec<Group>, Vec<bool>) = all.unzip();
        let cycles = order_groups(self.dependences, &self.schedule, &groups, level, |_, _| false)?;
        let mut result: Vec<(Group, bool)> = Vec::new();
        for cycle in cycles {
            let has_part = cycle.iter().any(|&group| is_part[group]);
            for (nth, group) in cycle.into_iter().enumerate() {
                let joins = |last_is_part: bool| {
                    !(last_is_part && is_part[group]) && (nth > 0 || !(has_part || last_is_part))
                };
                match result.last_mut() {
                    Some((last, last_is_part)) if joins(*last_is_part) => {
                        last.extend(&groups[group]);
                        *last_is_part |= is_part[group];
                    }
                    _ => result.push((groups[group].clone(), is_part[group])),
                }
            }
        }
        self.rearrange(span, level, result.into_iter().map(|(group, _)| group).collect());
        Ok(())
    }

    /// Replaces `span` by one branch at `level` for each group. A group keeps its textual order.
    pub fn rearrange(&mut self, span: Range<usize>, level: usize, groups: Vec<Group>) {
        let old = &self.schedule;
        let mut leaves = Vec::new();
        for group in groups {
            let mut previous = None;
            for at in group.into_iter().sorted() {
                let mut leaf = old.leaves[at].clone();
                leaf.shared =
                    previous.map_or(level, |previous| old.shared(previous, at).max(level + 1));
                leaves.push(leaf);
                previous = Some(at);
            }
        }
        leaves[0].shared = old.leaves[span.start].shared;
        self.schedule.leaves.splice(span, leaves);
    }

    /// Makes leaves that have come to share a loop agree on how it runs, as the first has it.
    pub fn harmonize(&mut self) {
        for at in 1..self.schedule.leaves.len() {
            let [previous, leaf] =
                self.schedule.leaves.get_disjoint_mut([at - 1, at]).expect("they are neighbours");
            for (each, first) in leaf.loops.iter_mut().zip(&previous.loops).take(leaf.shared) {
                (each.lanes, each.jam, each.unroll, each.threads) =
                    (first.lanes, first.jam, first.unroll, first.threads);
                each.curve = first.curve;
                each.pragmas.clone_from(&first.pragmas);
            }
        }
    }
}
