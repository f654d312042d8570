//! What a leaf touches, as the generated code will have it in memory.

use itertools::Itertools;

use super::plan::Plan;
use crate::ir::{Access, Affine, Leaf, Names, Storage, Subscript, VariableId};

/// One distinct reference of a leaf.
#[derive(Clone)]
pub struct Cell<'a> {
    pub leaf: &'a Leaf,
    /// As the statement has it, in terms of its counters.
    pub written_as: &'a Access,
    /// In terms of the leaf's levels and in the layout of any copy. A temporary has a subscript for
    /// each loop that it is private to.
    pub access: Access,
    /// The counters, in terms of the leaf's levels, for which a temporary starts afresh.
    pub private: Vec<Affine>,
    pub reads: bool,
    pub writes: bool,
    /// Whether it is a scalar that the order so far lets stay one.
    pub is_register: bool,
    pub bytes: usize,
}

impl Plan<'_> {
    /// The leaves that make one computation with this one, itself among them: they run at the same
    /// iterations, and hand it temporaries or update the same cell.
    pub fn body<'a>(&'a self, leaf: &'a Leaf) -> Vec<&'a Leaf> {
        let links = |leaf: &'a Leaf| {
            let is_link = |cell: &Cell| cell.writes || cell.private.len() == leaf.counters.len();
            self.cells(leaf).into_iter().filter(is_link).map(|cell| cell.access).collect_vec()
        };
        let beside = self.leaves(self.around(leaf.number, leaf.depth().saturating_sub(1)));
        let beside = beside
            .iter()
            .filter(|other| other.domain == leaf.domain && other.depth() == leaf.depth())
            .collect_vec();
        let mut body = vec![leaf];
        while let Some(next) = beside.iter().find(|other| {
            !body.contains(other)
                && links(other)
                    .iter()
                    .any(|link| body.iter().any(|member| links(member).contains(link)))
        }) {
            body.push(next);
        }
        body
    }

    pub fn cells<'a>(&'a self, leaf: &'a Leaf) -> Vec<Cell<'a>> {
        let references = self.region().statements[leaf.statement].action.references();
        let cell = |written_as| {
            let uses = references.iter().filter(|each| each.access == written_as).collect_vec();
            let (access, is_register) = self.locate(leaf, written_as);
            Cell {
                reads: uses.iter().any(|each| !each.writes),
                writes: uses.iter().any(|each| each.writes),
                bytes: self.region()[access.variable].ty.bytes(),
                private: self
                    .draft
                    .dependences()
                    .lifetime_at(leaf.statement, access.variable)
                    .map_or(Vec::new(), |lifetime| leaf.counters[..lifetime.depth].to_vec()),
                leaf,
                written_as,
                access,
                is_register,
            }
        };
        references.iter().map(|each| each.access).unique().map(cell).collect()
    }

    fn locate(&self, leaf: &Leaf, written_as: &Access) -> (Access, bool) {
        let mut access = written_as.map(&|position| leaf.place(position));
        if let Some(copy) = leaf
            .copies
            .iter()
            .find(|copy| copy.redirects(written_as) && !copy.layout.order.is_empty())
        {
            access.subscripts = copy
                .layout
                .order
                .iter()
                .map(|&dimension| access.subscripts[dimension].clone())
                .collect();
        }
        if !access.subscripts.is_empty() && !self.is_scalars(access.variable) {
            return (access, false);
        }
        let Some(lifetime) = self.draft.dependences().lifetime_at(leaf.statement, access.variable)
        else {
            return (access, true);
        };
        let (private, carrying) = leaf.counters.split_at(lifetime.depth);
        let depth = private.iter().map(|counter| counter.depth()).max().unwrap_or(0);
        // A temporary that lasts one iteration is shared only within one piece of a split loop.
        let is_other_piece = |other: &Leaf| {
            let mut beside =
                self.schedule().leaves.iter().filter(|it| it.statement == other.statement);
            carrying.is_empty()
                && other.domain != leaf.domain
                && beside.any(|it| it.domain == leaf.domain)
        };
        let users = self.schedule().leaves.iter().positions(|other| {
            lifetime.statements.contains(&other.statement) && !is_other_piece(other)
        });
        let shared = users
            .minmax()
            .into_option()
            .map_or(0, |(first, last)| self.schedule().shared(first, last));
        let is_register = shared >= depth
            && carrying.iter().all(|counter| (0..depth).all(|level| !counter.uses(level)));
        access.subscripts.splice(0..0, private.iter().cloned().map(Subscript::Affine));
        (access, is_register)
    }

    /// Whether it is a local array of which loops that are unrolled fully make a row of scalars.
    fn is_scalars(&self, variable: VariableId) -> bool {
        let is_fixed = |leaf: &Leaf| {
            let references = self.region().statements[leaf.statement].action.references();
            references.iter().filter(|each| each.access.variable == variable).all(|each| {
                let access = each.access.map(&|position| leaf.place(position));
                access.cell().is_some()
                    && (0..self.live_depth(leaf)).all(|level| !access.uses(level))
            })
        };
        matches!(self.region()[variable].storage, Storage::Local { .. })
            && self.schedule().leaves.iter().all(is_fixed)
    }

    /// A reference as the user wrote it.
    pub fn spell(&self, cell: &Cell) -> String {
        self.region().names(cell.leaf.statement).access(cell.written_as)
    }
}

impl Cell<'_> {
    /// Whether iterations of the loop use other cells, or other lives of a temporary.
    pub fn moves_with(&self, level: usize) -> bool {
        self.access.uses(level) || self.private.iter().any(|counter| counter.uses(level))
    }

    /// The one dimension, as written, that moves with `level`.
    pub fn dimension_along(&self, level: usize) -> Option<usize> {
        let cell = self.written_as.cell()?;
        cell.iter().positions(|position| self.leaf.place(position).uses(level)).exactly_one().ok()
    }

    /// The layout, counted from 1, that makes `dimension` the fastest.
    pub fn layout_ending_in(&self, dimension: usize) -> Vec<i64> {
        let rank = self.written_as.subscripts.len();
        let order = (0..rank)
            .filter(|&other| other != dimension)
            .chain([dimension])
            .map(|each| each as i64 + 1);
        if dimension + 1 == rank { Vec::new() } else { order.collect() }
    }
}
