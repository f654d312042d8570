//! Footprints, and the traffic between cache levels that they cause.

use std::collections::BTreeMap;
use std::ops::Range;

use num_integer::gcd;

use crate::ir::{Leaf, Storage, Subscript, VariableId};
use crate::machine::{Cache, Tlb};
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

/// Cycles for a walk of the page tables, of which several run at once.
const WALK_CYCLES: f64 = 12.0;
/// Stores to more rows than one set holds wait, each for the line before to be written back.
const EVICTION_CYCLES: f64 = 20.0;
/// Within a page, addresses pick the sets of a cache. Beyond it, the system scatters them.
const PAGE_BYTES: i64 = 4096;

/// What some loops touch of one array.
#[derive(Clone, Copy, Default)]
struct Extent {
    bytes: f64,
    /// How many rows that is in.
    rows: f64,
    /// The bytes from one of those to the next.
    pitch: i64,
    /// How many separate stretches of memory that is.
    stretches: f64,
    /// How many rows are read side by side.
    streams: f64,
    is_written: bool,
}

/// Something that keeps what was used last.
#[derive(Clone, Copy)]
enum Store<'a> {
    Cache(&'a Cache),
    Tlb(&'a Tlb),
}

impl Store<'_> {
    fn capacity(self) -> f64 {
        match self {
            Self::Cache(cache) => cache.bytes as f64,
            Self::Tlb(tlb) => (tlb.entries * tlb.page_bytes) as f64,
        }
    }

    /// How much of it an extent takes up.
    fn taken_by(self, extent: &Extent) -> f64 {
        let for_each_row = match self {
            // Rows a power of two apart fall on the same sets, and the sets between them stay empty.
            Self::Cache(cache) => {
                gcd(extent.pitch, PAGE_BYTES).min((cache.bytes / cache.ways.max(1)) as i64)
            }
            Self::Tlb(tlb) => extent.pitch.min(tlb.page_bytes as i64),
        };
        extent.bytes.max(extent.rows * for_each_row as f64)
    }

    /// Whether it keeps all of these.
    fn keeps(self, extents: &Extents) -> bool {
        extents.values().map(|extent| self.taken_by(extent)).sum::<f64>()
            <= USABLE * self.capacity()
    }
}

type Extents = BTreeMap<VariableId, Extent>;

/// The bytes that the leaves touch in one run of their loops from `level` on.
pub fn footprint(plan: &Plan, span: Range<usize>, level: usize) -> f64 {
    extents(plan, span, level).values().map(|extent| extent.bytes).sum()
}

/// Cycles spent on misses in one run of the branch `span` at `level`.
pub fn cycles(plan: &Plan, span: Range<usize>, level: usize) -> f64 {
    let weigh = |nth: usize, store: Store, extent: &Extent| {
        if let Store::Tlb(tlb) = store {
            return WALK_CYCLES * store.taken_by(extent) / tlb.page_bytes as f64;
        }
        let start = if nth == 0 { STREAM_START_BYTES / 8.0 } else { STREAM_START_BYTES };
        let bytes =
            extent.bytes * if extent.is_written { 1.5 } else { 1.0 } + extent.stretches * start;
        // One stream alone keeps too few misses in flight to fill the path from memory.
        let idle = if nth == 0 { 1.0 } else { 1.0 + 0.4 / extent.streams.max(1.0).powi(2) };
        let evicts = nth == 0
            && extent.is_written
            && store.taken_by(extent) > store.capacity()
            && extent.pitch % PAGE_BYTES == 0;
        let conflicts = if evicts { extent.rows * EVICTION_CYCLES } else { 0.0 };
        conflicts + idle * bytes / BYTES_PER_CYCLE[nth.min(BYTES_PER_CYCLE.len() - 1)]
    };
    // What an outer loop, or an earlier run of the region, can leave in a cache is there already.
    let (outer_span, outer) = match level.checked_sub(1) {
        Some(outer) => (plan.schedule().span_of(span.start, outer), outer),
        None => (0..plan.schedule().leaves.len(), 0),
    };
    let (machine, outer) = (plan.context.machine, extents(plan, outer_span, outer));
    let stores = machine.caches.iter().map(Store::Cache).chain(machine.tlbs.last().map(Store::Tlb));
    let overflowing = stores.enumerate().filter(|(_, store)| !store.keeps(&outer));
    overflowing
        .map(|(nth, store)| {
            traffic(plan, span.clone(), level, store, &|extent| weigh(nth, store, extent))
        })
        .fold(0.0, f64::max)
}

/// The lines that each cache misses in one run of the region, from cold.
pub fn misses(plan: &Plan) -> Vec<f64> {
    let whole = 0..plan.schedule().leaves.len();
    let in_cache = |cache: &Cache| {
        let (store, lines) =
            (Store::Cache(cache), |extent: &Extent| extent.bytes / cache.line_bytes as f64);
        let nests = match store.keeps(&extents(plan, whole.clone(), 0)) {
            true => vec![whole.clone()],
            false => plan.schedule().branches(whole.clone(), 0),
        };
        nests.into_iter().map(|nest| traffic(plan, nest, 0, store, &lines)).sum()
    };
    plan.context.machine.caches.iter().map(in_cache).collect()
}

/// The total weight of what passes through a store. A loop whose iterations each fit keeps all its
/// reuse.
fn traffic(
    plan: &Plan,
    span: Range<usize>,
    level: usize,
    store: Store,
    weigh: &dyn Fn(&Extent) -> f64,
) -> f64 {
    let heavy = plan.heaviest(plan.part(span.clone(), level));
    if heavy.depth() <= level || store.keeps(&extents(plan, span.clone(), level + 1)) {
        return extents(plan, span, level).values().map(weigh).sum();
    }
    let groups = (plan.context.trips.of(heavy)[level] / heavy.loops[level].width() as f64).ceil();
    let inner = plan.schedule().branches(span, level + 1).into_iter();
    groups * inner.map(|branch| traffic(plan, branch, level + 1, store, weigh)).sum::<f64>()
}

fn extents(plan: &Plan, span: Range<usize>, level: usize) -> Extents {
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
    // Arrays of about one size stream side by side, and stores alone keep many misses in flight.
    let largest = found.values().map(|extent| extent.bytes).fold(0.0, f64::max);
    let large = found.values().filter(|extent| extent.bytes * 8.0 >= largest);
    let streams =
        large.map(|extent| if extent.is_written { MOST_STREAMS } else { extent.streams }).sum();
    found.values_mut().for_each(|extent| extent.streams = streams);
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
    let mut lengths: Vec<_> = cell.access.subscripts.iter().enumerate().map(length).collect();
    let row = lengths.pop().unwrap_or(1.0) * cell.bytes as f64;
    let (rows, line) =
        (lengths.iter().product::<f64>(), plan.context.machine.cache(0).line_bytes as f64);
    // Rows shorter than a line share it.
    let packed = lengths
        .len()
        .checked_sub(1)
        .filter(|&last| lengths[last] > 1.0)
        .and_then(|last| pitch(plan, cell, last));
    let bytes = rows
        * packed
            .map_or(f64::INFINITY, |pitch| (pitch as f64).max(row))
            .min((row / line).ceil() * line);
    let is_copied = leaf.copies.iter().any(|copy| copy.redirects(cell.written_as));
    let stretches = if is_copied {
        1.0
    } else {
        bytes / stretch(plan, leaf, cell, level).clamp(line, bytes.max(line))
    };
    let streams = leaf.loops.iter().enumerate().filter(|(at, _)| cell.access.stride(*at).is_none());
    let moving = lengths.iter().rposition(|&length| length > 1.0).unwrap_or(0);
    let pitch = pitch(plan, cell, moving).unwrap_or(line as i64);
    Extent {
        bytes,
        rows: if rows > 1.0 { rows } else { 0.0 },
        pitch,
        stretches,
        streams: streams.map(|(_, each)| each.width() as f64).product(),
        is_written: cell.writes,
    }
}

/// The bytes from one position of a dimension to the next, in an array of the user's.
fn pitch(plan: &Plan, cell: &Cell, dimension: usize) -> Option<i64> {
    let Storage::Array { extents } = &plan.region()[cell.access.variable].storage else {
        return None;
    };
    let is_copied = cell.leaf.copies.iter().any(|copy| copy.redirects(cell.written_as));
    let inner = extents[dimension..].iter().map(|extent| plan.context.trips.value(extent));
    (!is_copied).then(|| inner.fold(cell.bytes as i64, i64::saturating_mul))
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
        // Whole rows, taken one at a time, follow one another.
        let goes_on = || {
            let moves = |position: &Subscript| position.as_affine().is_some_and(|it| it.uses(at));
            let next_row =
                cell.access.subscripts.iter().position(moves).and_then(|it| pitch(plan, cell, it));
            let width = leaf.loops[at].width() as i64;
            // The prefetcher takes a few very short rows for one stream.
            next_row.is_some_and(|pitch| {
                bytes >= 0.85 * pitch as f64
                    && (width == 1 || pitch.saturating_mul(width) <= PAGE_BYTES * 3 / 4)
            })
        };
        match cell.access.stride(at) {
            None if goes_on() => bytes *= count * leaf.loops[at].width() as f64,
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
