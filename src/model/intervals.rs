//! Tables in which each cell combines cells of its own row and column, as in the dynamic programs over
//! intervals. Most terms of a tile read only tiles that are finished, and those make a contraction.

use itertools::Itertools;

use super::cells::Cell;
use super::diagonals::by_rows;

use super::plan::{Part, Plan, at_level, fixed, product, statements};
use super::threads::by_diagonals;
use crate::ir::{Affine, Names};
use crate::transform::{Created, Factor, Primitive, natural_lanes};

/// The terms within a tile run one by one, so tiles are no larger than a register tile.
const ROWS: usize = 8;
const VECTORS: usize = 2;

/// One of the two loops that pick the table's cell.
struct Side {
    name: String,
    /// Whether it walks along the table's rows.
    is_column: bool,
    /// For each read that the sum moves along this side, the iteration that wrote its cell, as the
    /// source would spell it.
    writers: Vec<String>,
}

pub fn plan<'a>(before: &Plan<'a>, part: Part) -> Option<Plan<'a>> {
    let heavy = before.heaviest(part);
    if heavy.depth() != part.top + 3 {
        return None;
    }
    let mut plan = before.clone();
    let numbers = before.numbers(part);
    plan.heading(format!("{}: each cell combines its row and its column.", statements(&numbers)));
    in_tiles(plan.clone(), part, heavy.number)
        .or_else(|| in_tiles(by_rows(plan, part, heavy.number, "-")?, part, heavy.number))
}

/// The write to an array that the body of `heavy` reads, and those reads.
fn table<'a>(plan: &'a Plan, part: Part, heavy: usize) -> Option<(Cell<'a>, Vec<Cell<'a>>)> {
    let body = plan.body(plan.leaf(heavy));
    let reads = body.into_iter().flat_map(|leaf| plan.cells(leaf));
    let reads = reads.filter(|cell| !cell.writes && cell.access.uses(part.top + 2)).collect_vec();
    let cells = plan.leaves(part).iter().flat_map(|leaf| plan.cells(leaf));
    cells.filter(|cell| cell.writes && cell.written_as.subscripts.len() > 1).find_map(|write| {
        let own = reads.iter().filter(|read| read.access.variable == write.access.variable);
        Some((write.clone(), own.cloned().collect_vec())).filter(|(_, own)| own.len() > 1)
    })
}

fn side(plan: &Plan, part: Part, heavy: usize, level: usize) -> Option<Side> {
    let (write, reads) = table(plan, part, heavy)?;
    let dimension = write.dimension_along(level)?;
    let position = write.access.cell()?.swap_remove(dimension);
    let sign = position.slope(level).filter(|slope| slope.abs() == 1)?;
    let offset = Some(position - Affine::level(level) * sign).filter(|rest| rest.depth() == 0)?;
    let writer = |read: &Cell| {
        let iteration = (read.written_as.cell()?.swap_remove(dimension) - &offset) * sign;
        Some(plan.region().names(read.leaf.statement).affine(&iteration).to_string())
    };
    let moving = reads.iter().filter(|read| read.dimension_along(part.top + 2) == Some(dimension));
    Some(Side {
        name: plan.leaf(heavy).loops[level].name.clone(),
        is_column: write.access.stride(level).is_some(),
        writers: moving.map(writer).collect::<Option<Vec<_>>>().filter(|all| !all.is_empty())?,
    })
}

fn in_tiles(mut plan: Plan, part: Part, heavy: usize) -> Option<Plan> {
    let sides = [part.top, part.top + 1].map(|level| side(&plan, part, heavy, level));
    let (row, column) =
        sides.into_iter().flatten().sorted_by_key(|it| it.is_column).collect_tuple()?;
    let lanes = natural_lanes(plan.region(), plan.leaves(part), plan.context.machine.vector_bytes);
    let numbers = plan.numbers(part);
    plan.note("Registers: a tile of them, over all the terms that finished tiles give.");
    let rows = plan.knob(&format!("{}_rows", row.name), ROWS, [4, 6, 12, 16]);
    let vectors = plan.knob(&format!("{}_vectors", column.name), VECTORS, [1, 3, 4]);
    plan.limit(&product(&[&rows, &vectors]), plan.context.machine.vector_registers, "registers");
    let width = product(&[&vectors, &fixed(lanes)]);
    plan.permute(&numbers, &[row.name.clone(), column.name.clone()])?;
    let row_tile = plan.tile(&numbers, &row.name, rows.clone(), at_level(part.top))?;
    let column_tile = plan.tile(&numbers, &column.name, width.clone(), at_level(part.top))?;

    let finished = |side: &Side, size: &str, tile: &str| {
        side.writers.iter().unique().map(|at| format!("{at} < {size} * {tile}")).join(" && ")
    };
    let bulk = plan.body(plan.leaf(heavy)).iter().map(|leaf| leaf.number).collect_vec();
    let Created::Statements(near) =
        plan.split(&bulk, part.top + 2, [&rows, &width], |[rows, width]| {
            format!(
                "{} && {}",
                finished(&row, rows, &row_tile),
                finished(&column, width, &column_tile)
            )
        })?
    else {
        return None;
    };
    plan.split(&near, part.top + 3, [&width], |[width]| finished(&column, width, &column_tile))?;
    plan.step(&bulk, Primitive::UnrollAndJam { target: row.name.as_str().into(), factor: rows })?;
    for members in [bulk, near] {
        in_vectors(&mut plan, &members, &column.name, &vectors)?;
    }
    let plan = plan.if_legal(part)?;
    let shared =
        (plan.context.threads > 1).then(|| by_diagonals(&plan, part, [&column_tile, &row_tile]));
    Some(shared.flatten().unwrap_or(plan))
}

fn in_vectors(plan: &mut Plan, members: &[usize], name: &str, vectors: &Factor) -> Option<Created> {
    plan.step(members, Primitive::Vectorize { target: name.into(), lanes: None })?;
    plan.step(members, Primitive::UnrollAndJam { target: name.into(), factor: vectors.clone() })
}
