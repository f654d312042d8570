//! Recurrences along both rows and columns. With each row a little behind the one above, several
//! rows advance together: as jammed scalars, or as the lanes of a vector.

use itertools::Itertools;

use super::cells::Cell;
use super::plan::{Part, Plan, at_level, fixed};
use crate::ir::Access;
use crate::transform::{Primitive, natural_lanes};

/// Beyond this, the ramps at the ends of the rows would cost more than the rest gains.
const LONGEST_LAG: usize = 4;
/// Scalar rows this far apart do not wait for each other's stores.
const SCALAR_LAG: usize = 4;
const SCALAR_ROWS: [usize; 3] = [2, 4, 8];
/// Rows, and cells in each, for every lane. With fewer, most vectors would be partial.
const LEAST_PER_LANE: f64 = 12.0;

/// The shapes for the two innermost loops around `heavy`, legal or not.
pub fn shapes<'a>(base: &Plan<'a>, part: Part, heavy: usize) -> Vec<Plan<'a>> {
    let leaf = base.leaf(heavy);
    let Some(level) = leaf.depth().checked_sub(2).filter(|&level| level >= part.top) else {
        return Vec::new();
    };
    let rows = base.around(heavy, level);
    let is_perfect = base.span(rows) == base.span(base.around(heavy, level + 1))
        && base.leaves(rows).iter().all(|member| member.depth() == leaf.depth());
    if !is_perfect || base.context.trips.step(leaf, level + 1).0 > 1 || !is_recurrence(base, rows) {
        return Vec::new();
    }
    let scalars = SCALAR_ROWS.into_iter().filter_map(|count| jammed(base, rows, count));
    let vectors = [1, 2].into_iter().filter_map(|count| {
        let with_lag = |lag| vectorised(base, rows, count, lag)?.if_legal(part);
        let (lag, plan) = (1..=LONGEST_LAG).find_map(|lag| Some((lag, with_lag(lag)?)))?;
        // One more keeps the handing on of lanes out of the chain. Beyond 1, that costs no plain load.
        if lag > 1 { with_lag(lag + 1) } else { Some(plan) }
    });
    scalars.chain(vectors).collect()
}

/// Whether the statements read cells at fixed distances from one that they write.
pub fn is_recurrence(plan: &Plan, rows: Part) -> bool {
    let cells = plan.leaves(rows).iter().flat_map(|leaf| plan.cells(leaf));
    let (written, read): (Vec<_>, Vec<_>) =
        cells.filter(|cell| !cell.is_register).partition(|cell| cell.writes);
    let is_near = |write: &Access, read: &Access| {
        let mut positions = write.cell()?.into_iter().zip(read.cell()?);
        Some(positions.all(|(a, b)| (a - b).as_constant().is_some()))
    };
    written.iter().cartesian_product(&read).any(
        |(Cell { access: write, .. }, Cell { access: read, .. })| {
            write.variable == read.variable && write != read && is_near(write, read) == Some(true)
        },
    )
}

/// The rows skewed by a parameter, and the name of their loop.
fn skewed<'a>(
    base: &Plan<'a>,
    rows: Part,
    lag: usize,
    others: [usize; 3],
) -> Option<(Plan<'a>, String)> {
    let (mut plan, name) = (base.clone(), base.leaves(rows)[0].loops[rows.top].name.clone());
    let factor = plan.knob(&format!("{name}_lag"), lag, others);
    let skew = Primitive::Skew { target: at_level(rows.top + 1), by: name.as_str().into(), factor };
    plan.step(&base.numbers(rows), skew)?;
    Some((plan, name))
}

fn jammed<'a>(base: &Plan<'a>, rows: Part, count: usize) -> Option<Plan<'a>> {
    let (mut plan, name) = skewed(base, rows, SCALAR_LAG, [2, 3, 8])?;
    let factor = plan.knob(&format!("{name}_jam"), count, [2, 3, 4, 6, 8, 12]);
    plan.step(&base.numbers(rows), Primitive::UnrollAndJam { target: at_level(rows.top), factor })?;
    Some(plan)
}

/// Square blocks of the rows are transposed in registers, so the columns are jammed by the lanes.
fn vectorised<'a>(base: &Plan<'a>, rows: Part, vectors: usize, lag: usize) -> Option<Plan<'a>> {
    let lanes = natural_lanes(base.region(), base.leaves(rows), base.context.machine.vector_bytes);
    let trips = base.context.trips.of(base.heaviest(rows));
    let width = (lanes * vectors) as f64;
    let is_long = |level: usize| trips[level] >= LEAST_PER_LANE * width;
    // gfortran would hand the lanes on by way of memory.
    if base.region().site.fortran.is_some()
        || !is_long(rows.top + 1)
        || !(is_long(rows.top) || trips[rows.top] % width == 0.0)
    {
        return None;
    }
    let (mut plan, name) = skewed(base, rows, lag, [lag, lag + 1, lag + 2])?;
    let (members, target) = (base.numbers(rows), at_level(rows.top));
    let factor = plan.knob(&format!("{name}_vectors"), vectors, [1, 2]);
    let columns = Primitive::UnrollAndJam { target: at_level(rows.top + 1), factor: fixed(lanes) };
    plan.step(&members, columns)?;
    plan.step(&members, Primitive::Vectorize { target: target.clone(), lanes: None })?;
    plan.step(&members, Primitive::UnrollAndJam { target, factor })?;
    Some(plan)
}
