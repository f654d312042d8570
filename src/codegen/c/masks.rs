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
    let parts = test.conjuncts().iter().map(|part| bits(lanes, part, scope));
    format!("{} & {}", all(lanes), parts.format(" & "))
}

/// The same, with any bits beyond the lanes, as an operand of `&`.
fn bits(lanes: Lanes, test: &Condition, scope: &Scope) -> String {
    // With the lane's number in the next free level, a bound on that level is a run of lanes.
    let lane = scope.levels.len();
    let at = |offset: Affine| test.map(&|value| lanes.moved(value, &offset));
    let first_lanes = |count: Bound| {
        format!("{}({})", scope.helpers.arithmetic("first_lanes"), scope.bound(&count))
    };
    let joined = |parts: &[Condition], operator| {
        let each = parts.iter().map(|part| format!("({})", bits(lanes, part, scope)));
        format!("({})", each.format(operator))
    };
    match (test, at(Affine::level(lane)).run(lane)) {
        (_, Some((from, to))) => {
            let from = from.map(|from| format!("~{}", first_lanes(from)));
            from.into_iter().chain(to.map(|to| first_lanes(to.plus(1)))).join(" & ")
        }
        (Condition::Any(parts), _) if !parts.is_empty() => joined(parts, " | "),
        (Condition::All(parts), _) if !parts.is_empty() => joined(parts, " & "),
        _ => {
            let bit = |lane: i64| {
                format!("(unsigned long)({}) << {lane}", scope.condition(&at(lane.into())))
            };
            format!("({})", (0..lanes.count as i64).map(bit).join(" | "))
        }
    }
}

/// The mask of all the lanes.
pub fn all(lanes: Lanes) -> String {
    format!("{:#x}UL", u64::MAX >> (64 - lanes.count))
}
