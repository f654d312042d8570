//! Takes a contraction out of the nest that it shares with other statements. The temporaries between
//! them then need buffers, which strips of the nest keep small.

use itertools::Itertools;

use super::cells::Cell;
use super::nest::{plan_blocks, plan_nest};
use super::plan::{Part, Plan, at_level, near, statements};
use super::roles::Roles;
use super::strips::SHARE_OF_L2;
use super::{blocking, contraction, ends};
use crate::ir::{Leaf, VariableId};
use crate::transform::Primitive;

/// Whole register tiles, and enough of them to pay for the copies that each strip makes anew.
const LEAST_STRIP: usize = 192;
const FEWEST_STRIPS: f64 = 4.0;

/// Plans the contraction `heavy`, and the rest of its nest.
pub fn plan<'a>(before: &Plan<'a>, part: Part, heavy: usize, may_block: bool) -> Option<Plan<'a>> {
    let whole = extract(before, part, heavy, may_block)?;
    let strips = may_block.then(|| in_strips(before, part, &buffered(&whole, part))).flatten();
    strips.or(Some(whole))
}

fn extract<'a>(plan: &Plan<'a>, part: Part, heavy: usize, may_block: bool) -> Option<Plan<'a>> {
    let leaf = plan.leaf(heavy);
    let dependences = plan.draft.dependences();
    let body = plan.body(leaf);
    let cells = plan
        .cells(leaf)
        .into_iter()
        .filter(|cell| cell.private.len() < leaf.counters.len())
        .collect_vec();
    let body = body.iter().map(|member| member.number).collect_vec();
    let temporaries = cells
        .iter()
        .filter_map(|cell| dependences.lifetime_at(leaf.statement, cell.access.variable))
        .collect_vec();
    let is_in_temporary = |other: &&Leaf| {
        temporaries.iter().any(|lifetime| lifetime.statements.contains(&other.statement))
    };
    if temporaries.iter().any(|lifetime| lifetime.depth > part.top)
        && Roles::of(plan, leaf, part.top + 1).is_some_and(|roles| !roles.is_cramped)
    {
        // Further in, distribution expands the temporary over fewer loops.
        return Some(
            plan.clone().each_nest(part.from(part.top + 1), |plan, inner| {
                plan_nest(plan, inner, may_block)
            }),
        );
    }
    // The statements that start and finish a scalar sum stay with it, so that it needs no buffer.
    let is_scalar_sum =
        cells.iter().any(|cell| cell.writes && cell.written_as.subscripts.is_empty());
    let mates = plan
        .leaves(part)
        .iter()
        .filter(is_in_temporary)
        .filter(|other| other.depth() < leaf.depth() && is_scalar_sum);
    let mates = mates.map(|mate| mate.number).chain(ends::beside(plan, leaf, part.top));
    let with_mates = mates.chain(body.clone()).collect_vec();
    [with_mates, body.clone()].into_iter().dedup().find_map(|members| {
        let mut apart = plan.clone();
        apart
            .step(&members, Primitive::Distribute { target: at_level(part.top), together: true })?;
        let mut apart = apart.if_legal(part)?;
        let own = apart.around(heavy, part.top);
        if apart.leaves(own).len() != members.len() {
            return None;
        }
        let others =
            apart.nests(part).into_iter().filter(|anchor| !members.contains(anchor)).collect_vec();
        let blocked = || {
            (may_block && members == body)
                .then(|| blocking::by_reduction(&apart, own, heavy))
                .flatten()
        };
        apart = contraction::plan(&apart, own, heavy).or_else(blocked)?;
        for anchor in others {
            let nest = apart.around(anchor, part.top);
            apart = plan_nest(apart, nest, may_block);
        }
        Some(apart)
    })
}

/// The temporaries that several of the part's nests use.
fn buffered(plan: &Plan, part: Part) -> Vec<VariableId> {
    let temporaries = |anchor: usize| {
        let cells =
            plan.leaves(plan.around(anchor, part.top)).iter().flat_map(|leaf| plan.cells(leaf));
        cells.filter(|cell| !cell.private.is_empty()).map(|cell| cell.access.variable).unique()
    };
    plan.nests(part).into_iter().flat_map(temporaries).duplicates().collect()
}

/// The nest in strips of its own loop, if these temporaries would otherwise outgrow L2.
fn in_strips<'a>(before: &Plan<'a>, part: Part, temporaries: &[VariableId]) -> Option<Plan<'a>> {
    let (heavy, trips) = (before.heaviest(part), before.context.trips);
    let bytes_in_an_iteration = |cell: Cell| {
        let levels = (part.top + 1..cell.leaf.depth()).filter(|&level| cell.moves_with(level));
        levels.map(|level| trips.of(cell.leaf)[level]).product::<f64>() * cell.bytes as f64
    };
    let cells = before.leaves(part).iter().flat_map(|leaf| before.cells(leaf));
    let kept = cells
        .filter(|cell| temporaries.contains(&cell.access.variable) && cell.moves_with(part.top));
    let bytes = kept.map(bytes_in_an_iteration).reduce(f64::max)?;
    let room = SHARE_OF_L2 * before.context.machine.cache(1).bytes as f64;
    let length = ((room / bytes) as usize / LEAST_STRIP).max(1) * LEAST_STRIP;
    if trips.of(heavy)[part.top] < FEWEST_STRIPS * length as f64 {
        return None;
    }
    let (mut plan, members, name) =
        (before.clone(), before.numbers(part), &heavy.loops[part.top].name);
    plan.heading(format!(
        "{}: strips of {name}, whose temporaries stay in L2.",
        statements(&members)
    ));
    let length = plan.knob(&format!("{name}_strip"), length, near(length));
    plan.tile(&members, name, length, at_level(part.top))?;
    Some(plan_blocks(plan.if_legal(part)?, part, heavy.number, 1))
}
