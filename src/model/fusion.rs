//! Neighbouring nests that each stream through one large array. Fused along its rows, they read it
//! from memory once.

use itertools::Itertools;

use super::cost::footprint;
use super::plan::{Part, Plan, at_level, statements};
use super::roles::Roles;
use crate::ir::{Affine, VariableId};
use crate::transform::{Primitive, pairs_within};

/// More statements than this in one loop would outrun the prefetcher and the registers.
const MOST_STATEMENTS: usize = 8;

/// Fuses what can be among the region's outermost loops.
pub fn fuse_streams(mut plan: Plan) -> Plan {
    let anchors =
        plan.nests(plan.whole()).into_iter().map(|anchor| plan.heaviest(plan.around(anchor, 0)));
    let deep = anchors
        .filter(|leaf| leaf.depth() > 1 && plan.context.trips.instances(leaf) > 0.0)
        .map(|leaf| leaf.number)
        .collect_vec();
    for [first, second] in deep.array_windows() {
        plan = fused(&plan, [*first, *second]).unwrap_or(plan);
    }
    plan
}

fn fused<'a>(before: &Plan<'a>, heavy: [usize; 2]) -> Option<Plan<'a>> {
    let nests = heavy.map(|number| before.around(number, 0));
    let numbers = nests.iter().flat_map(|&nest| before.numbers(nest)).collect_vec();
    let streams = |number: usize, nest: Part| {
        let is_large = footprint(before, before.span(nest), 0)
            > 2.0 * before.context.machine.cache(1).bytes as f64;
        is_large && Roles::of(before, before.leaf(number), 0).is_none()
    };
    if numbers.len() > MOST_STATEMENTS
        || !heavy.into_iter().zip(nests).all(|(number, nest)| streams(number, nest))
    {
        return None;
    }
    let [earlier, later] = heavy.map(|number| rows(before, number));
    let (array, loops) = earlier.into_iter().find_map(|(array, first)| {
        later
            .iter()
            .find(|(other, _)| *other == array)
            .map(|(_, second)| (array, [first, second.clone()]))
    })?;

    let mut plan = before.clone();
    plan.heading(format!(
        "{}: both nests stream through {}.",
        statements(&numbers),
        before.region()[array].name
    ));
    plan.note("Fused, the second finds its rows in cache.");
    for (number, outermost) in heavy.into_iter().zip(loops) {
        let others = plan
            .leaf(number)
            .loops
            .iter()
            .map(|each| each.name.clone())
            .filter(|name| *name != outermost);
        let order = std::iter::once(outermost.clone()).chain(others).collect_vec();
        plan.permute(&plan.numbers(plan.around(number, 0)), &order)?;
    }
    let [earlier, later] = heavy.map(|number| plan.around(number, 0));
    let (lag, members) = (lag(&plan, earlier, later)?, plan.numbers(later));
    plan.step(&members, Primitive::Shift { target: at_level(0), amount: lag.into() })?;
    plan.step(&heavy, Primitive::Fuse { target: at_level(0) })?;
    let whole = plan.whole();
    plan.if_legal(whole)
}

/// The arrays that a leaf touches once in each cell, each with the loop that picks its rows.
fn rows(plan: &Plan, number: usize) -> Vec<(VariableId, String)> {
    let leaf = plan.leaf(number);
    let cells = plan
        .cells(leaf)
        .into_iter()
        .filter(|cell| cell.written_as.subscripts.len() == leaf.depth());
    let picked = cells.filter_map(|cell| {
        let level = (0..leaf.depth()).find(|&level| cell.dimension_along(level) == Some(0))?;
        Some((cell.access.variable, leaf.loops[level].name.clone()))
    });
    picked.collect()
}

/// How many iterations the later nest must stay behind the earlier, if a constant will do.
fn lag(plan: &Plan, earlier: Part, later: Part) -> Option<i64> {
    let mut lag = 0;
    for (source, sink) in plan.span(earlier).cartesian_product(plan.span(later)) {
        let ahead = Affine::level(0) - Affine::level(plan.schedule().leaves[source].depth());
        for pairs in
            pairs_within(plan.draft.dependences(), plan.schedule(), (source, sink), 0).ok()?
        {
            lag = lag.max(pairs.constant_range(&ahead).ok()?.1?);
        }
    }
    Some(lag)
}
