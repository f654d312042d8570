//! Picks the treatment of each nest by the shape of its reuse.

use itertools::Itertools;

use super::cells::Cell;
use super::cost::price;
use super::plan::{Part, Plan, at_level};
use super::roles::Roles;
use super::{
    blocking, compiler, diagonals, ends, extraction, fusion, gathering, interior, intervals, small,
    strips, sweep, threads, time_tiles,
};
use crate::ir::Leaf;
use crate::transform::Primitive;

/// Planning stays quick on huge regions by leaving all but the heaviest nests as they are.
const MOST_NESTS: usize = 40;
/// And by leaving a nest alone that has more statements than this.
const MOST_STATEMENTS: usize = 64;

pub fn plan_region(plan: Plan) -> Plan {
    let whole = plan.whole();
    let has_few_nests = plan.nests(whole).len() <= MOST_NESTS;
    let plan = if has_few_nests { ends::join(plan) } else { plan };
    let may_fuse = plan.context.style.cache_blocks && has_few_nests;
    let fused = if may_fuse { fusion::fuse_streams(plan.clone()) } else { plan.clone() };
    if plan.context.threads == 1 || fused.schedule() == plan.schedule() {
        return plan_nests(fused);
    }
    // Fusion may leave no loop for threads to share.
    threads::soonest([fused, plan].map(|start| threads::share(plan_nests(start))), whole)
}

fn plan_nests(mut plan: Plan) -> Plan {
    let whole = plan.whole();
    let work = |anchor: &usize| {
        plan.context.trips.instances(plan.heaviest(plan.around(*anchor, 0))) as u64
    };
    let heaviest = plan
        .nests(whole)
        .into_iter()
        .filter(|anchor| work(anchor) > 0)
        .rev()
        .k_largest_by_key(MOST_NESTS, work)
        .sorted()
        .collect_vec();
    for anchor in heaviest {
        let nest = plan.around(anchor, 0);
        if plan.leaves(nest).len() <= MOST_STATEMENTS {
            let chosen = plan_nest(plan.clone(), nest, true);
            let is_as_written = chosen.draft.steps().len() == plan.draft.steps().len();
            let is_heaviest = plan.numbers(nest).contains(&plan.heaviest(whole).number);
            plan = if is_as_written && is_heaviest {
                compiler::leave(plan, nest)
            } else {
                small::if_worthwhile(plan, chosen, nest)
            };
        }
    }
    plan
}

/// Plans the one loop that `part` is, and all within it.
pub fn plan_nest(plan: Plan, part: Part, may_block: bool) -> Plan {
    let turned = [gathering::gather, diagonals::plan]
        .map(|turn| may_block.then(|| turn(&plan, part)).flatten());
    let each = std::iter::once(plan).chain(turned.into_iter().flatten());
    cheapest(each.map(|plan| by_shape(plan, part, may_block)), part)
}

fn cheapest<'a>(plans: impl Iterator<Item = Plan<'a>>, part: Part) -> Plan<'a> {
    plans.min_by(|a, b| price(a, part).total_cmp(&price(b, part))).expect("one is as written")
}

fn by_shape(plan: Plan, part: Part, may_block: bool) -> Plan {
    let heaviest = plan.context.trips.instances(plan.heaviest(part));
    let is_heavy = |leaf: &&Leaf| plan.context.trips.instances(leaf) * 8.0 >= heaviest;
    let updates = |leaf: &Leaf| plan.cells(leaf).iter().any(|cell| cell.reads && cell.writes);
    let contracts = |leaf: &&Leaf| updates(leaf) && Roles::of(&plan, leaf, part.top).is_some();
    let contractions = plan
        .leaves(part)
        .iter()
        .filter(is_heavy)
        .filter(contracts)
        .map(|leaf| leaf.number)
        .collect_vec();
    let is_cramped = |&heavy: &usize| {
        Roles::of(&plan, plan.leaf(heavy), part.top).is_some_and(|roles| roles.is_cramped)
    };
    let has_rival = contractions.first().is_some_and(is_cramped);
    if has_rival && compiler::is_interleaved(&plan, part) {
        return compiler::leave(plan, part);
    }
    let special = match contractions.first() {
        Some(&heavy) => {
            let blocked =
                || may_block.then(|| blocking::by_reduction(&plan, part, heavy)).flatten();
            contractions
                .iter()
                .find_map(|&heavy| extraction::plan(&plan, part, heavy, may_block))
                .or_else(blocked)
        }
        None if may_block => {
            time_tiles::plan(&plan, part).or_else(|| blocking::by_rows(&plan, part))
        }
        None => None,
    };
    let special = special.or_else(|| may_block.then(|| intervals::plan(&plan, part)).flatten());
    let sweep = (special.is_none() || has_rival).then(|| as_sweep(plan, part, may_block));
    cheapest(special.into_iter().chain(sweep), part)
}

/// A sweep, as it is or without its edges, or else in strips.
fn as_sweep<'a>(plan: Plan<'a>, part: Part, may_block: bool) -> Plan<'a> {
    let whole = sweep::plan(plan.clone(), part, may_block);
    if !may_block {
        return whole;
    }
    let each_by_itself =
        |apart: Plan<'a>| apart.each_nest(part, |plan, nest| sweep::plan(plan, nest, false));
    let without_edges = interior::split_off_edges(&plan, part).map(each_by_itself);
    let apart = heavy_statement_apart(&plan, part)
        .map(each_by_itself)
        .filter(|apart| price(apart, part) < 0.9 * price(&whole, part));
    let best = cheapest([whole].into_iter().chain(without_edges).chain(apart), part);
    let pays = |serial: &Plan| price(serial, part) < price(&best, part);
    match strips::plan(&plan, part, 1).filter(pays) {
        Some(serial) if plan.context.threads == 1 => serial,
        Some(serial) => strips::plan(&plan, part, plan.context.threads).unwrap_or(serial),
        None => best,
    }
}

/// The nest with one of its deepest statements in a nest of its own, since two may want their vectors
/// along different loops.
fn heavy_statement_apart<'a>(before: &Plan<'a>, part: Part) -> Option<Plan<'a>> {
    let depth = Some(before.heaviest(part).depth()).filter(|&depth| depth > part.top + 1)?;
    let deepest = before.leaves(part).iter().filter(|leaf| leaf.depth() == depth).collect_vec();
    // The cost model does not see what a buffer of whole arrays costs.
    let is_plain = |cell: &Cell| cell.private.is_empty() || cell.written_as.subscripts.is_empty();
    deepest.iter().filter(|leaf| before.cells(leaf).iter().all(is_plain)).take(4).find_map(|leaf| {
        let body = before.body(leaf).iter().map(|it| it.number).collect_vec();
        let mut plan = (body.len() < deepest.len()).then(|| before.clone())?;
        plan.step(&body, Primitive::Distribute { target: at_level(part.top), together: true })?;
        let is_alone = plan.leaves(plan.around(leaf.number, part.top)).len() == body.len();
        is_alone.then(|| plan.if_legal(part)).flatten()
    })
}

/// Plans what is inside that many tile loops around `heavy`, and whatever of `part` tiling split off.
pub fn plan_blocks(plan: Plan, part: Part, heavy: usize, tiles: usize) -> Plan {
    plan.each_nest(part, |plan, nest| {
        let top = nest.top + if plan.numbers(nest).contains(&heavy) { tiles } else { 0 };
        plan.each_nest(nest.from(top), |plan, piece| plan_nest(plan, piece, false))
    })
}
