//! Small sizes, at which blocks, copies and masks cost more than they save.

use itertools::Itertools;

use super::cost::cycles;
use super::nest::plan_region;
use super::plan::{Context, Packing, Part, Plan, Style, at_level};
use super::trips::Trips;
use super::{compiler, innermost};
use crate::ir::{Affine, Point, Term};
use crate::transform::Primitive;

/// No loop of a small nest is longer.
const LONGEST: i64 = 48;
/// The size that a version for small sizes aims at.
const TYPICAL: i64 = 30;
/// Short loops overlap in ways that the cost model does not see, so it must promise this much.
const LEAST_GAIN: f64 = 2.0;
/// A second version is worth its code if it is this much faster.
const LEAST_VERSION_GAIN: f64 = 1.5;

/// `chosen`, unless the nest is small and a compiler would do about as well.
pub fn if_worthwhile<'a>(before: Plan<'a>, chosen: Plan<'a>, part: Part) -> Plan<'a> {
    let trips = before.context.trips.of(before.heaviest(part));
    let plain = || cycles(&innermost::vectorize(before.clone(), part), part);
    if trips.iter().all(|&trips| trips <= LONGEST as f64)
        && cycles(&chosen, part) * LEAST_GAIN > plain()
    {
        return compiler::leave(before, part);
    }
    chosen
}

/// Where sizes are not known, a recipe with a second version for small ones, if that pays.
pub fn with_version<'a>(fresh: &Plan<'a>, large: &Plan<'a>) -> Option<Plan<'a>> {
    let (region, given) = (fresh.region(), fresh.context.trips.sizes());
    let shapes_loops = |number: &usize| {
        let values = region.schedule.leaves.iter().flat_map(|leaf| leaf.domain.values());
        values.flat_map(Affine::symbols).contains(&Term::Parameter(*number))
    };
    let unknown =
        (0..region.parameters.len()).filter(|number| !given.parameters.contains_key(number));
    let unknown = unknown.filter(shapes_loops).collect_vec();
    if unknown.is_empty() || large.schedule().leaves.iter().all(|leaf| leaf.copies.is_empty()) {
        return None;
    }
    let typical = unknown.iter().map(|&number| (number, TYPICAL)).chain(given.parameters.clone());
    let trips = Trips::new(Point { parameters: typical.collect(), levels: Vec::new() });
    let style = Style { packing: Packing::Avoided, cache_blocks: false, ..fresh.context.style };
    let context = Context { trips: &trips, threads: 1, style, ..*fresh.context };
    let time = |plan: &Plan| cycles(plan, plan.whole());
    if time(&large.clone().aimed_at(&context))
        < LEAST_VERSION_GAIN * time(&plan_region(fresh.clone().aimed_at(&context)))
    {
        return None;
    }
    let mut plan = fresh.clone();
    let total = unknown.iter().map(|&number| &region.parameters[number].name).join(" + ");
    let condition = format!("{total} > {}", LONGEST * unknown.len() as i64);
    plan.heading("Small sizes get a version of their own, which copies as little as it can.");
    plan.step(&plan.numbers(plan.whole()), Primitive::Split { target: at_level(0), condition })?;
    Some(plan_region(plan_region(plan).aimed_at(&context)).aimed_at(fresh.context))
}
