//! Splits off the edges of a nest where only they stand in the way of vectors.

use itertools::Itertools;

use super::plan::{Part, Plan, at_level, statements};
use crate::ir::{Condition, Leaf, Names, doubtful_reads, surely_touched};
use crate::transform::Primitive;

/// Edges that hold more of the instances than this are no edges.
const LARGEST_SHARE: f64 = 0.25;

/// The nest with its edges split off, if it has any.
pub fn split_off_edges<'a>(before: &Plan<'a>, part: Part) -> Option<Plan<'a>> {
    let heavy = before.heaviest(part);
    let inside = Condition::all(before.body(heavy).into_iter().map(|leaf| regular(before, leaf)));
    let inside = (inside.clone() & &heavy.domain).simplified().ok()?.given(&heavy.domain).ok()?;
    let is_bound = |part: &Condition| matches!(part, Condition::NonNegative(_));
    if inside == Condition::TRUE || !inside.conjuncts().iter().all(is_bound) {
        return None;
    }
    let mut plan = before.clone();
    plan.heading(format!(
        "{}: the edges are irregular, and run apart.",
        statements(&before.numbers(part))
    ));
    for bound in inside.conjuncts().iter().sorted_by_key(|bound| bound.depth()) {
        let level = bound.depth().checked_sub(1).filter(|&level| level >= part.top)?;
        let level = if level + 1 == heavy.depth() { part.top } else { level };
        let condition = before.region().names_at(heavy).condition(bound).to_string();
        let members = plan.numbers(plan.around(heavy.number, level));
        plan.step(&members, Primitive::Split { target: at_level(level), condition })?;
    }
    let count = |plan: &Plan| plan.context.trips.instances(plan.leaf(heavy.number));
    plan.clone().if_legal(part).filter(|_| count(&plan) >= (1.0 - LARGEST_SHARE) * count(before))
}

/// Where each load in the arms of a leaf's choices may be done early.
fn early_loads(plan: &Plan, leaf: &Leaf) -> Vec<Condition> {
    let action = plan.region().statements[leaf.statement].action.map(&|value| leaf.place(value));
    let action = action.as_selection();
    let each = doubtful_reads(&action).into_iter();
    each.map(|cell| surely_touched(plan.region(), cell, leaf.depth()).unwrap_or(Condition::FALSE))
        .collect()
}

/// Where a leaf needs no masks, but for loads that need them everywhere.
fn regular(plan: &Plan, leaf: &Leaf) -> Condition {
    let is_met = |safe: &Condition| (safe.clone() & &leaf.domain).is_satisfiable().unwrap_or(false);
    Condition::all(early_loads(plan, leaf).into_iter().filter(is_met))
}

impl Plan<'_> {
    /// Whether a leaf can be one assignment that makes all its loads in every iteration.
    pub fn has_plain_loads(&self, leaf: &Leaf) -> bool {
        let action = self.region().statements[leaf.statement].action.as_selection();
        let is_safe = |safe: &Condition| leaf.domain.implies(safe).unwrap_or(false);
        action.as_assignment().is_some() && early_loads(self, leaf).iter().all(is_safe)
    }
}
