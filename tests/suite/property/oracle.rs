//! Checks the verdicts of the legality check against a list of every instance at small sizes.
//!
//! How jammed and vector iterations interleave, and what buffers hold, is left to the comparison
//! of the two programs' results.

use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;
use tilewright::analysis::{Counterexample, Fault, Instance};
use tilewright::ir::{Access, Leaf, Point, Region, Schedule, Storage, Subscript};
use tilewright::measure::complete_sizes;
use tilewright::transform::Draft;

use super::points::points;
use crate::support::Verdict;

/// Listing more of one statement takes minutes and gigabytes.
const MOST_INSTANCES: u64 = 1 << 16;

/// A statement and its counters.
type Name = (usize, Vec<i64>);
/// A leaf's position and its levels.
type Time = (usize, Vec<i64>);

#[derive(Debug, PartialEq)]
enum Order {
    Before,
    After,
    Concurrent,
}

/// When each instance runs.
struct Timetable<'a> {
    schedule: &'a Schedule,
    times: BTreeMap<Name, Time>,
}

impl<'a> Timetable<'a> {
    /// There is none if the instances take too long to list.
    fn of(schedule: &'a Schedule, sizes: &Point) -> Verdict<Option<Self>> {
        let mut times = BTreeMap::new();
        for (position, leaf) in schedule.leaves.iter().enumerate() {
            let Some(all) = points(&leaf.domain, leaf.depth(), sizes) else { return Ok(None) };
            for levels in all {
                let at = Point { levels, ..sizes.clone() };
                let counters = leaf.counters.iter().map(|counter| counter.evaluate(&at)).collect();
                if times.insert((leaf.statement, counters), (position, at.levels)).is_some() {
                    return Err(format!("an instance runs twice\nat {sizes:?}"));
                }
            }
        }
        Ok(Some(Self { schedule, times }))
    }

    /// The first loop around both in which they differ.
    fn parting(&self, a: &Name, b: &Name) -> Option<usize> {
        let ((first, here), (second, there)) = (&self.times[a], &self.times[b]);
        (0..self.schedule.shared(*first, *second)).find(|&level| here[level] != there[level])
    }

    fn order(&self, a: &Name, b: &Name) -> Order {
        let ((first, here), (second, there)) = (&self.times[a], &self.times[b]);
        match self.parting(a, b) {
            Some(level)
                if is_threaded(&self.schedule.leaves[*first], level)
                    || self.schedule.leaves[*first].loops[level].curve.is_some() =>
            {
                Order::Concurrent
            }
            Some(level) if here[level] < there[level] => Order::Before,
            None if first < second => Order::Before,
            _ => Order::After,
        }
    }

    fn in_order(&self) -> Vec<&Name> {
        let before = |a, b| self.order(a, b) == Order::Before;
        self.times.keys().sorted_by(|a, b| before(b, a).cmp(&before(a, b))).collect()
    }
}

/// The original's, and the draft's.
fn timetables<'a>(
    draft: &'a Draft,
    sizes: &Point,
) -> Verdict<Option<(Timetable<'a>, Timetable<'a>)>> {
    Ok(Timetable::of(&draft.region().schedule, sizes)?.zip(Timetable::of(draft.schedule(), sizes)?))
}

fn is_threaded(leaf: &Leaf, level: usize) -> bool {
    leaf.threads().is_some_and(|(first, threads)| (first..=first + threads.joined).contains(&level))
}

fn placed(access: &Access, counters: &[i64], sizes: &Point) -> Access {
    let at = Point { levels: counters.to_vec(), ..sizes.clone() };
    access.map(&|position| position.evaluate(&at).into())
}

/// Checks that a draft which was accepted runs the same instances, and keeps every conflict in order.
/// Gives whether they could be listed.
pub fn acceptance_is_right(draft: &Draft) -> Verdict<bool> {
    [(2, 4), (4, 3)].into_iter().try_fold(true, |is_listed, (n, m)| {
        let named = [("n", n), ("m", m), ("s", 4)];
        let number = |name| draft.region().parameters.iter().position(|each| each.name == name);
        let given = named.into_iter().filter_map(|(name, size)| Some((number(name)?, size)));
        let sizes = complete_sizes(
            draft.region(),
            &Point { parameters: given.collect(), levels: Vec::new() },
        );
        // Where the entry test fails, the original runs.
        Ok(sizes.map_or(Ok(true), |sizes| keeps_order(draft, &sizes))? && is_listed)
    })
}

fn keeps_order(draft: &Draft, sizes: &Point) -> Verdict<bool> {
    let (region, dependences) = (draft.region(), draft.dependences());
    let Some((old, new)) = timetables(draft, sizes)? else { return Ok(false) };
    if !old.times.keys().eq(new.times.keys()) {
        return Err(format!("other instances run\nat {sizes:?}"));
    }
    let mut history: HashMap<_, Vec<(&Name, bool)>> = HashMap::new();
    for name @ (statement, counters) in old.in_order() {
        let references = region.statements[*statement].action.references();
        for reference in references.iter().filter(|each| each.access.cell().is_some()) {
            let variable = reference.access.variable;
            let scope = match region[variable].storage {
                Storage::Local { depth, .. } => &counters[..depth.min(counters.len())],
                _ => &[],
            };
            let cell = placed(reference.access, counters, sizes);
            let earlier = history.entry((cell.clone(), scope)).or_default();
            let mut conflicts =
                earlier.iter().filter(|(_, wrote)| *wrote || reference.writes).collect_vec();
            // A temporary may get a buffer per value, which leaves only the flow of values.
            if dependences.lifetimes(variable).is_ok_and(|found| !found.is_empty()) {
                conflicts = conflicts.pop().filter(|_| !reference.writes).into_iter().collect();
            }
            let folding = |(statement, counters): &Name| {
                let reduction = dependences.reduction(*statement)?;
                (placed(reduction.target, counters, sizes) == cell).then_some(reduction.operator)
            };
            for (other, _) in conflicts.into_iter().filter(|(other, _)| *other != name) {
                match new.order(other, name) {
                    Order::Before => {}
                    Order::After | Order::Concurrent
                        if folding(other).is_some() && folding(other) == folding(name) => {}
                    order => {
                        return Err(format!(
                            "wrong acceptance\n{other:?} is {order:?} {name:?} on {cell:?} at {sizes:?}"
                        ));
                    }
                }
            }
            earlier.push((name, reference.writes));
        }
    }
    Ok(true)
}

/// Checks that both instances exist, meet in a cell, and are scheduled as the example says.
/// Gives whether its sizes were small enough to tell.
pub fn counterexample_is_real(draft: &Draft, example: &Counterexample) -> Verdict<bool> {
    let Counterexample { sizes, first, second, fault, .. } = example;
    let (region, schedule) = (draft.region(), draft.schedule());
    let depth = region.schedule.leaves.iter().map(Leaf::depth).max().unwrap_or(0);
    let largest = sizes.parameters.values().map(|size| size.unsigned_abs()).max().unwrap_or(0);
    if largest.saturating_pow(depth as u32) > MOST_INSTANCES {
        return Ok(false);
    }
    let Some((old, new)) = timetables(draft, sizes)? else { return Ok(false) };
    let [a, b] = [first, second].map(|each| (each.statement, each.counters.clone()));
    let exist =
        [&a, &b].iter().all(|name| old.times.contains_key(name) && new.times.contains_key(name));
    let is_real = exist && meet(region, first, second, sizes) && {
        let leaf = &schedule.leaves[new.times[&a].0];
        let was_before = old.order(&a, &b) == Order::Before;
        let together_outside = |level| new.parting(&a, &b).is_none_or(|parting| parting >= level);
        match *fault {
            Fault::Reversed => was_before && new.order(&a, &b) != Order::Before,
            Fault::Grouped(level) => {
                was_before && leaf.loops[level].width() > 1 && together_outside(level)
            }
            Fault::Curved(level) => {
                leaf.loops[level].curve.is_some()
                    && new.parting(&a, &b).is_some_and(|parting| parting <= level)
            }
            Fault::Parallel(level) => {
                is_threaded(leaf, level) && new.times[&a].1[level] != new.times[&b].1[level]
            }
            // A copy moves out of jammed and vectorised loops.
            Fault::Copied(level) => leaf
                .copies
                .iter()
                .any(|copy| copy.variable == first.cell.variable && copy.level >= level),
        }
    };
    if is_real {
        Ok(true)
    } else {
        Err(format!("false counterexample\n{}", example.describe(region)))
    }
}

fn meet(region: &Region, first: &Instance, second: &Instance, sizes: &Point) -> bool {
    let is_made = |instance: &Instance| {
        region.statements[instance.statement].action.references().iter().any(|reference| {
            reference.writes == instance.writes
                && placed(reference.access, &instance.counters, sizes) == instance.cell
        })
    };
    let mut subscripts = first.cell.subscripts.iter().zip(&second.cell.subscripts);
    is_made(first)
        && is_made(second)
        && (first.writes || second.writes)
        && first.cell.variable == second.cell.variable
        && !subscripts
            .any(|pair| matches!(pair, (Subscript::Affine(a), Subscript::Affine(b)) if a != b))
}
