//! The one legality check: does a schedule keep every dependence, at every size?
//!
//! A jammed or vectorised loop runs groups of up to its width of iterations together. Groups run in
//! order; within one, the loops inside come first and the iterations last. Consecutive statements
//! run together for each iteration or vector, and a vector statement reads before it writes. The
//! check holds wherever groups begin, so code generation may cut them as it likes.

use std::collections::BTreeSet;
use std::ops::{ControlFlow, Range};

use super::accumulator::{accumulator, can_be_atomic, subtotal};
use super::copies::CopyGroup;
use super::counterexample::Fault;
use super::dependence::{Dependence, Dependences, Kind, Strength};
use crate::ir::{Access, Affine, Condition, Leaf, Schedule, VariableId};
use crate::isl::Result;

/// Pairs of iterations that a schedule gets wrong.
#[derive(Debug, Clone)]
pub struct Violation {
    /// The position of the first leaf, the cell in terms of its statement's counters, and whether
    /// it writes.
    pub first: (usize, Access, bool),
    /// The same for the second leaf.
    pub second: (usize, Access, bool),
    /// What goes wrong.
    pub fault: Fault,
    /// Over the first leaf's levels and then the second's.
    pub pairs: Condition,
}

/// A way in which the schedule would change the result, if there is one among `leaves`.
pub fn first_violation(
    dependences: &Dependences,
    schedule: &Schedule,
    leaves: Range<usize>,
) -> Result<Option<Violation>> {
    let mut found = None;
    let groups = CopyGroup::all(dependences.region(), schedule);
    let takes_turns = |(leaf, access, _): &(usize, Access, bool)| {
        let holds = |group: &&CopyGroup| {
            group.inside.iter().any(|it| it.leaf == *leaf && it.access == access)
        };
        can_be_atomic(dependences, &schedule.leaves[*leaf])
            || groups
                .iter()
                .find(holds)
                .is_some_and(|it| subtotal(dependences, schedule, it).is_some())
    };
    let binds = |dependence: &Dependence| dependence.strength != Strength::Storage;
    each_violation(dependences, schedule, leaves.clone(), binds, |dependence, violation| {
        let races = || {
            let has_total =
                schedule.leaves[violation.first.0].threads().is_some_and(|(level, _)| {
                    let span = schedule.span_of(violation.first.0, level);
                    accumulator(dependences, schedule, (span, level), dependence.variable())
                        .is_some()
                });
            !has_total && ![&violation.first, &violation.second].into_iter().all(takes_turns)
        };
        if dependence.strength == Strength::Reduction
            && !(matches!(violation.fault, Fault::Parallel(_)) && races())
        {
            return ControlFlow::Continue(());
        }
        found = Some(violation);
        ControlFlow::Break(())
    })?;
    for group in groups {
        if found.is_none() && leaves.contains(&group.span.start) {
            found = group.conflict(schedule)?;
        }
    }
    Ok(found)
}

/// The liberties that a legal schedule takes, which its code must make good: variables that need
/// buffers, and variables whose reductions are reordered.
pub fn broken_freedoms(
    dependences: &Dependences,
    schedule: &Schedule,
) -> Result<(BTreeSet<VariableId>, BTreeSet<VariableId>)> {
    let region = dependences.region();
    let (mut overwritten, mut reordered) = (BTreeSet::new(), BTreeSet::new());
    // Temporaries that nothing reads afterwards get their buffers in any case.
    let is_open = |dependence: &Dependence| match dependence.strength {
        Strength::Value => false,
        Strength::Reduction => true,
        Strength::Storage => region[dependence.variable()].outlives,
    };
    let mut any_open =
        (0..region.statements.len()).any(|statement| dependences.reduction(statement).is_some());
    for (id, variable) in region.each_variable() {
        any_open |= variable.outlives && !dependences.lifetimes(id)?.is_empty();
    }
    if any_open {
        each_violation(
            dependences,
            schedule,
            0..schedule.leaves.len(),
            is_open,
            |dependence, _| {
                match dependence.strength {
                    Strength::Storage => overwritten.insert(dependence.variable()),
                    _ => reordered.insert(dependence.variable()),
                };
                ControlFlow::Continue(())
            },
        )?;
    }
    Ok((overwritten, reordered))
}

fn each_violation(
    dependences: &Dependences,
    schedule: &Schedule,
    leaves: Range<usize>,
    is_wanted: impl Fn(&Dependence) -> bool,
    mut visit: impl FnMut(&Dependence, Violation) -> ControlFlow<()>,
) -> Result<()> {
    let original = &dependences.region().schedule;
    let kept = schedule.leaves.iter().map(|leaf| kept_levels(original, leaf)).collect::<Vec<_>>();
    for from in leaves.clone() {
        for to in leaves.clone() {
            let (source, sink) = (&schedule.leaves[from], &schedule.leaves[to]);
            if !dependences.may_conflict(source.statement, sink.statement) {
                continue;
            }
            let shared = schedule.shared(from, to);
            let is_as_written = shared <= kept[from].min(kept[to])
                && shared == original.shared(source.statement, sink.statement)
                && from.cmp(&to) == source.statement.cmp(&sink.statement);
            if is_as_written || (shared == 0 && from < to) {
                continue;
            }
            for dependence in dependences.between(source.statement, sink.statement)?.iter() {
                let violations = if is_wanted(dependence) {
                    check(dependence, schedule, from, to)?
                } else {
                    Vec::new()
                };
                for (fault, pairs) in violations {
                    let first =
                        (from, dependence.source_access.clone(), dependence.kind != Kind::Anti);
                    let second =
                        (to, dependence.sink_access.clone(), dependence.kind != Kind::Flow);
                    if visit(dependence, Violation { first, second, fault, pairs }).is_break() {
                        return Ok(());
                    }
                }
            }
        }
    }
    Ok(())
}

/// How many of a leaf's outer loops are still the source's, and run one iteration at a time.
fn kept_levels(original: &Schedule, leaf: &Leaf) -> usize {
    let counters = leaf.counters.iter().zip(&original.leaves[leaf.statement].counters);
    counters
        .zip(&leaf.loops)
        .take_while(|((now, then), each)| {
            now == then && each.width() == 1 && each.threads.is_none() && each.curve.is_none()
        })
        .count()
}

/// The ways in which the schedule breaks one dependence between two leaves.
fn check(
    dependence: &Dependence,
    schedule: &Schedule,
    from: usize,
    to: usize,
) -> Result<Vec<(Fault, Condition)>> {
    let (source, sink) = (&schedule.leaves[from], &schedule.leaves[to]);
    let shared = schedule.shared(from, to);
    let distance = |level| Affine::level(source.depth() + level) - Affine::level(level);
    let mut open = dependence.between(source, sink) & &schedule.known;
    let mut suspects = Vec::new();
    let mut group = None;
    let threaded = source.threads().map_or(0..0, |(level, it)| level..level + it.joined + 1);
    for (level, each) in source.loops[..shared].iter().enumerate() {
        if !open.is_satisfiable()? {
            break;
        }
        if each.curve.is_some() {
            suspects.push((Fault::Curved(level), !Condition::equal(distance(level), 0) & &open));
        }
        if threaded.contains(&level) {
            suspects.push((Fault::Parallel(level), !Condition::equal(distance(level), 0) & &open));
        }
        let fault = group.map_or(Fault::Reversed, Fault::Grouped);
        suspects.push((fault, Condition::less(distance(level), 0) & &open));
        // Widths count iterations, which a strided loop spreads out.
        let reach = if each.width() > 1 {
            each.width() as i64 * schedule.stride(from, level)?.0
        } else {
            1
        };
        // The terms of a reduction may also come backwards within a group.
        let least = if dependence.strength == Strength::Reduction { 1 - reach } else { 0 };
        open = open
            & if reach == 1 {
                Condition::equal(distance(level), 0)
            } else {
                Condition::within(least, &distance(level), reach - 1)
            };
        group = group.or((reach > 1).then_some(level));
    }
    if from >= to && open.is_satisfiable()? {
        if schedule.leaves[to..=from].iter().all(|leaf| leaf.depth() == shared) {
            for (level, each) in source.loops.iter().enumerate().filter(|(_, each)| each.jam > 1) {
                open = open
                    & Condition::less(
                        distance(level),
                        each.lanes as i64 * schedule.stride(from, level)?.0,
                    );
            }
        }
        if from != to || dependence.kind != Kind::Anti {
            suspects.push((group.map_or(Fault::Reversed, Fault::Grouped), open));
        }
    }
    let mut violations = Vec::new();
    for (fault, pairs) in suspects {
        if pairs.is_satisfiable()? {
            violations.push((fault, pairs));
        }
    }
    Ok(violations)
}
