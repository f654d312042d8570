//! `schedule(s)` lets isl order the nests that hold the statements, after Pluto's algorithm: it
//! fuses, shifts and skews until dependences are short and as many loops as possible can be tiled.
//! With `fuse: false` it keeps apart what it can. The loops are called `c1`, `c2` and so on by
//! their level, and the step gives those names.
//!
//! ```text
//! for t                for c1
//!   for i        =>      for c2
//!     S(t, i)              S(c1, c2 - c1)
//! ```
//!
//! It is refused after steps that it would undo, such as `vectorize` and `datacopy`.

use itertools::Itertools;

use super::edit::Edit;
use super::error::{Result, impossible};
use super::regroup::pairs_within;
use crate::ir::{Affine, Condition, Leaf, Loop, Precedes, best_order};

/// A leaf's place in the new order.
struct Placed {
    leaf: Leaf,
    /// What remains of its time, last value first.
    time: Vec<Affine>,
    /// The value of each of its new loops so far.
    loops: Vec<Affine>,
}

pub(super) fn schedule(edit: &mut Edit, fuse: bool) -> Result<Vec<String>> {
    let chosen = edit.chosen_leaves().map(|(at, _)| edit.schedule.span_of(at, 0));
    let span = chosen.reduce(|a, b| a.start..b.end).expect("a step has a statement");
    let (mut live, mut dead) = (Vec::new(), Vec::new());
    for at in span.clone() {
        let leaf = &edit.schedule.leaves[at];
        let is_plain =
            |each: &Loop| *each == Loop { labels: each.labels.clone(), ..Loop::named(&each.name) };
        if !leaf.copies.is_empty() || !leaf.loops.iter().all(is_plain) {
            return impossible(
                "schedule makes new loops, so it must come before unrolling, vectors, threads, copies, prefetches and pragmas",
            );
        }
        if leaf.domain.is_satisfiable()? {
            live.push(at);
        } else {
            dead.push(Leaf { shared: 0, ..leaf.clone() });
        }
    }
    let mut needs = Vec::new();
    for (from, to) in (0..live.len()).cartesian_product(0..live.len()) {
        let each = pairs_within(edit.dependences, &edit.schedule, (live[from], live[to]), 0)?;
        needs.extend(each.into_iter().map(|pairs| Precedes { from, to, pairs }));
    }
    let leaves = live.iter().map(|&at| edit.schedule.leaves[at].clone()).collect_vec();
    let times = best_order(&leaves, &needs, fuse)?.into_iter();
    let unplaced = leaves.into_iter().zip(times).map(|(leaf, time)| Placed {
        leaf,
        time: time.into_iter().rev().collect(),
        loops: Vec::new(),
    });
    let placed = arrange(unplaced.collect(), 0);
    let deepest = placed.iter().map(|each| each.loops.len()).max().unwrap_or(0);
    let names = (1..=deepest).map(|level| format!("c{level}")).collect_vec();
    let reordered = placed.iter().map(|each| each.leaf.clone()).chain(dead);
    edit.schedule.leaves.splice(span.clone(), reordered);
    for (offset, Placed { leaf, loops, .. }) in placed.iter().enumerate().rev() {
        let (at, depth) = (span.start + offset, leaf.depth());
        let relation =
            Condition::pairwise_equal(loops, &Affine::levels(depth..depth + loops.len()));
        let loops = names[..loops.len()].iter().map(Loop::named).collect_vec();
        edit.replace_loops(at, 0..depth, &loops, &relation)?;
        edit.schedule.leaves[at].shared = leaf.shared;
    }
    Ok(names)
}

/// Sorts leaves that share `level` loops. A value of time that is a constant for all of them puts
/// them in sequence, and any other is a loop. The first leaf shares `level` with the one before.
fn arrange(mut leaves: Vec<Placed>, level: usize) -> Vec<Placed> {
    let next: Option<Vec<Affine>> = leaves.iter_mut().map(|each| each.time.pop()).collect();
    let mut arranged = match next.filter(|values| !values.is_empty()) {
        None => {
            leaves.iter_mut().for_each(|each| each.leaf.shared = level);
            leaves
        }
        Some(values) if values.iter().all(|value| value.as_constant().is_some()) => {
            let sorted = values.into_iter().zip(leaves).sorted_by_key(|(at, _)| at.offset());
            let groups = sorted.chunk_by(|(at, _)| at.offset());
            let groups = groups.into_iter().map(|(_, group)| group.map(|(_, each)| each).collect());
            groups.flat_map(|group| arrange(group, level)).collect()
        }
        Some(values) => {
            leaves.iter_mut().zip(values).for_each(|(each, value)| each.loops.push(value));
            arrange(leaves, level + 1)
        }
    };
    arranged.iter_mut().take(1).for_each(|first| first.leaf.shared = level);
    arranged
}
