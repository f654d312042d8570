//! Raw samples, and what may be concluded from them.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// Closer than this, two pieces of code change places from one process to the next.
const LEAST_MARGIN: f64 = 1.02;

/// What the clock and the counters saw.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    /// Seconds for one run. Where runs are short, each sample is the mean of a batch.
    pub samples: Vec<f64>,
    /// Events in one run, by perf's names. What the machine cannot count is absent.
    pub counts: BTreeMap<String, u64>,
    /// Where an event is the objective, its count in one run of each sample.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scores: Option<Vec<f64>>,
}

impl Timing {
    /// The median sample. Noise only ever adds time, so of two middle ones it is the lower.
    pub fn seconds(&self) -> f64 {
        quantile(&self.samples, 0.5)
    }

    /// The median count, where an event is the objective.
    pub fn score(&self) -> Option<f64> {
        self.scores.as_ref().map(|scores| quantile(scores, 0.5))
    }

    /// What a search makes least, which is above zero: the seconds, or else the score and a
    /// fraction that ranks equal scores by time.
    pub fn cost(&self) -> f64 {
        let seconds = self.seconds();
        self.score().map_or(seconds, |score| score + 1.0 + seconds / (1.0 + seconds))
    }

    /// The distance between the quartiles, as a share of the median.
    pub fn spread(&self) -> f64 {
        (quantile(&self.samples, 0.75) - quantile(&self.samples, 0.25)) / self.seconds()
    }

    /// Half the spread, given two samples or more.
    pub fn uncertainty(&self) -> Option<f64> {
        (self.samples.len() > 1).then(|| self.spread() / 2.0)
    }

    /// Whether this is better by more than noise explains. Time decides unless the scores do.
    pub fn beats(&self, other: &Self) -> bool {
        let faster = is_less(&self.samples, &other.samples);
        match (&self.scores, &other.scores) {
            (Some(ours), Some(theirs)) => is_less(ours, theirs) || faster && !is_less(theirs, ours),
            _ => faster,
        }
    }

    /// Adds the samples of a later timing of the same code.
    pub fn extend(&mut self, later: Self) {
        self.samples.extend(later.samples);
        self.counts = later.counts;
        if let Some(scores) = later.scores {
            self.scores.get_or_insert_default().extend(scores);
        }
    }

    /// What runs this many times as long would give.
    pub fn scaled(mut self, factor: f64) -> Self {
        self.samples
            .iter_mut()
            .chain(self.scores.iter_mut().flatten())
            .for_each(|it| *it *= factor);
        self.counts.values_mut().for_each(|count| *count = (*count as f64 * factor) as u64);
        self
    }
}

/// The time with its uncertainty.
impl Display for Timing {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&format_seconds(self.seconds()))?;
        self.uncertainty().iter().try_for_each(|share| write!(f, " ±{:.1}%", 100.0 * share))
    }
}

/// Whether `ours` are less by a margin, and in three of four pairings.
fn is_less(ours: &[f64], theirs: &[f64]) -> bool {
    let wins = ours.iter().cartesian_product(theirs).filter(|(a, b)| a < b).count();
    quantile(ours, 0.5) * LEAST_MARGIN < quantile(theirs, 0.5)
        && 4 * wins >= 3 * ours.len() * theirs.len()
}

/// The value nearest to this share of the way from least to greatest.
fn quantile(values: &[f64], share: f64) -> f64 {
    let rank = (values.len().saturating_sub(1) as f64 * share - 0.5).ceil() as usize;
    values.iter().copied().sorted_by(f64::total_cmp).nth(rank).unwrap_or(f64::INFINITY)
}

/// A time to three digits, in the unit that suits it.
pub fn format_seconds(seconds: f64) -> String {
    let units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")];
    let (scale, unit) =
        units.into_iter().find(|&(scale, _)| seconds >= scale).unwrap_or((1e-9, "ns"));
    let value = seconds / scale;
    let decimals = [100.0, 10.0].iter().filter(|&&bound| value < bound).count();
    format!("{value:.decimals$} {unit}")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn timing(samples: &[f64]) -> Timing {
        Timing { samples: samples.to_vec(), ..Timing::default() }
    }

    #[test]
    fn a_lead_within_the_noise_is_a_tie() {
        assert!(timing(&[1.0, 1.01, 1.6]).beats(&timing(&[1.5, 1.7, 1.8])));
        assert!(!timing(&[1.0, 1.0, 1.0]).beats(&timing(&[1.01, 1.01, 1.01])));
        assert!(!timing(&[1.0, 1.2, 1.6]).beats(&timing(&[1.1, 1.3, 1.5])));
    }

    #[test]
    fn a_score_outranks_time_unless_it_ties() {
        let scored = |score, seconds| Timing { scores: Some(vec![score]), ..timing(&[seconds]) };
        for (better, worse) in
            [(scored(5.0, 9.0), scored(6.0, 1.0)), (scored(0.0, 1.0), scored(0.0, 2.0))]
        {
            assert!(better.beats(&worse) && !worse.beats(&better) && better.cost() < worse.cost());
        }
    }

    #[test]
    fn the_median_ignores_an_outlier() {
        assert_eq!(timing(&[9.0, 1.0]).seconds(), 1.0);
        assert_eq!(timing(&[2.0, 9.0, 1.0]).seconds(), 2.0);
    }

    #[test]
    fn times_have_three_digits() {
        assert_eq!([11.85, 0.095, 1.234e-6].map(format_seconds), ["11.8 s", "95.0 ms", "1.23 µs"]);
    }
}
