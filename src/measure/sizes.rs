//! Values for a region's parameters, where no run of the user's program gives them.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::Error;
use crate::ir::{Affine, Condition, Parameter, Point, Region, Term};

/// Values of parameters, by name.
pub type Sizes = BTreeMap<String, i64>;

/// Sizes that nobody chose give about this many iterations, and arrays of at most this many cells.
const USUAL_ITERATIONS: f64 = 1e9;
const USUAL_CELLS: f64 = 4e6;
/// The same, for checks that should take no time.
const FEW_ITERATIONS: f64 = 3e7;
const FEW_CELLS: f64 = 1e5;

/// A value for every parameter: the one in `given`; else for a loop bound a size that is worth
/// tuning for, and for a row's length the least that will do.
pub fn complete_sizes(region: &Region, given: &Point) -> Result<Point, Error> {
    let usual = side(region, USUAL_ITERATIONS, USUAL_CELLS);
    let bounds = (0..region.parameters.len()).filter(|&at| bounds_a_loop(region, at));
    with_least_extents(
        region,
        bounds.map(|at| (at, usual)).chain(given.parameters.clone()).collect(),
    )
}

/// Sizes at which loops are empty, tiles are partial and vectors have remainders. Those at which
/// the region is not valid are left out.
pub(super) fn awkward_sizes(region: &Region) -> Vec<Point> {
    let bounds = (0..region.parameters.len()).filter(|&at| bounds_a_loop(region, at)).collect_vec();
    if bounds.is_empty() {
        return Vec::new();
    }
    let largest = side(region, FEW_ITERATIONS, FEW_CELLS).max(8);
    let large = [largest - 1, largest - 7, largest - 3];
    let series = [[0; 3], [1; 3], [2, 3, 1], [7, 5, 3], [13, 17, 9], [33, 31, 37], [71, 47, 65]];
    let series = series.into_iter().filter(|values| values[0] < largest).chain([large]);
    let points = series.map(|values| bounds.iter().copied().zip(values.into_iter().cycle()));
    points.filter_map(|chosen| with_least_extents(region, chosen.collect()).ok()).collect()
}

/// The sizes as a user would pass them.
pub(super) fn spell(region: &Region, sizes: &Point) -> String {
    let named = sizes.parameters.iter().map(|(&at, value)| (&region.parameters[at].name, value));
    named.map(|(name, value)| format!("{name}={value}")).join(",")
}

/// The round length at which the deepest nest and the largest array stay within these limits.
fn side(region: &Region, iterations: f64, cells: f64) -> i64 {
    let depth = region.schedule.leaves.iter().map(|leaf| leaf.depth()).fold(1, usize::max);
    let rank = region.variables.iter().map(|variable| variable.rank()).fold(1, usize::max);
    let root = |volume: f64, dimensions: usize| volume.powf(1.0 / dimensions as f64).round() as i64;
    let side = root(iterations, depth).min(root(cells, rank));
    side - side % 10i64.pow(side.ilog10())
}

fn bounds_a_loop(region: &Region, parameter: usize) -> bool {
    let values = region.schedule.leaves.iter().flat_map(|leaf| leaf.domain.values());
    values.flat_map(Affine::symbols).contains(&Term::Parameter(parameter))
}

/// Gives each parameter that `chosen` lacks the least positive value that the region allows.
fn with_least_extents(region: &Region, chosen: BTreeMap<usize, i64>) -> Result<Point, Error> {
    let mut sizes = Point { parameters: chosen, levels: Vec::new() };
    for number in 0..region.parameters.len() {
        if sizes.parameters.contains_key(&number) {
            continue;
        }
        let open_as_levels = |term: &Term| match term {
            Term::Parameter(at) => {
                Some(sizes.parameters.get(at).map_or(Affine::level(*at), |&size| size.into()))
            }
            _ => None,
        };
        let extent = Affine::level(number);
        let allowed = region.requirement.map(&|value| value.replace(&open_as_levels))
            & Condition::within(1, &extent, Parameter::LIMIT);
        let least = allowed.range(&extent, 0)?.map_or(1, |(least, _)| least.evaluate(&sizes));
        sizes.parameters.insert(number, least);
    }
    let moderate = |size: &i64| (-Parameter::LIMIT..=Parameter::LIMIT).contains(size);
    if region.requirement.holds(&sizes) && sizes.parameters.values().all(moderate) {
        Ok(sizes)
    } else {
        Err(Error::BadSizes(spell(region, &sizes)))
    }
}
