//! Tells whether a nest is a contraction, and what each of its loops is for.

use itertools::Itertools;

use super::cells::Cell;
use super::plan::Plan;
use crate::ir::{Affine, Leaf};
use crate::transform::natural_lanes;

/// A temporary must be kept for every term, which pays only if each is used this often.
const LEAST_REUSE_OF_A_TEMPORARY: f64 = 8.0;

/// What each free loop of a contraction is for, by level.
pub struct Roles {
    /// The loop that vectors run along.
    pub column: usize,
    /// The loop that is jammed.
    pub row: usize,
    /// The loops that the target does not move with, in their order.
    pub sums: Vec<usize>,
    /// The other loops: those in which the vector operands move, and the rest.
    pub outer: [Vec<usize>; 2],
    /// Whether the register tile would be so small, and the sum so short, that another shape may do better.
    pub is_cramped: bool,
}

impl Roles {
    pub fn of(plan: &Plan, leaf: &Leaf, top: usize) -> Option<Self> {
        let cells = body_cells(plan, leaf)?;
        let (target, operands) = split_target(&cells)?;
        let trips = plan.context.trips.of(leaf);
        let (kept, sums): (Vec<_>, Vec<_>) =
            (top..leaf.depth()).partition(|&level| target.moves_with(level));
        let terms: f64 = sums.iter().map(|&level| trips[level]).product();
        if terms < 4.0 {
            return None;
        }
        let summed = operands
            .iter()
            .filter(|cell| sums.iter().any(|&level| cell.moves_with(level)))
            .collect_vec();
        let lanes = lanes(plan, leaf) as f64;
        let merit = |&(row, column): &(usize, usize)| {
            let is_gathered =
                |cell: &Cell| cell.access.uses(column) && cell.access.stride(column) != Some(1);
            let operands = summed.iter().filter(|cell| is_gathered(cell));
            let gathers: f64 = operands
                .map(|cell| if panel_dimension(cell, column).is_some() { 0.95 } else { 0.25 })
                .product();
            let filled = trips[column] / (trips[column] / lanes).ceil() / lanes;
            let tile = (trips[row].min(6.0) * (trips[column] / lanes).ceil().min(4.0)).min(16.0);
            let scattered = (terms / (terms + 3.0 * lanes)).min(0.7);
            gathers * filled * tile * if is_gathered(target) { scattered } else { 1.0 }
        };
        let shares_loads = |&(row, column): &(usize, usize)| {
            row != column
                && trips[row] > 1.0
                && summed.iter().all(|cell| {
                    let least =
                        if cell.private.is_empty() { 0.0 } else { LEAST_REUSE_OF_A_TEMPORARY };
                    [row, column]
                        .iter()
                        .any(|&level| !cell.moves_with(level) && trips[level] >= least)
                })
        };
        let pairs =
            kept.iter().copied().cartesian_product(kept.iter().copied()).filter(shares_loads);
        let (row, column) =
            pairs.max_by(|a, b| merit(a).total_cmp(&merit(b))).filter(|_| !summed.is_empty())?;
        let moves_vectors = |level: &usize| {
            summed.iter().any(|cell| cell.access.uses(column) && cell.access.uses(*level))
        };
        let outer: (Vec<_>, Vec<_>) = kept
            .iter()
            .filter(|&&level| level != row && level != column)
            .partition(|level| moves_vectors(level));
        let is_cramped = trips[row] * trips[column] < 4.0 * lanes && terms < 64.0;
        Some(Self { column, row, sums, outer: outer.into(), is_cramped })
    }
}

/// The cells of the leaf's body, without the temporaries that last one iteration.
pub fn body_cells<'a>(plan: &'a Plan, leaf: &'a Leaf) -> Option<Vec<Cell<'a>>> {
    let body = plan.body(leaf);
    body.iter().try_for_each(|leaf| {
        plan.region().statements[leaf.statement]
            .action
            .as_assignment()
            .filter(|(_, value)| value.ty.has_vectors())
            .map(drop)
    })?;
    Some(
        body.into_iter()
            .flat_map(|leaf| plan.cells(leaf))
            .filter(|cell| cell.private.len() < cell.leaf.counters.len())
            .collect(),
    )
}

/// The cell that is updated, and the others.
pub fn split_target<'a, 'b>(cells: &'a [Cell<'b>]) -> Option<(&'a Cell<'b>, Vec<&'a Cell<'b>>)> {
    Some((
        cells.iter().find(|cell| cell.writes && cell.reads)?,
        cells.iter().filter(|cell| !cell.writes).collect(),
    ))
}

pub fn lanes(plan: &Plan, leaf: &Leaf) -> usize {
    natural_lanes(plan.region(), std::slice::from_ref(leaf), plan.context.machine.vector_bytes)
}

/// The dimension whose subscript is just the loop's variable, so that its tiles are panels.
pub fn panel_dimension(cell: &Cell, level: usize) -> Option<usize> {
    let dimension = cell.dimension_along(level)?;
    (cell.access.cell()?[dimension] == Affine::level(level)).then_some(dimension)
}
