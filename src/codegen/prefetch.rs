//! Places the prefetches that steps asked for, each as far out as its address allows.

use itertools::Itertools;

use super::program::{Effect, Home, Program, Side};
use crate::ir::{Access, Affine, Condition, Storage};

pub fn insert(program: &mut Program) {
    for leaf in program.schedule.leaves.clone() {
        for (level, each) in leaf.loops.iter().enumerate() {
            for prefetch in &each.prefetches {
                let is_wanted = |access: &&Access| {
                    program[access.variable].origin == prefetch.variable && access.uses(level)
                };
                let references =
                    program.references(leaf.number).into_iter().map(|reference| reference.access);
                let later = Affine::level(level) + prefetch.distance as i64;
                let wanted =
                    references.filter(is_wanted).filter(|access| needs_no_load(program, access));
                for access in wanted
                    .map(|access| access.map(&|at| at.with(level, &later)))
                    .unique()
                    .collect_vec()
                {
                    let depth =
                        (0..leaf.depth()).rfind(|&level| access.uses(level)).unwrap_or(level) + 1;
                    program.add_leaf(
                        Side::Before,
                        (leaf.number, depth),
                        Vec::new(),
                        Condition::TRUE,
                        Effect::Prefetch(access),
                    );
                }
            }
        }
    }
}

/// A load on the way to the address could run past the end of its array.
fn needs_no_load(program: &Program, access: &Access) -> bool {
    let is_users = program[access.variable].home == Home::User;
    access.cell().is_some()
        && !(is_users && matches!(program.region[access.variable].storage, Storage::Rows { .. }))
}
