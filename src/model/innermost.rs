//! Vectors along innermost loops, after splitting off what stands in their way.

use itertools::Itertools;

use super::cost::{core_cycles, cycles};
use super::plan::{Part, Plan, at_level};
use crate::ir::{Condition, Leaf, Names};
use crate::transform::{Primitive, order_groups};

/// Vectorises each innermost loop of the part where that is legal and pays.
pub fn vectorize(mut plan: Plan, part: Part) -> Plan {
    for (anchor, level) in innermost_loops(&plan, part) {
        let inner = plan.around(anchor, level);
        let freed = [Some(plan.clone()), distributed(&plan, inner), split_at_pivot(&plan, inner)];
        let vectorised =
            freed.into_iter().flatten().map(|freed| freed.each_nest(inner, vectorize_one));
        let best = std::iter::once(plan.clone())
            .chain(vectorised)
            .map(|each| (cycles(&each, inner), each));
        plan = best.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(plan, |(_, best)| best);
    }
    plan
}

/// A leaf and a level for each free loop that holds no other.
pub fn innermost_loops(plan: &Plan, part: Part) -> Vec<(usize, usize)> {
    let innermost = |leaf: &Leaf| {
        let depth =
            Some(plan.live_depth(leaf)).filter(|&depth| depth > part.top.max(leaf.shared))?;
        let mut beside = plan.leaves(plan.around(leaf.number, depth - 1)).iter();
        beside.all(|other| plan.live_depth(other) == depth).then_some((leaf.number, depth - 1))
    };
    plan.leaves(part).iter().filter_map(innermost).collect()
}

fn vectorize_one(plan: Plan, inner: Part) -> Plan {
    let mut tried = plan.clone();
    let target = plan.leaves(inner)[0].loops[inner.top].name.as_str().into();
    let tried = tried
        .step(&plan.numbers(inner), Primitive::Vectorize { target, lanes: None })
        .map(|_| tried);
    let pays = |tried: &Plan| core_cycles(tried, inner) < 0.85 * core_cycles(&plan, inner);
    let Some(single) = tried.filter(pays).and_then(|tried| tried.if_legal(inner)) else {
        return plan;
    };
    let heavy = plan.heaviest(inner);
    if inner.top > 0 && plan.live_depth(heavy) < heavy.depth() {
        // Windows in rows that are jammed share their loads as well.
        return single;
    }
    // A reduction waits for its own last result, unless it has several vectors of them.
    let mut several = single.clone();
    let (name, numbers) = (&plan.leaves(inner)[0].loops[inner.top].name, plan.numbers(inner));
    let factor = several.knob(&format!("{name}_vectors"), 4, [1, 2, 8]);
    several.step(&numbers, Primitive::UnrollAndJam { target: name.as_str().into(), factor });
    let pays = cycles(&several, inner) < 0.6 * cycles(&single, inner);
    pays.then(|| several.if_legal(inner)).flatten().unwrap_or(single)
}

/// Each cycle of statements in a loop of its own, so that a recurrence holds up no other statement.
pub fn distributed<'a>(before: &Plan<'a>, inner: Part) -> Option<Plan<'a>> {
    let singles = before.span(inner).map(|leaf| vec![leaf]).collect_vec();
    let groups =
        order_groups(before.draft.dependences(), before.schedule(), &singles, inner.top, |_, _| {
            false
        })
        .ok()?;
    let mut plan = before.clone();
    for group in groups.iter().skip(1) {
        let numbers = group.iter().map(|&at| before.leaves(inner)[at].number).collect_vec();
        plan.step(&numbers, Primitive::Distribute { target: at_level(inner.top), together: true })?;
    }
    plan.if_legal(inner).filter(|_| groups.len() > 1)
}

/// Where the loop reads one cell throughout and writes it on the way, the iterations before, at and
/// after that write.
pub fn split_at_pivot<'a>(before: &Plan<'a>, inner: Part) -> Option<Plan<'a>> {
    let leaf = before.heaviest(inner);
    let cells = before.cells(leaf);
    let target = cells.iter().find(|cell| cell.writes)?;
    let dimension = target.dimension_along(inner.top)?;
    let pivot = cells.iter().find(|cell| {
        cell.access.variable == target.access.variable && !cell.access.uses(inner.top)
    })?;
    let (moving, still) = (
        target.written_as.cell()?.swap_remove(dimension),
        pivot.written_as.cell()?.swap_remove(dimension),
    );
    let mut plan = before.clone();
    for side in [Condition::less(&moving, &still), Condition::less(&still, &moving)] {
        let condition = before.region().names(leaf.statement).condition(&side).to_string();
        plan.step(
            &plan.numbers(inner),
            Primitive::Split { target: at_level(inner.top), condition },
        )?;
    }
    plan.if_legal(inner)
}
