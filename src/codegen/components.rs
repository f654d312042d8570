//! A short loop over the components of a point, if it is unrolled fully, becomes a statement for each
//! component before any other pass. Each can then have a register, like a scalar.

use itertools::Itertools;

use super::Result;
use crate::ir::{Affine, Leaf, Loop, Region, Schedule, Storage};

/// Enough for a tensor of 4 by 4.
const MOST_COPIES: usize = 16;

pub fn apart(region: &Region, schedule: &Schedule) -> Result<Schedule> {
    let (mut schedule, mut at) = (schedule.clone(), 0);
    while let Some(leaf) = schedule.leaves.get(at) {
        let Some(level) = leaf.depth().checked_sub(1) else {
            at += 1;
            continue;
        };
        let span = schedule.span_of(at, level);
        let body = &schedule.leaves[span.clone()];
        let Some(values) = values(region, body, level)? else {
            at += 1;
            continue;
        };
        let mut copies = Vec::new();
        for (value, leaf) in values.into_iter().cartesian_product(body) {
            let copy = with_value(leaf, level, value);
            if copy.domain.is_satisfiable()? {
                let shared = if copies.is_empty() { body[0].shared } else { level };
                copies.push(Leaf { shared, ..copy });
            }
        }
        at = if copies.is_empty() { span.end } else { span.start };
        if !copies.is_empty() {
            schedule.leaves.splice(span, copies);
        }
    }
    for (number, leaf) in schedule.leaves.iter_mut().enumerate() {
        leaf.number = number;
    }
    Ok(schedule)
}

/// The values of the innermost loop at `level`, if it picks components and is unrolled for them all.
fn values(region: &Region, body: &[Leaf], level: usize) -> Result<Option<Vec<i64>>> {
    let own = &body[0].loops[level];
    let plain = Loop { labels: own.labels.clone(), unroll: own.unroll, ..Loop::named(&own.name) };
    let is_free = |leaf: &Leaf| {
        leaf.depth() == level + 1 && leaf.copies.iter().all(|copy| copy.level < level)
    };
    let picks = |leaf: &Leaf| {
        let action = region.statements[leaf.statement].action.map(&|value| leaf.place(value));
        action.references().iter().filter(|each| each.access.uses(level)).any(|each| {
            matches!(region[each.access.variable].storage, Storage::Local { .. })
                || (each.writes && (0..level).any(|outer| !each.access.uses(outer)))
        })
    };
    if own.unroll == 1 || *own != plain || !body.iter().all(is_free) || !body.iter().any(picks) {
        return Ok(None);
    }
    let mut ends = Vec::new();
    for leaf in body {
        let (Some(first), Some(last)) = leaf.domain.constant_range(&Affine::level(level))? else {
            return Ok(None);
        };
        ends.extend([first, last]);
    }
    let copies = body.iter().map(|leaf| leaf.statement).counts().into_values().max().unwrap_or(1);
    let most = own.unroll.min(MOST_COPIES / copies) as i64;
    let range = ends.into_iter().minmax().into_option();
    Ok(range
        .filter(|(first, last)| last - first < most)
        .map(|(first, last)| (first..=last).collect()))
}

fn with_value(leaf: &Leaf, level: usize, value: i64) -> Leaf {
    let fixed = |position: &Affine| position.with(level, &value.into());
    Leaf {
        loops: leaf.loops[..level].to_vec(),
        domain: leaf.domain.map(&fixed),
        counters: leaf.counters.iter().map(fixed).collect(),
        ..leaf.clone()
    }
}
