//! Any other nest. Its shapes are loop orders, each with vectors along some loop and a loop jammed,
//! and the cost model ranks them.

use itertools::Itertools;

use super::cells::Cell;
use super::cost::price;
use super::innermost::{self, innermost_loops};
use super::nest::plan_nest;
use super::plan::{Part, Plan, at_level, fixed, product, statements};
use super::trips::{has_gaps, is_ragged};
use super::{compiler, residence, wavefront, windows};
use crate::ir::{Expr, Leaf};
use crate::transform::{CopyOptions, Factor, Primitive, natural_lanes};

const JAM_FACTORS: [usize; 4] = [1, 2, 4, 8];
/// A shape that the model puts this many times behind the best is not worth a trial.
const FURTHEST_BEHIND: f64 = 2.5;

/// What is done to one outer loop.
#[derive(Clone, Copy, PartialEq)]
enum Treatment {
    /// Its iterations share loads, or hide each other's latency.
    Jam,
    /// Its iterations are the lanes.
    Vectorize,
    /// The same, with square blocks of what would have to be gathered transposed in registers.
    Shuffle,
    /// The same, on transposed copies of what would have to be gathered.
    Transpose,
}

pub fn plan<'a>(before: Plan<'a>, part: Part, may_block: bool) -> Plan<'a> {
    // Under a loop that holds several nests, each is better planned by itself.
    let fork = (part.top + 1..=before.schedule().shared_by(before.span(part)))
        .find(|&level| before.nests(part.from(level)).len() > 1);
    let apart =
        fork.or(Some(part.top + 1).filter(|&level| before.heaviest(part).depth() > level + 2));
    let apart = apart.map(|level| {
        before.clone().each_nest(part.from(level), |plan, inner| plan_nest(plan, inner, may_block))
    });

    let mut start = before.clone();
    start.heading(format!("{}:", statements(&before.numbers(part))));
    if compiler::is_narrow(&before, part) || compiler::is_interleaved(&before, part) {
        return compiler::leave(before, part);
    }
    let heavy = before.heaviest(part).number;
    let mut shapes = Vec::new();
    let with_unrolled =
        |ordered: Plan<'a>| windows::unroll(&ordered, part).into_iter().chain([ordered]);
    for ordered in orders(&start, part, heavy).into_iter().flat_map(with_unrolled) {
        let with_vectors = innermost::vectorize(ordered.clone(), part);
        let depth = ordered.live_depth(ordered.leaf(heavy));
        let wavefronts = wavefront::shapes(&ordered, part, heavy).into_iter();
        shapes.extend(wavefronts.map(|plan| (price(&plan, part), plan)));
        for level in (part.top..depth - 1).rev().take(3) {
            let treatments =
                [Treatment::Jam, Treatment::Vectorize, Treatment::Shuffle, Treatment::Transpose];
            shapes.extend(treatments.into_iter().filter_map(|treatment| {
                let base = if treatment == Treatment::Jam { &with_vectors } else { &ordered };
                let each = JAM_FACTORS
                    .into_iter()
                    .filter_map(|factor| treat(base, part, (heavy, level), treatment, factor));
                each.map(|plan| (price(&plan, part), plan)).min_by(|a, b| a.0.total_cmp(&b.0))
            }));
            let tiles = register_tiles(&ordered, part, heavy, level);
            shapes.extend(tiles.into_iter().map(|plan| (price(&plan, part), plan)));
        }
        shapes.push((price(&with_vectors, part), with_vectors));
    }
    shapes.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut legal =
        shapes.into_iter().filter_map(|(cost, plan)| Some((cost, plan.if_legal(part)?)));
    let Some((least, best)) = legal.next() else { return apart.unwrap_or(before) };
    if let Some(apart) = apart.filter(|apart| price(apart, part) <= least) {
        return apart;
    }
    let others = legal
        .take(before.context.style.rank)
        .take_while(|(cost, _)| *cost <= least * FURTHEST_BEHIND);
    let mut chosen = others.last().map_or(best, |(_, plan)| plan);
    if chosen.draft.steps().len() == before.draft.steps().len() {
        return before;
    }
    if chosen.context.style.prefetch {
        prefetch_streams(&mut chosen, part);
    }
    residence::explain(&mut chosen, part);
    chosen
}

/// The legal ones among: the order as it is, and each loop moved innermost or outermost.
pub fn orders<'a>(plan: &Plan<'a>, part: Part, heavy: usize) -> Vec<Plan<'a>> {
    let names =
        plan.leaf(heavy).loops[part.top..].iter().map(|each| each.name.clone()).collect_vec();
    let moved = (0..names.len()).cartesian_product([names.len() - 1, 0]).map(|(from, to)| {
        let mut order = names.clone();
        let name = order.remove(from);
        order.insert(to, name);
        order
    });
    // The model cannot tell how a wrapped or clamped subscript moves, so it trusts the user's order.
    let is_opaque = |position: &Expr| position.parts().iter().all(|part| part.as_load().is_none());
    if plan.cells(plan.leaf(heavy)).iter().any(|cell| cell.access.computed().any(is_opaque)) {
        return vec![plan.clone()];
    }
    let permuted = |order: Vec<String>| {
        let mut permuted = plan.clone();
        permuted.permute(&plan.numbers(part), &order)?;
        permuted.if_legal(part)
    };
    std::iter::once(plan.clone())
        .chain(moved.unique().filter(|order| *order != names).filter_map(permuted))
        .collect()
}

/// Vectors along the loop at `level`, if it walks along rows, with each other outer loop jammed.
fn register_tiles<'a>(base: &Plan<'a>, part: Part, heavy: usize, level: usize) -> Vec<Plan<'a>> {
    let leaf = base.leaf(heavy);
    let cells = base.body(leaf).into_iter().flat_map(|member| base.cells(member));
    let walks_rows =
        cells.filter(|cell| !cell.is_register).all(|cell| cell.access.stride(level).is_some());
    let vectors = (walks_rows && !is_ragged(leaf, level))
        .then(|| treat(base, part, (heavy, level), Treatment::Vectorize, 2))
        .flatten();
    let others = (part.top..base.live_depth(leaf) - 1)
        .rev()
        .filter(|&other| other != level && !is_ragged(leaf, other))
        .take(2);
    others
        .filter_map(|other| treat(vectors.as_ref()?, part, (heavy, other), Treatment::Jam, 4))
        .collect()
}

fn treat<'a>(
    base: &Plan<'a>,
    part: Part,
    (heavy, level): (usize, usize),
    treatment: Treatment,
    factor: usize,
) -> Option<Plan<'a>> {
    let (leaf, members) = (base.leaf(heavy), base.numbers(base.around(heavy, level)));
    let name = leaf.loops[level].name.as_str();
    let is_vector = treatment != Treatment::Jam;
    if !is_vector && factor == 1 {
        return None;
    }
    let mut plan = base.clone();
    let factor = plan.knob(
        &format!("{name}_{}", if is_vector { "vectors" } else { "jam" }),
        factor,
        [1, 2, 3, 4, 6, 8, 12],
    );
    match treatment {
        Treatment::Transpose => transpose(&mut plan, base, (heavy, level), &factor)?,
        Treatment::Shuffle => jam_along_rows(&mut plan, base, base.around(heavy, level))?,
        Treatment::Jam | Treatment::Vectorize => {}
    }
    if treatment != Treatment::Transpose && has_own_buffers(base, base.around(heavy, level)) {
        // Those then hold one group of iterations, and not the whole loop's.
        let (nest, bytes) =
            (base.leaves(base.around(heavy, level)), base.context.machine.vector_bytes);
        let lanes = if is_vector { natural_lanes(base.region(), nest, bytes) } else { 1 };
        plan.tile(&members, name, product(&[&factor, &fixed(lanes)]), name.into())?;
    }
    if is_vector && has_gaps(leaf) {
        // Under masks that change, a compiler would load what stays the same again and again.
        let target = leaf.loops[level + 1].name.as_str().into();
        plan.step(&base.numbers(base.around(heavy, level + 1)), Primitive::Hoist { target });
    }
    if is_vector {
        plan.step(&members, Primitive::Vectorize { target: name.into(), lanes: None })?;
    }
    plan.step(&members, Primitive::UnrollAndJam { target: name.into(), factor })?;
    // What the new order split off still wants its own vectors.
    let is_scalar = |plan: &Plan, nest| {
        plan.leaves(nest).iter().flat_map(|leaf| &leaf.loops).all(|each| each.width() == 1)
    };
    Some(match treatment {
        Treatment::Jam => plan,
        _ => plan.each_nest(part, |plan, nest| {
            if is_scalar(&plan, nest) { innermost::vectorize(plan, nest) } else { plan }
        }),
    })
}

/// Whether a temporary that lives within one iteration of the nest's loop needs more than a register.
fn has_own_buffers(plan: &Plan, nest: Part) -> bool {
    let is_own = |cell: &Cell| {
        let users = plan.schedule().leaves.iter().positions(|leaf| {
            plan.cells(leaf).iter().any(|other| other.access.variable == cell.access.variable)
        });
        users.into_iter().all(|at| plan.span(nest).contains(&at))
    };
    let mut cells = plan.leaves(nest).iter().flat_map(|leaf| plan.cells(leaf));
    cells.any(|cell| {
        !cell.is_register
            && cell.private.iter().any(|counter| counter.uses(nest.top))
            && is_own(&cell)
    })
}

/// Jams, by the number of lanes, each innermost loop that walks along the rows that `nest` picks.
fn jam_along_rows(plan: &mut Plan, base: &Plan, nest: Part) -> Option<()> {
    let lanes = natural_lanes(base.region(), base.leaves(nest), base.context.machine.vector_bytes);
    let walks_rows = |&(number, level): &(usize, usize)| {
        let mut cells =
            base.leaves(base.around(number, level)).iter().flat_map(|leaf| base.cells(leaf));
        cells.any(|cell| {
            cell.access.stride(nest.top).is_none()
                && cell.access.stride(level).is_some_and(|stride| stride.abs() == 1)
        })
    };
    let loops =
        innermost_loops(base, nest.from(nest.top + 1)).into_iter().filter(walks_rows).collect_vec();
    for &(number, level) in &loops {
        let target = base.leaf(number).loops[level].name.as_str().into();
        plan.step(&[number], Primitive::UnrollAndJam { target, factor: fixed(lanes) })?;
    }
    (!loops.is_empty()).then_some(())
}

/// Cuts the loop into strips, and copies each strip of the arrays in which it picks the row.
fn transpose(
    plan: &mut Plan,
    base: &Plan,
    (heavy, level): (usize, usize),
    vectors: &Factor,
) -> Option<()> {
    let nest = base.around(heavy, level);
    let mut copies = Vec::new();
    for leaf in base.leaves(nest) {
        for cell in base.cells(leaf).iter().filter(|cell| {
            !cell.written_as.subscripts.is_empty() && cell.access.stride(level).is_none()
        }) {
            copies.push((
                (cell.access.variable, cell.layout_ending_in(cell.dimension_along(level)?)),
                base.spell(cell),
            ));
        }
    }
    if copies.is_empty() {
        return None;
    }
    let (members, name) = (base.numbers(nest), base.leaf(heavy).loops[level].name.as_str());
    let lanes = natural_lanes(base.region(), base.leaves(nest), base.context.machine.vector_bytes);
    plan.tile(&members, name, product(&[vectors, &fixed(lanes)]), name.into())?;
    for ((_, layout), references) in
        copies.into_iter().unique().into_group_map().into_iter().sorted()
    {
        let options = CopyOptions { layout, ..CopyOptions::default() };
        plan.step(
            &members,
            Primitive::DataCopy { target: name.into(), array: references.join(", "), options },
        )?;
    }
    Some(())
}

/// Fetches ahead, along each vector loop, what it uses only once.
fn prefetch_streams(plan: &mut Plan, part: Part) {
    let is_vector = |leaf: &Leaf| leaf.loops.iter().any(|each| each.lanes > 1);
    for (number, level) in innermost_loops(plan, part) {
        let leaf = plan.leaf(number).clone();
        let streams =
            residence::streams(plan, &leaf).into_iter().filter(|_| is_vector(&leaf)).collect_vec();
        if !streams.is_empty() {
            let default = if leaf.loops[level].lanes > 1 { 64 } else { 8 };
            let distance = plan.knob(
                &format!("{}_ahead", leaf.loops[level].name),
                default,
                [default / 2, default * 2, default * 4],
            );
            for array in streams {
                plan.step(
                    &[number],
                    Primitive::Prefetch {
                        target: at_level(level),
                        array,
                        distance: distance.clone(),
                    },
                );
            }
        }
    }
}
