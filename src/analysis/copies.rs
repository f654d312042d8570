//! Which references share a copy's buffer, and whether values still reach those that do not.

use std::ops::Range;

use itertools::Itertools;

use super::counterexample::Fault;

use super::legality::Violation;
use crate::ir::{
    Access, Action, Affine, Condition, DataCopy, Expr, ExprKind, Region, Schedule, Storage,
};
use crate::isl::Result;

/// One buffer, and the references in its loop to the array that it stands in for.
#[derive(Debug, Clone)]
pub struct CopyGroup<'a> {
    /// What was asked for. Its level is never inside a jammed or vectorised loop, whose iterations
    /// would have to share the buffer.
    pub copy: DataCopy,
    /// The leaves in the loop.
    pub span: Range<usize>,
    /// The references that use the buffer.
    pub inside: Vec<CopiedReference<'a>>,
    outside: Vec<CopiedReference<'a>>,
}

/// A reference to a copied array.
#[derive(Debug, Clone, Copy)]
pub struct CopiedReference<'a> {
    /// The position of its leaf.
    pub leaf: usize,
    /// The cell, in terms of the statement's counters.
    pub access: &'a Access,
    /// Whether it writes.
    pub writes: bool,
}

impl<'a> CopyGroup<'a> {
    /// Every buffer that the schedule's copies call for.
    pub fn all(region: &'a Region, schedule: &Schedule) -> Vec<Self> {
        let copies_of = |at: usize| {
            let leaf = &schedule.leaves[at];
            let widest = leaf.loops.iter().position(|each| each.width() > 1).unwrap_or(usize::MAX);
            leaf.copies
                .iter()
                .map(move |copy| DataCopy { level: copy.level.min(widest), ..copy.clone() })
        };
        let asked = (0..schedule.leaves.len())
            .flat_map(|at| copies_of(at).map(move |copy| (schedule.span_of(at, copy.level), copy)));
        let group = |(span, copy): (Range<usize>, DataCopy)| {
            let references = span.clone().flat_map(|leaf| {
                let references =
                    region.statements[schedule.leaves[leaf].statement].action.references();
                references.into_iter().map(move |each| CopiedReference {
                    leaf,
                    access: each.access,
                    writes: each.writes,
                })
            });
            let (inside, outside) = references
                .filter(|reference| reference.access.variable == copy.variable)
                .partition(|reference| {
                    copy.redirects(reference.access) && copies_of(reference.leaf).contains(&copy)
                });
            Self { copy, span, inside, outside }
        };
        asked.unique().map(group).collect()
    }

    /// A cell that one run of the loop reaches both through the buffer and past it, and writes.
    pub(super) fn conflict(&self, schedule: &Schedule) -> Result<Option<Violation>> {
        let level = self.copy.level;
        for (inside, outside) in self.inside.iter().cartesian_product(&self.outside) {
            if !inside.writes && !outside.writes {
                continue;
            }
            let (first, second) = (&schedule.leaves[inside.leaf], &schedule.leaves[outside.leaf]);
            let shift = first.depth();
            let cells = (
                inside.access.map(&|at| first.place(at)),
                outside.access.map(&|at| second.place(at)),
            );
            let pairs = cells.0.may_meet(&cells.1, shift)
                & Condition::pairwise_equal(
                    &Affine::levels(0..level),
                    &Affine::levels(shift..shift + level),
                )
                & &first.domain
                & second.domain.shift_levels(0, shift)
                & &schedule.known;
            if pairs.is_satisfiable()? {
                let end = |reference: &CopiedReference| {
                    (reference.leaf, reference.access.clone(), reference.writes)
                };
                return Ok(Some(Violation {
                    first: end(inside),
                    second: end(outside),
                    fault: Fault::Copied(level),
                    pairs,
                }));
            }
        }
        Ok(None)
    }
}

/// The largest parts of an action that combine one load of `access` with nothing but invariants.
pub fn folded_parts<'a>(region: &Region, action: &'a Action, access: &Access) -> Vec<&'a Expr> {
    let is_invariant = |expr: &Expr| {
        expr.parts().iter().all(|part| match &part.kind {
            ExprKind::Load(cell) => region[cell.variable].storage == Storage::Invariant,
            ExprKind::Index(value) => value.depth() == 0,
            _ => true,
        })
    };
    let folds = |expr: &Expr| {
        let mut part = expr;
        while part.as_load().is_none() && part.certain_operands() == usize::MAX {
            match part.operands().into_iter().filter(|operand| !is_invariant(operand)).exactly_one()
            {
                Ok(operand) => part = operand,
                Err(_) => return false,
            }
        }
        part.as_load() == Some(access)
    };
    let (mut found, mut open) = (Vec::new(), action.expressions());
    while let Some(part) = open.pop() {
        if folds(part) { found.push(part) } else { open.extend(part.operands()) }
    }
    found
}
