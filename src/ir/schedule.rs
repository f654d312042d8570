//! The order in which instances of statements run: a tree of named loops.
//!
//! The tree is stored as its leaves, left to right. Each leaf lists the loops around it and says
//! how many of them it shares with the leaf before, so a step rewrites leaves and never syntax.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Access, Affine, BinaryOp, Condition, VariableId};
use crate::isl;

/// A tree of loops.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Schedule {
    /// In textual order.
    pub leaves: Vec<Leaf>,
    /// Facts about the parameters that the order relies on. They are tested on entry.
    pub known: Condition,
    /// The steps behind it that no check vouches for, as a recipe spells them.
    pub unchecked: Vec<String>,
}

/// Some instances of one statement. Its levels are its `loops`, each of which rises.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Leaf {
    /// What recipes call it. The pieces of a split statement get numbers of their own.
    pub number: usize,
    /// Its position in the region's statements.
    pub statement: usize,
    /// Outermost first.
    pub loops: Vec<Loop>,
    /// How many outer loops it shares with the leaf before it.
    pub shared: usize,
    /// The iterations at which it runs.
    pub domain: Condition,
    /// The statement's own counters at an iteration. No two iterations give the same.
    pub counters: Vec<Affine>,
    /// The copies that it uses in place of the user's arrays.
    pub copies: Vec<DataCopy>,
}

/// A loop, as one leaf sees it. Leaves that share a loop agree on how it runs.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Loop {
    /// Unique among the leaf's loops.
    pub name: String,
    /// Other names that steps may call it by.
    pub labels: Vec<String>,
    /// How many iterations one vector operation runs; 1 for scalar code.
    pub lanes: usize,
    /// How many iterations, or vectors of them, run together inside the innermost loops.
    pub jam: usize,
    /// How many copies of the body follow one another.
    pub unroll: usize,
    /// How iterations are shared among threads, if they are.
    pub threads: Option<Threads>,
    /// If its values are the cells of a square with this side, row by row, and it visits them along a
    /// Hilbert curve.
    pub curve: Option<i64>,
    /// The variables that each thread has its own total of, and how totals join. Code generation
    /// finds them.
    pub totals: Vec<(VariableId, BinaryOp)>,
    /// What the leaf fetches ahead along this loop.
    pub prefetches: Vec<Prefetch>,
    /// Whether what the leaf computes alike in all its iterations, or in those of a loop inside, is
    /// computed once before that loop.
    pub hoists: bool,
    /// The user's own, each without its `#pragma`.
    pub pragmas: Vec<String>,
}

/// How a parallel loop hands out iterations.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Threads {
    /// Whether a thread takes more when it is free.
    pub dynamic: bool,
    /// How many at a time.
    pub chunk: Option<usize>,
    /// How many of the loops directly inside are shared out with it, as one loop.
    pub joined: usize,
    /// Whether threads may reduce into the same cells, by atomic updates.
    pub atomic: bool,
}

impl Threads {
    /// OpenMP's words for it.
    pub fn clauses(self) -> String {
        let chunk = self.chunk.map(|chunk| format!(", {chunk}")).unwrap_or_default();
        let kind = if self.dynamic { "dynamic" } else { "static" };
        match self.joined {
            0 => format!("schedule({kind}{chunk})"),
            joined => format!("schedule({kind}{chunk}) collapse({})", joined + 1),
        }
    }
}

/// A request to fetch an array's cells before their use.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Prefetch {
    /// The array.
    pub variable: VariableId,
    /// How many iterations ahead.
    pub distance: usize,
}

/// A buffer that stands in for part of an array during each whole run of a loop. Leaves in that
/// loop with equal copies share the buffer.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct DataCopy {
    /// The level of the loop.
    pub level: usize,
    /// The array.
    pub variable: VariableId,
    /// The references that are redirected, in terms of a statement's counters. None means all.
    pub only: Vec<Access>,
    /// How the buffer is laid out.
    pub layout: Layout,
    /// Whether the buffer holds the reference already combined with the invariants next to it, as
    /// in `alpha * A[i][k]`.
    pub fold: bool,
}

/// The layout of a buffer.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Layout {
    /// The array's dimensions, from 0, slowest first. Empty keeps the array's order.
    pub order: Vec<usize>,
    /// Cuts one dimension into strips, stored one after another.
    pub panel: Option<Panel>,
    /// Unused cells after each row.
    pub padding: usize,
}

/// Strips of an array, each `width` cells wide in `dimension` and starting at a multiple of that.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Panel {
    /// The array's dimension, from 0.
    pub dimension: usize,
    /// At least 1.
    pub width: usize,
}

impl DataCopy {
    /// Whether a reference, in terms of its statement's counters, goes to the buffer.
    pub fn redirects(&self, access: &Access) -> bool {
        access.variable == self.variable && (self.only.is_empty() || self.only.contains(access))
    }
}

impl Loop {
    /// A loop that runs one iteration at a time.
    pub fn named(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            labels: Vec::new(),
            lanes: 1,
            jam: 1,
            unroll: 1,
            threads: None,
            curve: None,
            hoists: false,
            totals: Vec::new(),
            prefetches: Vec::new(),
            pragmas: Vec::new(),
        }
    }

    /// How many iterations may run together, and so out of order.
    pub fn width(&self) -> usize {
        self.lanes * self.jam
    }
}

impl Leaf {
    /// How many loops are around it.
    pub fn depth(&self) -> usize {
        self.loops.len()
    }

    /// The level of its loop with this name.
    pub fn level_of(&self, name: &str) -> Option<usize> {
        self.loops.iter().position(|each| each.name == name)
    }

    /// The level of its parallel loop, and how that runs.
    pub fn threads(&self) -> Option<(usize, Threads)> {
        self.loops.iter().enumerate().find_map(|(level, each)| Some((level, each.threads?)))
    }

    /// A value in terms of the statement's counters, put in terms of this leaf's levels.
    pub fn place(&self, value: &Affine) -> Affine {
        value.substitute(&self.counters)
    }

    /// Changes coordinates: `old` gives each level so far in terms of the new ones.
    pub fn substitute(&mut self, old: &[Affine]) {
        self.domain = self.domain.substitute(old);
        self.counters = self.counters.iter().map(|counter| counter.substitute(old)).collect();
    }

    /// Adds a loop at `level`. The caller ties its variable down in the domain.
    pub fn insert_loop(&mut self, level: usize, new: Loop) {
        let old = (0..self.depth()).map(|at| Affine::level(at + usize::from(at >= level)));
        self.substitute(&old.collect::<Vec<_>>());
        self.loops.insert(level, new);
        for copy in self.copies.iter_mut().filter(|copy| copy.level > level) {
            copy.level += 1;
        }
    }
}

impl Schedule {
    /// How many loops are around both leaves.
    pub fn shared(&self, a: usize, b: usize) -> usize {
        let between = &self.leaves[a.min(b) + 1..=a.max(b)];
        between.iter().map(|leaf| leaf.shared).fold(self.leaves[a].depth(), usize::min)
    }

    /// How many loops are around all these leaves.
    pub fn shared_by(&self, span: Range<usize>) -> usize {
        self.shared(span.start, span.end - 1)
    }

    /// The position of the leaf with this number, which must be one's.
    pub fn position(&self, number: usize) -> usize {
        self.leaves
            .iter()
            .position(|leaf| leaf.number == number)
            .expect("leaves keep their numbers")
    }

    /// The leaves that share the loop at `level` with this one.
    pub fn span_of(&self, leaf: usize, level: usize) -> Range<usize> {
        let starts = |at: &usize| self.leaves[*at].shared <= level;
        let start = (0..=leaf).rev().find(starts).unwrap_or(0);
        start..(leaf + 1..self.leaves.len()).find(starts).unwrap_or(self.leaves.len())
    }

    /// The step of a leaf's loop at `level`, and a value that every iteration is whole steps from.
    pub fn stride(&self, leaf: usize, level: usize) -> isl::Result<(i64, Affine)> {
        let leaves = &self.leaves[self.span_of(leaf, level)];
        Condition::any(leaves.iter().map(|leaf| leaf.domain.clone())).stride(level)
    }

    /// The loops and statements directly in a body at depth `level`, whose leaves are `span`.
    pub fn branches(&self, span: Range<usize>, level: usize) -> Vec<Range<usize>> {
        branches(span, |at| self.leaves[at].shared > level)
    }
}

/// Cuts `span` before each position that does not continue the run before it.
pub fn branches(span: Range<usize>, continues: impl Fn(usize) -> bool) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for at in span {
        match runs.last_mut() {
            Some(run) if continues(at) => run.end += 1,
            _ => runs.push(at..at + 1),
        }
    }
    runs
}
