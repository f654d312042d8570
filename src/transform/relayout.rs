//! `relayout(s, "phi", [3, 1, 2], "moments")` says that the caller now stores the array with its
//! dimensions in that order, slowest first, as Locus does for Kripke. The last argument is the
//! length of the first dimension, which no declaration gives.
//!
//! ```text
//! phi[m][g][z]   =>   phi[z][m][g]
//! ```
//!
//! It holds for the whole region, and is refused for an array that is not the caller's.

use itertools::Itertools;

use super::datacopy::dimension_order;
use super::edit::Edit;
use super::error::{Result, impossible};
use super::formula::Scope;
use crate::analysis::Dependences;
use crate::ir::{Access, Storage};

pub(super) fn relayout(
    edit: &Edit,
    array: &str,
    order: &[i64],
    first_length: &str,
) -> Result<Dependences> {
    let mut region = edit.region().clone();
    let (variable, only) = edit.find_array(edit.chosen_leaves().map(|(at, _)| at), array)?;
    let (Storage::Array { extents }, []) = (&region[variable].storage, &only[..]) else {
        return impossible(format!(
            "relayout takes a whole array of the caller's, whose rows follow one another, and {array} is none"
        ));
    };
    let mut copies = edit.schedule.leaves.iter().flat_map(|leaf| &leaf.copies);
    if copies.any(|copy| copy.variable == variable) {
        return impossible(format!("relayout must come before the copies of {array}"));
    }
    let order = dimension_order(order, extents.len() + 1)?;
    let first = Scope::of_sizes(&region).value(first_length)?;
    let lengths = [&first].into_iter().chain(extents).collect_vec();
    let extents = order[1..].iter().map(|&at| lengths[at].clone()).collect();
    region.variables[variable.0].storage = Storage::Array { extents };
    let reordered = |access: Access| match access.variable == variable {
        true => {
            let subscripts = order.iter().map(|&at| access.subscripts[at].clone()).collect();
            Access { variable, subscripts }
        }
        false => access,
    };
    for statement in &mut region.statements {
        statement.action = statement.action.map_accesses(&reordered);
    }
    Ok(edit.dependences.revised(region, Vec::new()))
}
