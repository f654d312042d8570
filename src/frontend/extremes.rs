//! Turns `if (e < x) x = e;` into `x = e < x ? e : x`, which is a reduction. That stores in every
//! iteration, so it is done only to scalars, and to cells that the region is sure to write anyway.

use crate::ir::{Region, surely_written};

pub fn as_reductions(region: &mut Region) {
    for number in 0..region.statements.len() {
        let Some(choice) = region.statements[number].action.as_choice() else { continue };
        let extreme = choice.as_assignment().filter(|(_, value)| value.as_extreme().is_some());
        let Some((target, _)) = extreme else { continue };
        let is_written = || {
            let depth = region.schedule.leaves[number].depth();
            region.domain(number).implies(&surely_written(region, target, depth)?)
        };
        if target.subscripts.is_empty() || is_written().unwrap_or(false) {
            region.statements[number].action = choice;
        }
    }
}
