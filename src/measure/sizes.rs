//! Values for a region's parameters, where no run of the user's program gives them.

use std::collections::BTreeMap;
use std::fmt::Display;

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

/// A value for every parameter that `given` lacks, as near as the region allows to: the one that
/// the source shows; else for a loop bound, a size that is worth tuning for; else 1.
pub fn complete_sizes(region: &Region, given: &Point) -> Result<Point, Error> {
    let usual = side(region, USUAL_ITERATIONS, USUAL_CELLS);
    let shown = region.parameters.iter().enumerate().filter_map(|(at, it)| Some((at, it.value?)));
    settle(region, given.clone(), shown.chain(loop_bounds(region).map(|at| (at, usual))))
}

/// The same, with every loop bound as near as it may be to `side`, whatever the source shows.
pub fn sizes_near(region: &Region, given: &Point, side: i64) -> Result<Point, Error> {
    settle(region, given.clone(), loop_bounds(region).map(|at| (at, side)))
}

/// Sizes at which loops are empty, tiles are partial and vectors have remainders.
pub(super) fn awkward_sizes(region: &Region) -> Vec<Point> {
    let bounds = loop_bounds(region).collect_vec();
    if bounds.is_empty() {
        return Vec::new();
    }
    let largest = side(region, FEW_ITERATIONS, FEW_CELLS).max(8);
    let large = [largest - 1, largest - 7, largest - 3];
    let series = [[0; 3], [1; 3], [2, 3, 1], [7, 5, 3], [13, 17, 9], [33, 31, 37], [71, 47, 65]];
    let series = series.into_iter().filter(|values| values[0] < largest).chain([large]);
    let points = series.map(|values| bounds.iter().copied().zip(values.into_iter().cycle()));
    points.filter_map(|wishes| settle(region, Point::default(), wishes).ok()).dedup().collect()
}

/// The sizes as a user would pass them.
pub(super) fn spell(region: &Region, sizes: &Point) -> String {
    let named = sizes.parameters.iter().map(|(&at, value)| (label(&region.parameters[at]), value));
    format_sizes(named)
}

/// Names with their values, as `--size` takes them.
pub fn format_sizes(sizes: impl IntoIterator<Item = (impl Display, impl Display)>) -> String {
    sizes.into_iter().map(|(name, value)| format!("{name}={value}")).join(",")
}

/// What the user calls a parameter: `N`, where generated code has `N_`.
pub(super) fn label(parameter: &Parameter) -> &str {
    if parameter.name.starts_with(&parameter.spelling) {
        &parameter.spelling
    } else {
        &parameter.name
    }
}

/// The round length at which the deepest nest and the largest array stay within these limits.
fn side(region: &Region, iterations: f64, cells: f64) -> i64 {
    let depth = region.schedule.leaves.iter().map(|leaf| leaf.depth()).fold(1, usize::max);
    let rank = region.variables.iter().map(|variable| variable.rank()).fold(1, usize::max);
    let root = |volume: f64, dimensions: usize| volume.powf(1.0 / dimensions as f64).round() as i64;
    let side = root(iterations, depth).min(root(cells, rank));
    side - side % 10i64.pow(side.ilog10())
}

/// The parameters that shape loops, by number.
fn loop_bounds(region: &Region) -> impl Iterator<Item = usize> {
    let values = region.schedule.leaves.iter().flat_map(|leaf| leaf.domain.values());
    let numbers = values.flat_map(Affine::symbols).filter_map(|symbol| match symbol {
        Term::Parameter(number) => Some(*number),
        _ => None,
    });
    numbers.sorted().dedup()
}

/// Gives each parameter that `sizes` lacks the value nearest to its first wish, or to 1, that the
/// region's requirement leaves it. Earlier wishes go first.
fn settle(
    region: &Region,
    mut sizes: Point,
    wishes: impl Iterator<Item = (usize, i64)>,
) -> Result<Point, Error> {
    let given = sizes.clone();
    for (number, wish) in wishes.chain((0..region.parameters.len()).map(|number| (number, 1))) {
        let open_as_levels = |term: &Term| match term {
            Term::Parameter(at) => {
                Some(sizes.parameters.get(at).map_or(Affine::level(*at), |&size| size.into()))
            }
            _ => None,
        };
        let size = Affine::level(number);
        let allowed = region.requirement.map(&|value| value.replace(&open_as_levels))
            & Condition::within(-Parameter::LIMIT, &size, Parameter::LIMIT);
        let value = match allowed.range(&size, 0)? {
            Some((least, most)) => wish.max(least.evaluate(&sizes)).min(most.evaluate(&sizes)),
            None => return Err(Error::BadSizes(spell(region, &given))),
        };
        sizes.parameters.entry(number).or_insert(value);
    }
    match region.requirement.holds(&sizes) {
        true => Ok(sizes),
        false => Err(Error::BadSizes(spell(region, &sizes))),
    }
}
