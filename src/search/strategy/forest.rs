//! Predicts the cost of untried points with extremely randomised trees.

use fastrand::Rng;
use itertools::Itertools;
use smartcore::ensemble::extra_trees_regressor::{
    ExtraTreesRegressor, ExtraTreesRegressorParameters,
};
use smartcore::error::Failed;
use smartcore::linalg::basic::matrix::DenseMatrix;

use super::Plan;
use crate::recipe::Value;

const TREES: usize = 16;

/// What the trees expect of a point.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Prediction {
    pub mean: f64,
    /// The standard deviation between trees.
    pub doubt: f64,
}

/// A number that describes a point.
#[derive(PartialEq, Eq, Hash, Clone)]
enum Feature<'a> {
    /// An integer parameter, on a logarithmic scale.
    Magnitude(&'a str),
    /// Whether a parameter has this value.
    Is(&'a str, &'a Value),
}

impl Feature<'_> {
    fn of(&self, plan: &Plan) -> f64 {
        match *self {
            Self::Magnitude(name) => match plan.get(name) {
                Some(&Value::Integer(value)) => (value as f64).asinh(),
                _ => -1.0,
            },
            Self::Is(name, value) => f64::from(plan.get(name) == Some(value)),
        }
    }
}

/// Learns from points and their costs, and predicts for each of `unknown`.
pub(super) fn predict(
    known: &[(&Plan, f64)],
    unknown: &[&Plan],
    random: &mut Rng,
) -> Result<Vec<Prediction>, Failed> {
    let features = known.iter().flat_map(|(plan, _)| *plan).map(|(name, value)| match value {
        Value::Integer(_) => Feature::Magnitude(name),
        _ => Feature::Is(name, value),
    });
    let features = features.unique().collect_vec();
    let matrix = |plans: &[&Plan]| {
        let rows = plans.iter().map(|plan| features.iter().map(|it| it.of(plan)).collect());
        DenseMatrix::from_2d_vec(&rows.collect())
    };
    let (plans, costs): (Vec<_>, Vec<_>) = known.iter().copied().unzip();
    let (examples, questions) = (matrix(&plans)?, matrix(unknown)?);
    // The library gives only a forest's mean, so each tree is a forest of its own.
    let opinions = (0..TREES).map(|_| {
        let parameters = ExtraTreesRegressorParameters::default()
            .with_n_trees(1)
            .with_m(features.len())
            .with_min_samples_leaf(1)
            .with_min_samples_split(2)
            .with_seed(random.u64(..));
        ExtraTreesRegressor::fit(&examples, &costs, parameters)?.predict(&questions)
    });
    let opinions: Vec<Vec<f64>> = opinions.try_collect()?;
    let average =
        |value: &dyn Fn(&Vec<f64>) -> f64| opinions.iter().map(value).sum::<f64>() / TREES as f64;
    let summary = |at: usize| {
        let mean = average(&|tree| tree[at]);
        Prediction { mean, doubt: average(&|tree| (tree[at] - mean).powi(2)).sqrt() }
    };
    Ok((0..unknown.len()).map(summary).collect())
}
