//! What the core needs for loop bodies whose data is in L1: issue slots, and the latency of values
//! that one iteration hands to the next.

use std::ops::Range;

use itertools::Itertools;

use super::statement::{Demand, is_instruction};
use crate::analysis::{Kind, Strength};
use crate::ir::{Access, Affine, BinaryOp, Condition, Expr, ExprKind, Leaf};

use crate::model::plan::Plan;

const LOADS_PER_CYCLE: f64 = 2.0;
const OPERATIONS_PER_CYCLE: f64 = 2.0;
/// From a store to the load that reads it back.
const FORWARDING_CYCLES: f64 = 6.0;
/// How many iterations with long chains the core has under way at once.
const OVERLAPPING_ITERATIONS: f64 = 2.0;
const LOOP_START_CYCLES: f64 = 6.0;
/// To align an innermost vector loop, and find the masks for its ends.
const MASK_CYCLES: f64 = 10.0;
/// To move one cell into a transposed copy, or out of it.
const TRANSPOSE_CYCLES: f64 = 0.6;

/// Cycles for one run of the branch `span` at `level`.
pub fn cycles(plan: &Plan, span: Range<usize>, level: usize) -> f64 {
    let heavy = plan.heaviest(plan.part(span.clone(), level));
    if plan.live_depth(heavy) <= level {
        return body(plan, span, None);
    }
    let (mode, trips) = (&heavy.loops[level], plan.context.trips.of(heavy)[level]);
    // What is left after the last full group runs narrow, at about half the rate.
    let groups = (trips / mode.width() as f64).floor()
        + (trips % mode.width() as f64 / mode.lanes as f64).ceil()
            * (2.0 / mode.jam as f64).min(1.0);
    let is_innermost =
        plan.schedule().leaves[span.clone()].iter().all(|leaf| plan.live_depth(leaf) == level + 1);
    let once = if is_innermost {
        body(plan, span.clone(), Some(level))
    } else {
        plan.schedule()
            .branches(span.clone(), level + 1)
            .into_iter()
            .map(|branch| cycles(plan, branch, level + 1))
            .sum()
    };
    // A compiler unrolls a very short loop away.
    let start = if trips > 4.0 { LOOP_START_CYCLES } else { 0.0 };
    let edges = if is_innermost && mode.lanes > 1 && trips > mode.lanes as f64 {
        MASK_CYCLES + once / mode.jam as f64
    } else {
        0.0
    };
    start + edges + groups * once + copying(plan, span, level)
}

fn copying(plan: &Plan, span: Range<usize>, level: usize) -> f64 {
    let mut moves = Vec::new();
    for leaf in &plan.schedule().leaves[span] {
        let trips = plan.context.trips.of(leaf);
        for cell in plan.cells(leaf) {
            if leaf.copies.iter().any(|copy| copy.level == level && copy.redirects(cell.written_as))
            {
                let cells: f64 = (level..leaf.depth())
                    .filter(|&at| cell.access.uses(at))
                    .map(|at| trips[at])
                    .product();
                let directions = [(cell.reads, false), (cell.writes, true)]
                    .into_iter()
                    .filter(|(is_used, _)| *is_used);
                moves.extend(
                    directions.map(|(_, outwards)| ((cell.access.variable, outwards), cells)),
                );
            }
        }
    }
    TRANSPOSE_CYCLES
        * moves
            .into_iter()
            .into_grouping_map()
            .max_by(|_, a, b| a.total_cmp(b))
            .values()
            .sum::<f64>()
}

/// Cycles for statements that run together, in the innermost loop at `repeated` if there is one.
fn body(plan: &Plan, span: Range<usize>, repeated: Option<usize>) -> f64 {
    let mut demand = Demand::default();
    let mut longest_chain: f64 = 0.0;
    let most = repeated
        .map(|level| plan.context.trips.of(plan.heaviest(plan.part(span.clone(), level)))[level]);
    for at in span.clone() {
        let leaf = &plan.schedule().leaves[at];
        // An embedded statement runs in few of the iterations, but is tested for in all.
        if repeated
            .zip(most)
            .is_some_and(|(level, most)| plan.context.trips.of(leaf)[level] * 4.0 < most)
        {
            demand.operations +=
                2.0 * leaf.loops.iter().map(|each| each.jam as f64).product::<f64>();
            continue;
        }
        demand.add(plan, leaf, repeated);
        longest_chain = longest_chain.max(window_chain(plan, leaf) / OVERLAPPING_ITERATIONS);
        if let Some(level) = repeated.filter(|_| most > Some(4.0)) {
            longest_chain = longest_chain.max(recurrence(plan, span.clone(), at, level));
        }
    }
    let (spills, reloads) = demand.overflow(plan.context.machine.vector_registers);
    let limits = [
        (demand.loads + reloads + 2.0 * spills) / LOADS_PER_CYCLE,
        demand.stores + 2.0 * spills,
        demand.operations / OPERATIONS_PER_CYCLE,
    ];
    let busiest = limits.into_iter().fold(0.0, f64::max);
    (0.25
        + demand.stalls * FORWARDING_CYCLES
        + busiest
        + 0.15 * (limits.iter().sum::<f64>() - busiest))
        .max(longest_chain)
}

/// Cycles for a sum over loops that are unrolled fully.
fn window_chain(plan: &Plan, leaf: &Leaf) -> f64 {
    let (window, cells) = (plan.live_depth(leaf)..leaf.depth(), plan.cells(leaf));
    let action = plan.region().statements[leaf.statement].action.as_selection();
    let sum = cells.iter().find(|cell| cell.reads && cell.writes).zip(action.as_assignment());
    let Some((sum, (_, value))) = sum.filter(|_| !window.is_empty()) else { return 0.0 };
    let terms =
        window.filter(|&level| !sum.moves_with(level)).map(|level| leaf.loops[level].unroll);
    latency(value, sum.written_as).unwrap_or(0.0) * terms.product::<usize>() as f64
}

/// Cycles from a value that an earlier iteration of the loop at `level` made, to this leaf's result.
fn recurrence(plan: &Plan, span: Range<usize>, at: usize, level: usize) -> f64 {
    let leaf = &plan.schedule().leaves[at];
    let (cells, action) = (plan.cells(leaf), &plan.region().statements[leaf.statement].action);
    let mut longest: f64 = 0.0;
    for source in &plan.schedule().leaves[span] {
        let distance = |level| Affine::level(source.depth() + level) - Affine::level(level);
        let outer = Condition::all((0..level).map(|outer| Condition::equal(distance(outer), 0)));
        let next = Condition::within(1, &distance(level), 2) & outer;
        let Ok(dependences) = plan.draft.dependences().between(source.statement, leaf.statement)
        else {
            continue;
        };
        for flow in dependences
            .iter()
            .filter(|each| each.kind == Kind::Flow && each.strength != Strength::Storage)
        {
            let Some(cell) = cells.iter().find(|cell| *cell.written_as == flow.sink_access) else {
                continue;
            };
            let is_pivot = !cell.writes && !cell.is_register && !cell.access.uses(level);
            if is_pivot || !(flow.between(source, leaf) & &next).is_satisfiable().unwrap_or(true) {
                continue;
            }
            let path = action
                .expressions()
                .into_iter()
                .filter_map(|value| latency(value, cell.written_as))
                .fold(1.0, f64::max);
            let chained =
                leaf.loops[..level].iter().enumerate().filter(|(at, _)| !cell.access.uses(*at));
            let links = chained.map(|(_, each)| each.width() as f64).product::<f64>()
                * leaf.loops[level].width() as f64;
            let links = if flow.strength == Strength::Reduction && leaf.loops[level].lanes > 1 {
                1.0
            } else {
                links
            };
            let through_memory = !cell.is_register && cell.access.uses(level);
            longest =
                longest.max(path * links + if through_memory { FORWARDING_CYCLES } else { 0.0 });
        }
    }
    longest
}

/// The longest path from a load of `input` to the value, if there is one.
fn latency(value: &Expr, input: &Access) -> Option<f64> {
    if value.as_load() == Some(input) {
        return Some(0.0);
    }
    let own = match &value.kind {
        ExprKind::Binary(BinaryOp::Divide | BinaryOp::Remainder, ..) => 13.0,
        ExprKind::Call(name, _) if !is_instruction(name) => 20.0,
        _ if value.ty.is_float() => 4.0,
        _ => 1.0,
    };
    value
        .operands()
        .into_iter()
        .filter_map(|operand| latency(operand, input))
        .reduce(f64::max)
        .map(|before| before + own)
}
