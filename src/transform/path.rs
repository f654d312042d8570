//! Paths, as Locus has them: `0.2` is the third loop or statement in the region's first loop.
//!
//! A path means what is there when a step begins, so each loop wears its own as a label for the
//! length of the step.

use itertools::Itertools;

use crate::ir::Schedule;

/// No label begins with a digit.
pub(super) fn is_path(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_digit())
}

/// For each leaf, the position of each of its loops in the body around, and then its own.
fn paths(schedule: &Schedule) -> impl Iterator<Item = Vec<usize>> {
    schedule.leaves.iter().scan(Vec::new(), |path: &mut Vec<usize>, leaf| {
        path.truncate(leaf.shared + 1);
        if let Some(position) = path.last_mut() {
            *position += 1;
        }
        path.resize(leaf.depth() + 1, 0);
        Some(path.clone())
    })
}

/// The numbers of the leaves at or under a path.
pub(super) fn numbers(schedule: &Schedule, text: &str) -> Vec<usize> {
    let Ok(wanted): Result<Vec<usize>, _> = text.split('.').map(str::parse).collect() else {
        return Vec::new();
    };
    let found = schedule.leaves.iter().zip(paths(schedule));
    found.filter(|(_, path)| path.starts_with(&wanted)).map(|(leaf, _)| leaf.number).collect()
}

pub(super) fn attach(schedule: &mut Schedule) {
    for (path, leaf) in paths(schedule).collect_vec().into_iter().zip(&mut schedule.leaves) {
        for (level, each) in leaf.loops.iter_mut().enumerate() {
            each.labels.push(path[..=level].iter().join("."));
        }
    }
}

pub(super) fn detach(schedule: &mut Schedule) {
    for each in schedule.leaves.iter_mut().flat_map(|leaf| &mut leaf.loops) {
        each.labels.retain(|label| !is_path(label));
    }
}
