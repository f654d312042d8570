//! Footprints, and the traffic between cache levels that they cause.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::ir::{Leaf, Subscript, VariableId};
use crate::machine::Cache;
use crate::model::cells::Cell;
use crate::model::plan::Plan;

/// Bytes that a cycle brings into L1, into L2 and into later levels, as a stream.
const BYTES_PER_CYCLE: [f64; 3] = [48.0, 16.0, 8.0];
/// The share of a cache that can be counted on, since sets fill unevenly.
const USABLE: f64 = 0.75;
/// A stream runs this far before the prefetcher has caught up with it.
const STREAM_START_BYTES: f64 = 256.0;
/// How many rows of one array the prefetcher follows at once.
const MOST_STREAMS: f64 = 16.0;

/// What some loops touch of one array.
#[derive(Clone, Copy, Default)]
struct Extent {
    bytes: f64,
    /// How many separate stretches of memory that is.
    stretches: f64,
    /// How many rows are read side by side.
    streams: f64,
    is_written: bool,
}

/// The bytes that the leaves touch in one run of their loops from `level` on.
pub fn footprint(plan: &Plan, span: Range<usize>, level: usize) -> f64 {
    extents(plan, span, level).values().map(|extent| extent.bytes).sum()
}

/// Cycles spent on misses in one run of the branch `span` at `level`.
pub fn cycles(plan: &Plan, span: Range<usize>, level: usize) -> f64 {
    let weigh = |nth: usize, extent: &Extent| {
        let start = if nth == 0 { STREAM_START_BYTES / 8.0 } else { STREAM_START_BYTES };
        let bytes =
            extent.bytes * if extent.is_written { 1.5 } else { 1.0 } + extent.stretches * start;
        // One stream alone keeps too few misses in flight to fill the path from memory.
        let idle = if nth == 0 { 1.0 } else { 1.0 + 0.4 / extent.streams.max(1.0) };
        idle * bytes / BYTES_PER_CYCLE[nth.min(BYTES_PER_CYCLE.len() - 1)]
    };
    // What an outer loop, or an earlier run of the region, can leave in a cache is there already.
    let outer = match level.checked_sub(1) {
        Some(outer) => footprint(plan, plan.schedule().span_of(span.start, outer), outer),
        None => footprint(plan, 0..plan.schedule().leaves.len(), 0),
    };
    let overflowing = capacities(plan).take_while(|&capacity| outer > capacity).enumerate();
    overflowing
        .map(|(nth, capacity)| {
            traffic(plan, span.clone(), level, capacity, &|extent| weigh(nth, extent))
        })
        .fold(0.0, f64::max)
}

/// The lines that each cache misses in one run of the region, from cold.
pub fn misses(plan: &Plan) -> Vec<f64> {
    let whole = 0..plan.schedule().leaves.len();
    let in_cache = |(capacity, cache): (f64, &Cache)| {
        let fits = footprint(plan, whole.clone(), 0) <= capacity;
        let nests =
            if fits { vec![whole.clone()] } else { plan.schedule().branches(whole.clone(), 0) };
        nests
            .into_iter()
            .map(|nest| {
                traffic(plan, nest, 0, capacity, &|extent| extent.bytes / cache.line_bytes as f64)
            })
            .sum()
    };
    capacities(plan).zip(&plan.context.machine.caches).map(in_cache).collect()
}

fn capacities(plan: &Plan) -> impl Iterator<Item = f64> {
    plan.context.machine.caches.iter().map(|cache| USABLE * cache.bytes as f64)
}

/// The total weight of what passes through a cache. A loop whose iterations each fit keeps all its
/// reuse.
fn traffic(
    plan: &Plan,
    span: Range<usize>,
    level: usize,
    capacity: f64,
    weigh: &dyn Fn(&Extent) -> f64,
) -> f64 {
    let heavy = plan.heaviest(plan.part(span.clone(), level));
    if heavy.depth() <= level || footprint(plan, span.clone(), level + 1) <= capacity {
        return extents(plan, span, level).values().map(weigh).sum();
    }
    let groups = (plan.context.trips.of(heavy)[level] / heavy.loops[level].width() as f64).ceil();
    let inner = plan.schedule().branches(span, level + 1).into_iter();
    groups * inner.map(|branch| traffic(plan, branch, level + 1, capacity, weigh)).sum::<f64>()
}

fn extents(plan: &Plan, span: Range<usize>, level: usize) -> BTreeMap<VariableId, Extent> {
    let mut found = BTreeMap::<_, Extent>::new();
    for leaf in &plan.schedule().leaves[span] {
        let cells = plan.cells(leaf);
        for cell in cells.iter().filter(|cell| !cell.is_register) {
            let (own, known) = (
                extent(plan, leaf, cell, &cells, level),
                found.entry(cell.access.variable).or_default(),
            );
            let is_written = known.is_written || own.is_written;
            *known = Extent { is_written, ..if own.bytes > known.bytes { own } else { *known } };
        }
    }
    found
}

fn extent(plan: &Plan, leaf: &Leaf, cell: &Cell, all: &[Cell], level: usize) -> Extent {
    let trips = plan.context.trips.of(leaf);
    let count = |at: usize| {
        if at >= level { trips[at] } else { trips[at].min(leaf.loops[at].width() as f64) }
    };
    let length = |(dimension, subscript): (usize, &Subscript)| match subscript {
        Subscript::Affine(position) => {
            let peers = all.iter().filter(|other| other.access.variable == cell.access.variable);
            let offsets = peers.filter_map(|other| {
                (other.access.subscripts[dimension].as_affine()?.clone() - position).as_constant()
            });
            let spread = offsets.map(|offset| offset.abs().min(8)).max().unwrap_or(0) as f64;
            // A tile loop moves the positions of its point loop.
            let reach = |at: usize| {
                position.slope(at).unwrap_or(1).abs() as f64
                    * (count(at) * tiles(leaf, at, level, &trips) - 1.0).max(0.0)
            };
            let is_cyclic = (0..leaf.depth()).any(|at| position.slope(at).is_none());
            let range = is_cyclic.then(|| leaf.domain.constant_range(position).ok()).flatten();
            match range {
                Some((Some(low), Some(high))) => (high - low + 1) as f64,
                _ => 1.0 + spread + (0..leaf.depth()).map(reach).sum::<f64>(),
            }
        }
        Subscript::Computed(position) => {
            (0..leaf.depth()).filter(|&at| position.uses(at)).map(count).product()
        }
    };
    let mut lengths = cell.access.subscripts.iter().enumerate().map(length);
    let row = lengths.next_back().unwrap_or(1.0) * cell.bytes as f64;
    let (rows, line) = (lengths.product::<f64>(), plan.context.machine.cache(0).line_bytes as f64);
    let bytes = rows * (row / line).ceil() * line;
    let is_copied = leaf.copies.iter().any(|copy| copy.redirects(cell.written_as));
    let stretches = if is_copied {
        1.0
    } else {
        bytes / stretch(plan, leaf, cell, level).clamp(line, bytes.max(line))
    };
    let streams = leaf.loops.iter().enumerate().filter(|(at, _)| cell.access.stride(*at).is_none());
    Extent {
        bytes,
        stretches,
        streams: streams.map(|(_, each)| each.width() as f64).product(),
        is_written: cell.writes,
    }
}

/// How many bytes the leaf reads along a row before it has been through more rows than the
/// prefetcher can follow.
fn stretch(plan: &Plan, leaf: &Leaf, cell: &Cell, level: usize) -> f64 {
    let trips = plan.context.trips.of(leaf);
    let grouped = leaf.loops.iter().enumerate().map(|(at, each)| (at, each.width() as f64));
    let stepped = (level..leaf.depth())
        .rev()
        .map(|at| (at, (trips[at] / leaf.loops[at].width() as f64).max(1.0)));
    let (mut bytes, mut streams) = (cell.bytes as f64, 1.0);
    for (at, count) in grouped.chain(stepped).filter(|&(at, _)| cell.access.uses(at)) {
        match cell.access.stride(at) {
            Some(_) if streams <= MOST_STREAMS => bytes *= count,
            Some(_) => break,
            None => streams *= count,
        }
    }
    bytes
}

/// How many tiles of the loop at `point` are run by the tile loops from `level` on.
fn tiles(leaf: &Leaf, point: usize, level: usize, trips: &[f64]) -> f64 {
    let prefix = format!("{}_tile", leaf.loops[point].name);
    (level..point)
        .filter(|&outer| leaf.loops[outer].name.starts_with(&prefix))
        .map(|outer| trips[outer])
        .product()
}
