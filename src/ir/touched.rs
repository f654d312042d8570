//! The cells that a region touches whatever its data are. Reading one of those early cannot fault.

use itertools::Itertools;

use super::{Access, Action, Condition, Reference, Region};
use crate::isl::Result;

/// Where, among iterations of `depth` loops, `cell` is one that the region is sure to touch.
pub fn surely_touched(region: &Region, cell: &Access, depth: usize) -> Result<Condition> {
    surely(region, cell, depth, |_| true)
}

/// The same, for a cell that it is sure to write.
pub fn surely_written(region: &Region, cell: &Access, depth: usize) -> Result<Condition> {
    surely(region, cell, depth, |reference| reference.writes)
}

fn surely(
    region: &Region,
    cell: &Access,
    depth: usize,
    counts: impl Fn(&Reference) -> bool,
) -> Result<Condition> {
    let mut touched = Condition::FALSE;
    for (number, statement) in region.statements.iter().enumerate() {
        let is_exact = |access: &Access| access.cell().is_some() && cell.cell().is_some();
        for reference in statement.action.references().into_iter().filter(&counts) {
            let other = reference.access;
            if reference.certain && other.variable == cell.variable && is_exact(other) {
                let meets =
                    cell.may_meet(other, depth) & region.domain(number).shift_levels(0, depth);
                touched = touched | meets.project(depth)?;
            }
        }
    }
    Ok(touched)
}

/// The affine cells that only an arm of an assignment's value reads, other than its target.
pub fn doubtful_reads(action: &Action) -> Vec<&Access> {
    let references = action.references();
    let is_doubtful = |cell: &&Access| {
        action.as_assignment().is_some()
            && cell.cell().is_some_and(|subscripts| !subscripts.is_empty())
            && !references.iter().any(|each| each.certain && each.access == *cell)
    };
    references.iter().map(|each| each.access).filter(is_doubtful).unique().collect()
}
