//! `datacopy(s, "j", "B")` copies what one whole run of loop `j` reads of `B` into a buffer just
//! before it, and what it writes back just after. `"B[k][j]"`, or several such with
//! commas between, copies for those references alone.
//!
//! ```text
//! for k                for k
//!   for j        =>      B_copy[..] = B[k][..]
//!     S(B[k][j])         for j
//!                          S(B_copy[j])
//! ```
//!
//! The copy keeps its level when loops are permuted. It is refused where a value would have to pass
//! between the buffer and a reference that is not copied.

use itertools::Itertools;

use super::edit::Edit;
use super::error::{Result, checked, count, impossible};
use super::step::{CopyOptions, LoopRef};
use crate::analysis::folded_parts;
use crate::ir::{DataCopy, Layout, Names, Panel};

pub(super) fn datacopy(
    edit: &mut Edit,
    target: &LoopRef,
    array: &str,
    options: &CopyOptions,
) -> Result<()> {
    let region = edit.region();
    let found = edit.find(target)?;
    let (variable, only) = edit.find_array(found.iter().map(|&(leaf, _)| leaf), array)?;
    let layout = layout(options, region[variable].rank())?;
    let mut folded = Vec::new();
    for (leaf, level) in found {
        let copy = DataCopy {
            level,
            variable,
            only: only.clone(),
            layout: layout.clone(),
            fold: options.fold,
        };
        let leaf = &mut edit.schedule.leaves[leaf];
        let action = &region.statements[leaf.statement].action;
        let references = action
            .references()
            .into_iter()
            .filter(|each| copy.redirects(each.access))
            .collect_vec();
        for reference in &references {
            let access = reference.access;
            let objection = if access.cell().is_none() {
                "its subscripts are known only at run time"
            } else if !references.iter().any(|other| {
                other.access == access && other.certain && (other.writes || !reference.writes)
            }) {
                "it depends on a condition, so the copy could touch cells that the original does not"
            } else if leaf.copies.iter().any(|other| other.redirects(access)) {
                "it has a copy already"
            } else if copy.fold && reference.writes {
                "it is written, so nothing can be folded into it"
            } else {
                folded.extend(folded_parts(region, action, access));
                continue;
            };
            return impossible(format!(
                "{} cannot be copied: {objection}",
                region.names(leaf.statement).access(access)
            ));
        }
        if !references.is_empty() {
            leaf.copies.push(copy);
        }
    }
    if options.fold && !folded.iter().all_equal() {
        return impossible(format!(
            "fold needs one reference to {array}, always combined with the same invariants"
        ));
    }
    Ok(())
}

/// The positions of the dimensions that a recipe lists, counting from 1.
pub(super) fn dimension_order(numbers: &[i64], rank: usize) -> Result<Vec<usize>> {
    if !numbers.iter().copied().sorted().eq(1..=rank as i64) {
        return impossible(format!("the layout must list each of the dimensions 1 to {rank} once"));
    }
    Ok(numbers.iter().map(|&number| number as usize - 1).collect())
}

fn layout(options: &CopyOptions, rank: usize) -> Result<Layout> {
    let dimension = |number: i64| count("dimension", number, rank).map(|number| number - 1);
    let order = if options.layout.is_empty() {
        Vec::new()
    } else {
        dimension_order(&options.layout, rank)?
    };
    let panel = match &options.panel {
        Some((number, width)) => Some(Panel {
            dimension: dimension(*number)?,
            width: count("panel width", width.value, 1 << 16)?,
        }),
        None => None,
    };
    let padding = checked("padding", options.pad.as_ref().map_or(0, |pad| pad.value), 0..=1 << 16)?;
    Ok(Layout { order, panel, padding: padding as usize })
}
