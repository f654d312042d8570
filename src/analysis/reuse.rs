//! Which loops come back to the same data.

use itertools::Itertools;

use crate::ir::{Access, Affine, Leaf, Region, Subscript};

/// References to one array whose subscripts differ only by constants, so that they reuse data in
/// the same directions and reuse each other's.
#[derive(Debug, Clone, PartialEq)]
pub struct UniformSet {
    /// The distinct references, in terms of the leaf's levels. There is at least one.
    pub members: Vec<Access>,
    /// Whether one of them is written.
    pub is_written: bool,
}

/// What the next iteration of a loop finds of the data that this one touched.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reuse {
    /// The same cell.
    Temporal,
    /// A cell that another member of the set touched.
    Group,
    /// A neighbouring cell, most often in the same cache line.
    Spatial,
}

impl UniformSet {
    /// The reference that stands for the set.
    pub fn leader(&self) -> &Access {
        &self.members[0]
    }

    /// The best reuse along `level`, if there is any.
    pub fn reuse(&self, level: usize) -> Option<Reuse> {
        let leader = self.leader();
        if !leader.uses(level) {
            return Some(Reuse::Temporal);
        }
        let moved = |member: &Access, steps: i64| {
            member.map(&|at| at.with(level, &(Affine::level(level) + steps)))
        };
        let meets = |member| (1..=NEAR).any(|steps| self.members.contains(&moved(member, steps)));
        if self.members.iter().any(meets) {
            return Some(Reuse::Group);
        }
        self.stride(level).filter(|stride| stride.abs() <= NEAR).map(|_| Reuse::Spatial)
    }

    /// How many cells the address moves with each step of `level`, if it stays in its row.
    pub fn stride(&self, level: usize) -> Option<i64> {
        self.leader().stride(level)
    }
}

/// Further apart than this, in iterations or cells, two accesses are not counted as reuse.
const NEAR: i64 = 4;

/// The uniformly generated sets among a leaf's array references.
pub fn uniform_sets(region: &Region, leaf: &Leaf) -> Vec<UniformSet> {
    let shape = |access: &Access| {
        let linear = access.subscripts.iter().map(|subscript| match subscript {
            Subscript::Affine(at) => Subscript::Affine(at.clone() - at.offset()),
            computed => computed.clone(),
        });
        (access.variable, linear.collect_vec())
    };
    let mut sets: Vec<UniformSet> = Vec::new();
    for reference in region.statements[leaf.statement].action.references() {
        let access = reference.access.map(&|at| leaf.place(at));
        if access.subscripts.is_empty() {
            continue;
        }
        match sets.iter_mut().find(|set| shape(set.leader()) == shape(&access)) {
            Some(set) => {
                set.is_written |= reference.writes;
                if !set.members.contains(&access) {
                    set.members.push(access);
                }
            }
            None => sets.push(UniformSet { members: vec![access], is_written: reference.writes }),
        }
    }
    sets
}
