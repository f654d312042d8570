//! Which memory level serves each uniformly generated set of a sweep, and why.

use itertools::Itertools;

use super::cost::footprint;
use super::plan::{Part, Plan};
use crate::analysis::{Reuse, UniformSet, uniform_sets};
use crate::ir::{Leaf, Names};

/// Notes where the heaviest statement finds each of its arrays.
pub fn explain(plan: &mut Plan, part: Part) {
    let leaf = plan.heaviest(part).clone();
    for set in uniform_sets(plan.region(), &leaf) {
        let reference = plan.region().names_at(&leaf).access(set.leader());
        plan.note(match home(plan, &leaf, &set) {
            Some((level, along)) => {
                format!("{level}: {reference}, which is reused along {}.", leaf.loops[along].name)
            }
            None => format!("Streamed: {reference}, which no cache holds until its next use."),
        });
    }
}

/// The names of the arrays that a leaf streams through.
pub fn streams(plan: &Plan, leaf: &Leaf) -> Vec<String> {
    let sets =
        uniform_sets(plan.region(), leaf).into_iter().filter(|set| home(plan, leaf, set).is_none());
    sets.map(|set| plan.region()[set.leader().variable].name.clone()).unique().collect()
}

/// The memory level that holds the set between uses, and the loop that comes back to it.
fn home(plan: &Plan, leaf: &Leaf, set: &UniformSet) -> Option<(String, usize)> {
    let along = (0..leaf.depth())
        .rfind(|&level| matches!(set.reuse(level), Some(Reuse::Temporal | Reuse::Group)))?;
    if along + 1 == leaf.depth() && set.reuse(along) == Some(Reuse::Temporal) {
        return Some(("Registers".to_owned(), along));
    }
    let between_uses = footprint(plan, plan.span(plan.around(leaf.number, along)), along + 1);
    let cache =
        plan.context.machine.caches.iter().position(|cache| between_uses <= cache.bytes as f64)?;
    Some((format!("L{}", cache + 1), along))
}
