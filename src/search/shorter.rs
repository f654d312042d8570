//! Sizes at which a long kernel is short, and as like itself as may be.

use itertools::Itertools;

use crate::analysis::Work;
use crate::ir::Point;
use crate::machine::Machine;
use crate::model::{self, Goal};
use crate::transform::Draft;

/// No size goes below this, so that tiles over time keep their depth.
const LEAST_SIZE: i64 = 48;
/// Sizes fall by multiples of this, which keeps the alignment of rows and their remainders.
const GRAIN: i64 = 16;
/// A run may stay this many times longer than wanted if that spares the arrays, and else half as many.
const LENIENCE: f64 = 4.0;

/// Sizes with about `share` of the work, or none if no sizes have under half of it.
///
/// Counts of repeats, such as time steps, go first: fewer of them leave the same data in each cache.
pub(super) fn sizes(
    original: &Draft,
    machine: &Machine,
    full: &Point,
    share: f64,
) -> Option<Point> {
    let region = original.region();
    let work = |sizes: &Point| -> f64 {
        let goal = Goal { sizes: sizes.clone(), threads: 1 };
        model::predict(original, machine, &goal).instances.iter().sum()
    };
    let lowered = |sizes: &Point, numbers: &[usize], divisor: i64| {
        let mut lower = sizes.clone();
        for (_, size) in lower.parameters.iter_mut().filter(|(at, _)| numbers.contains(at)) {
            let less = *size - (*size / divisor / GRAIN).max(1) * GRAIN;
            *size = if less < LEAST_SIZE { *size } else { less };
        }
        lower
    };
    let (whole, bytes) = (work(full), Work::bytes(region, full));
    let halved = full.parameters.keys().map(|&at| (at, lowered(full, &[at], 2)));
    let (repeats, extents): (Vec<_>, Vec<_>) =
        halved.filter(|(_, sizes)| work(sizes) < 0.9 * whole).partition(|(_, sizes)| {
            bytes.zip(Work::bytes(region, sizes)).is_some_and(|(all, left)| left > 0.9 * all)
        });

    let mut sizes = full.clone();
    for (group, enough) in [(repeats, share), (extents, LENIENCE / 2.0 * share)] {
        let numbers = group.iter().map(|(at, _)| *at).collect_vec();
        while work(&sizes) > enough * whole {
            let lower = lowered(&sizes, &numbers, 8);
            if lower == sizes || !region.requirement.holds(&lower) {
                break;
            }
            sizes = lower;
        }
        if work(&sizes) <= LENIENCE * share * whole {
            break;
        }
    }
    (work(&sizes) < whole / 2.0).then_some(sizes)
}
