//! What a journal says: the records, and what they add up to.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_64;

use crate::machine::Machine;
use crate::measure::{Conditions, Failure, Measurement, Outcome, Sizes, Timing};
use crate::recipe::{Answer, Fixed};

/// Where an event is the objective, code may take this many times as long as the original.
const SLOWEST_WORTH_COUNTING: f64 = 3.0;

/// Everything that timings depend on. A journal is resumed only if none of it has changed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Setting {
    /// The name of the user's file.
    pub source: String,
    /// The name of the region.
    pub region: String,
    /// The nest as the user wrote it.
    pub original: String,
    /// A hash of the program's files, the region as it was read, the files that the recipe imports,
    /// the other compilers, and the build of Tilewright.
    pub digest: u64,
    /// The parameters' values.
    pub sizes: Sizes,
    /// Whether the inputs come from the user's program.
    pub captured: bool,
    /// The compiler's version.
    pub compiler: String,
    /// The compiler's command line.
    pub command: Vec<String>,
    /// The machine that runs the trials.
    pub host: Machine,
    /// The machine that the recipes aim at.
    pub target: Machine,
    /// What is asked of every run.
    pub conditions: Conditions,
    /// The name and text of each recipe in the space.
    pub recipes: Vec<(String, String)>,
    /// The parameters that the user has set.
    pub fixed: Fixed,
}

/// One line of a journal.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Entry {
    /// The original was timed, as it is at each start and resumption.
    Baseline(Timing),
    /// A point was built.
    Trial(Trial),
    /// A point was not worth a compile.
    Skipped(Vec<Answer>, Skip),
    /// Trials are shortened from here on.
    Shortened(Shortening),
    /// The shortened trial with this number was tried at full size.
    Confirmed(usize, Measurement),
    /// The trial with this number failed at full size or in the finals.
    Disqualified(usize, Failure),
    /// The search ended.
    Verdict(Verdict),
}

/// A point that was built and, if it built, run.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    /// Its place among the trials, from 1.
    pub number: usize,
    /// The seconds of budget spent when it ended.
    pub elapsed: f64,
    /// The point.
    pub answers: Vec<Answer>,
    /// Its steps, as a recipe.
    pub recipe: String,
    /// The compiler and flags that built it, unless they are the user's own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command: Option<Vec<String>>,
    /// A hash of its code and that command.
    pub digest: u64,
    /// Whether it has run only at smaller sizes, so that its samples and counts are scaled.
    #[serde(default)]
    pub shortened: bool,
    /// What became of it.
    pub outcome: Outcome<Measurement>,
}

/// How a long kernel's runs are shortened.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Shortening {
    /// The share of the work that was aimed at.
    pub share: f64,
    /// The sizes that came nearest.
    pub sizes: Sizes,
    /// How many times as long the best code took at full size.
    pub scale: f64,
}

/// Why a point cost no compile.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Skip {
    /// It fails a `require`.
    Constraint,
    /// A step does not fit or would change the result, as this says.
    Illegal(String),
    /// The recipe or the code generator failed, as this says.
    Fault(String),
    /// It takes no step.
    Unchanged,
    /// Code with this hash has been tried.
    Repeat(u64),
}

/// Why a search ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// Every point was visited.
    Exhausted,
    /// The time or the trials ran out.
    Budget,
    /// The user stopped it, and there were no finals.
    Interrupted,
}

/// The result of a search.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    /// Why it ended.
    pub ending: Ending,
    /// The seconds of budget spent when the finals ended.
    #[serde(default)]
    pub elapsed: f64,
    /// The number of the winning trial, unless none beats the original.
    pub winner: Option<usize>,
    /// The finalists that the winner does not clearly beat.
    pub ties: Vec<usize>,
    /// The timing that counts for the original.
    pub original: Timing,
    /// The same for each finalist, by number.
    pub finalists: Vec<(usize, Timing)>,
    /// The further sizes at which the winner's results were checked.
    pub checked_at: Vec<String>,
}

/// The entries so far.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct History {
    /// The latest timing of the original.
    pub baseline: Timing,
    /// In order.
    pub trials: Vec<Trial>,
    /// The points that were not built.
    pub skipped: Vec<(Vec<Answer>, Skip)>,
    /// How trials are shortened, if any is.
    pub shortening: Option<Shortening>,
    /// The latest verdict, unless the search has gone on since.
    pub verdict: Option<Verdict>,
}

/// A hash that is the same in every run of one build.
pub fn digest(value: impl Hash) -> u64 {
    let mut hasher = XxHash3_64::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl Ending {
    /// How far the search went, in words.
    pub fn extent(self) -> &'static str {
        match self {
            Self::Exhausted => "the whole space",
            Self::Budget => "to the limit",
            Self::Interrupted => "until interrupted",
        }
    }
}

impl Trial {
    /// Its time, if it has one and its results are right.
    pub fn seconds(&self) -> Option<f64> {
        self.timing().map(Timing::seconds)
    }

    /// What became of it, in a word or two.
    pub fn status(&self) -> &'static str {
        match self.outcome {
            Ok(_) if self.shortened => "screened",
            Ok(_) => "timed",
            Err(Failure::Build(_)) => "not built",
            Err(Failure::Crash(_)) => "crashed",
            Err(Failure::Slow(_)) => "stopped early",
            Err(Failure::Declined) => "declined",
            Err(Failure::Wrong(_)) => "wrong",
        }
    }

    /// Its samples and counts, if its results are right.
    pub fn timing(&self) -> Option<&Timing> {
        self.outcome.as_ref().ok().map(|measurement| &measurement.timing)
    }
}

impl Verdict {
    /// The timing that counts for the winner.
    pub fn winning(&self) -> Option<&Timing> {
        let found = self.finalists.iter().find(|(number, _)| Some(*number) == self.winner);
        found.map(|(_, timing)| timing)
    }
}

impl History {
    pub(super) fn add(&mut self, entry: Entry) {
        self.verdict = None;
        match entry {
            Entry::Baseline(timing) => self.baseline = timing,
            Entry::Trial(trial) => self.trials.push(trial),
            Entry::Skipped(answers, skip) => self.skipped.push((answers, skip)),
            Entry::Shortened(shortening) => self.shortening = Some(shortening),
            Entry::Confirmed(number, measurement) => {
                if let Some(trial) = self.trials.iter_mut().find(|trial| trial.number == number) {
                    (trial.outcome, trial.shortened) = (Ok(measurement), false);
                }
            }
            Entry::Disqualified(number, failure) => {
                if let Some(trial) = self.trials.iter_mut().find(|trial| trial.number == number) {
                    trial.outcome = Err(failure);
                }
            }
            Entry::Verdict(verdict) => self.verdict = Some(verdict),
        }
    }

    /// The trial with this number.
    pub fn trial(&self, number: usize) -> &Trial {
        &self.trials[number - 1]
    }

    /// The trials that have a time, each with its [cost](Timing::cost), the least first.
    pub fn ranking(&self) -> Vec<(&Trial, f64)> {
        let timed = self.trials.iter().filter_map(|trial| Some((trial, trial.timing()?.cost())));
        timed.sorted_by(|a, b| a.1.total_cmp(&b.1)).collect()
    }

    /// The same, without the trials whose times are estimates.
    pub fn confirmed(&self) -> impl Iterator<Item = (&Trial, &Measurement)> {
        let full = self.ranking().into_iter().filter(|(trial, _)| !trial.shortened);
        full.filter_map(|(trial, _)| Some((trial, trial.outcome.as_ref().ok()?)))
    }

    /// The least cost so far, the original's included.
    pub fn best_cost(&self) -> f64 {
        self.trials
            .iter()
            .filter_map(Trial::timing)
            .map(Timing::cost)
            .fold(self.baseline.cost(), f64::min)
    }

    /// The time that a trial must come near, or be stopped, if the best takes `best`.
    pub(super) fn rival_of(&self, best: f64) -> f64 {
        self.baseline
            .scores
            .as_ref()
            .map_or(best, |_| SLOWEST_WORTH_COUNTING * self.baseline.seconds())
    }

    /// The least time so far, the original's included.
    pub fn best_seconds(&self) -> f64 {
        self.trials.iter().filter_map(Trial::seconds).fold(self.baseline.seconds(), f64::min)
    }

    /// The seconds of budget that the trials have taken.
    pub fn elapsed(&self) -> f64 {
        self.trials.last().map_or(0.0, |trial| trial.elapsed)
    }

    /// How many points ended in each way, in words.
    pub fn tally(&self) -> BTreeMap<&'static str, usize> {
        let built = self.trials.iter().map(Trial::status);
        let skipped = self.skipped.iter().map(|(_, skip)| match skip {
            Skip::Constraint => "outside the constraints",
            Skip::Illegal(_) => "illegal",
            Skip::Fault(_) => "not generated",
            Skip::Unchanged | Skip::Repeat(_) => "repeated",
        });
        built.chain(skipped).counts().into_iter().collect()
    }
}
