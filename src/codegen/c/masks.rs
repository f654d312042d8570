//! Masks: the lanes in which a statement runs, as the bits of an integer.

use itertools::Itertools;

use super::names::Scope;
use crate::codegen::code::Lanes;
use crate::ir::{Affine, Bound, Condition, Names};

pub fn name(number: usize, scope: &Scope) -> String {
    scope.helpers.reserved(&format!("mask{number}"))
}

/// The bits of the lanes in which `test` holds.
pub fn of(lanes: Lanes, test: &Condition, scope: &Scope) -> String {
    // With the lane's number in the next free level, a bound on that level is a run of lanes.
    let lane = scope.levels.len();
    let at = |part: &Condition, offset: Affine| part.map(&|value| lanes.moved(value, &offset));
    let first_lanes = |count: Bound| {
        format!("{}({})", scope.helpers.arithmetic("first_lanes"), scope.bound(&count))
    };
    let part = |part: &Condition| match at(part, Affine::level(lane)).run(lane) {
        Some((from, to)) => from
            .map(|from| format!("~{}", first_lanes(from)))
            .into_iter()
            .chain(to.map(|to| first_lanes(to.plus(1))))
            .join(" & "),
        None => {
            let bit = |lane: usize| {
                format!(
                    "(unsigned long)({}) << {lane}",
                    scope.condition(&at(part, (lane as i64).into()))
                )
            };
            format!("({})", (0..lanes.count).map(bit).join(" | "))
        }
    };
    format!("{} & {}", all(lanes), test.conjuncts().iter().map(part).join(" & "))
}

/// The mask of all the lanes.
pub fn all(lanes: Lanes) -> String {
    format!("{:#x}UL", u64::MAX >> (64 - lanes.count))
}
