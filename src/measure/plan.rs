//! How long a worker goes on.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Timing;

/// How long to go on, and what to do with the first run's results.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Plan {
    /// The seconds after which a run is stopped.
    pub limit: Option<f64>,
    /// The seconds after which repeats end, stable or not. With none there is one run.
    pub allowance: Option<f64>,
    /// The time to beat. Code that plainly will not is repeated less.
    pub rival: Option<f64>,
    /// A file to write the results to.
    pub keep: Option<PathBuf>,
    /// A file of results to compare them with.
    pub expect: Option<PathBuf>,
    /// The hashes of results that need no comparing.
    pub familiar: Vec<u64>,
}

impl Plan {
    /// Whether these samples, which took `spent` seconds to get, are enough.
    pub fn is_met(&self, timing: &Timing, spent: f64) -> bool {
        let Some(allowance) = self.allowance else { return true };
        let behind = |factor: f64| self.rival.is_some_and(|it| timing.seconds() > factor * it);
        match timing.samples.len() {
            0 => false,
            1 | 2 if spent < allowance / 20.0 => false,
            1 => spent > 4.0 * allowance || behind(2.0) || spent > allowance && behind(1.1),
            2 => spent > allowance || behind(1.25),
            _ => {
                let stable = spent > allowance / 8.0 && timing.spread() < 0.01;
                spent > allowance || behind(1.25) || stable
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repeats_end_when_samples_are_stable_hopeless_or_dear() {
        let plan = Plan { allowance: Some(0.2), rival: Some(0.010), ..Plan::default() };
        let is_met = |samples: &[f64], spent| {
            plan.is_met(&Timing { samples: samples.to_vec(), ..Timing::default() }, spent)
        };
        assert!(is_met(&[0.010, 0.010, 0.010], 0.04));
        assert!(is_met(&[0.030], 0.06));
        let quick = Plan { allowance: Some(0.2), rival: Some(1e-4), ..Plan::default() };
        assert!(!quick.is_met(&Timing { samples: vec![5e-4], ..Timing::default() }, 0.002));
        assert!(!is_met(&[0.009, 0.010, 0.012], 0.04));
        assert!(is_met(&[0.009, 0.010, 0.012], 0.25));
    }
}
