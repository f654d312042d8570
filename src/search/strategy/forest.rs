//! Predicts the cost of untried points: the cost model's guess, as far as it has proved right, and
//! what extremely randomised trees have learnt of its errors.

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
/// The cost model is believed until guesses whose squared differences add up to this say otherwise.
const CREDIT: f64 = 0.15;
/// The cost model's error that is assumed before any is seen.
const USUAL_ERROR: f64 = 0.15;

/// A point, and the logarithm of the cost model's cycles for it.
pub(super) type Example<'a> = (&'a Plan, f64);

pub(super) struct Forest {
    features: Vec<Feature>,
    /// The library gives only a forest's mean, so each tree is a forest of its own.
    trees: Vec<ExtraTreesRegressor<f64, f64, DenseMatrix<f64>, Vec<f64>>>,
    /// How much of a difference between guesses shows in costs.
    slope: f64,
    /// The mean and the standard deviation of what the guesses leave unexplained.
    errors: (f64, f64),
}

/// What is expected of a point.
#[derive(Debug, Clone, Copy)]
pub(super) struct Prediction {
    pub mean: f64,
    /// Its standard deviation.
    pub doubt: f64,
}

/// A number that describes a point.
#[derive(PartialEq, Eq, Hash, Clone)]
enum Feature {
    Guess,
    /// An integer parameter, on a logarithmic scale.
    Magnitude(String),
    /// Whether a parameter has this value.
    Is(String, Value),
}

impl Feature {
    fn of(&self, (plan, guess): Example) -> f64 {
        match self {
            Self::Guess => guess,
            Self::Magnitude(name) => match plan.get(name) {
                Some(&Value::Integer(value)) => (value as f64).asinh(),
                _ => -1.0,
            },
            Self::Is(name, value) => f64::from(plan.get(name) == Some(value)),
        }
    }
}

impl Forest {
    /// Learns from points and their costs.
    pub fn grow(known: &[(Example, f64)], random: &mut Rng) -> Self {
        let (examples, costs): (Vec<_>, Vec<_>) = known.iter().copied().unzip();
        let settings =
            examples.iter().flat_map(|(plan, _)| *plan).map(|(name, value)| match value {
                Value::Integer(_) => Feature::Magnitude(name.clone()),
                _ => Feature::Is(name.clone(), value.clone()),
            });
        let features = settings.chain([Feature::Guess]).unique().collect_vec();
        let guesses = examples.iter().map(|(_, guess)| *guess).collect_vec();
        let slope = (joint_squares(&guesses, &costs) + CREDIT)
            / (joint_squares(&guesses, &guesses) + CREDIT);
        let slope = slope.clamp(0.0, 1.0);
        let errors =
            costs.iter().zip(&guesses).map(|(cost, guess)| cost - slope * guess).collect_vec();
        let variance =
            (joint_squares(&errors, &errors) + USUAL_ERROR.powi(2)) / errors.len().max(1) as f64;

        let trees = matrix(&features, &examples).and_then(|rows| {
            let each = (0..TREES).map(|_| {
                let parameters = ExtraTreesRegressorParameters::default()
                    .with_n_trees(1)
                    .with_m(features.len())
                    .with_min_samples_leaf(1)
                    .with_min_samples_split(2)
                    .with_seed(random.u64(..));
                ExtraTreesRegressor::fit(&rows, &errors, parameters)
            });
            each.collect()
        });
        // With too little to learn from there are no trees, and the cost model decides.
        Self {
            features,
            trees: trees.unwrap_or_default(),
            slope,
            errors: (mean(&errors), variance.sqrt()),
        }
    }

    /// Predicts for points, each with its likeness to those that are known, from 0 to 1. Trees
    /// agree about what none has seen, so an unlike point is taken to be an average and doubtful one.
    pub fn predict(&self, unknown: &[(Example, f64)]) -> Vec<Prediction> {
        let examples = unknown.iter().map(|(example, _)| *example).collect_vec();
        let opinions: Result<Vec<Vec<f64>>, _> = matrix(&self.features, &examples)
            .and_then(|rows| self.trees.iter().map(|tree| tree.predict(&rows)).collect());
        let (opinions, (usual, spread)) = (opinions.unwrap_or_default(), self.errors);
        let each = unknown.iter().enumerate().map(|(at, &((_, guess), likeness))| {
            let errors = opinions.iter().map(|tree| tree[at] - usual).collect_vec();
            let between = joint_squares(&errors, &errors) / TREES as f64;
            Prediction {
                mean: self.slope * guess + usual + likeness * mean(&errors),
                doubt: (between + spread.powi(2) * (1.0 - likeness.powi(2))).sqrt(),
            }
        });
        each.collect()
    }
}

fn matrix(features: &[Feature], examples: &[Example]) -> Result<DenseMatrix<f64>, Failed> {
    let rows = examples.iter().map(|&example| features.iter().map(|it| it.of(example)).collect());
    DenseMatrix::from_2d_vec(&rows.collect())
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len().max(1) as f64
}

/// The sum of the products of two series' deviations from their means.
fn joint_squares(a: &[f64], b: &[f64]) -> f64 {
    let (mean_a, mean_b) = (mean(a), mean(b));
    a.iter().zip(b).map(|(a, b)| (a - mean_a) * (b - mean_b)).sum()
}
