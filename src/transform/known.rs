//! `known(s, "n % 4 == 0")` states a fact about the sizes. The legality check and the new code rely
//! on it, and the original nest runs where it is false.
//!
//! It is refused where no sizes could satisfy it.

use super::edit::Edit;
use super::error::{Result, impossible};
use super::formula::Scope;

pub(super) fn known(edit: &mut Edit, condition: &str) -> Result<()> {
    let facts = Scope::of_sizes(edit.region()).condition(condition)? & &edit.schedule.known;
    // The requirement's alternatives, taken together, can be too many for isl.
    if !(edit.region().requirement.convex_part() & &facts).is_satisfiable()? {
        return impossible(format!(
            "{condition:?} never holds together with what is already known and required of the sizes"
        ));
    }
    edit.schedule.known = facts;
    Ok(())
}
