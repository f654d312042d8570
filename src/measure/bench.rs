//! Judges code against the original nest.

use std::cell::OnceCell;
use std::rc::Rc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tempfile::TempPath;

use super::exactness::keep_results;
use super::plan::Plan;
use super::worker::Report;
use super::workshop::Purpose;
use super::{Building, Built, Error, Inputs, Outcome, Sizes, Timing, Workshop};
use crate::ir::{Region, Routine};
use crate::toolchain::Toolchain;

/// The seconds that the repeats of one timing may take.
const ALLOWANCE: f64 = 0.2;

/// How far a piece of code is known to agree with the original on the bench's inputs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Agreement {
    /// Bit for bit, once the compiler is kept from fusing operations.
    Exact,
    /// To within the rounding that reassociation is allowed to change.
    Reassociated,
    /// To within rounding. Whether it is exact has not been checked.
    Close,
}

/// The timing of code whose results are right.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Measurement {
    /// What the clock and the counters saw.
    pub timing: Timing,
    /// How right.
    pub agreement: Agreement,
    /// Where it was taken, if that was on a cluster.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub batch: Option<Batch>,
}

/// One run of a job on a cluster.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Batch {
    /// The job, as `squeue` names it.
    pub job: String,
    /// The node that it ran on.
    pub node: String,
    /// The seconds that the original took there. A timing is scaled by the baseline over this.
    pub original: f64,
}

impl Measurement {
    /// One that was taken on this machine.
    pub fn new(timing: Timing, agreement: Agreement) -> Self {
        Self { timing, agreement, batch: None }
    }
}

/// A region, inputs for it, and what the original does with them.
#[derive(Debug)]
pub struct Bench {
    /// Builds and runs.
    pub workshop: Workshop,
    pub(super) region: Rc<Region>,
    pub(super) inputs: Inputs,
    pub(super) original: Built,
    baseline: Timing,
    /// The original's results, as the user's flags compile it.
    pub(super) expected: TempPath,
    /// The hashes of results from timed builds of code that is known to be exact.
    trusted: Vec<u64>,
    /// The results of the original's twin, once they have been needed, and how long they took.
    pub(super) exactly_expected: OnceCell<(TempPath, Duration)>,
}

impl Bench {
    /// Builds and times the original.
    pub fn new(region: Rc<Region>, inputs: Inputs, workshop: Workshop) -> Result<Self, Error> {
        let purpose = Purpose::Timing(&inputs.constants);
        let building = workshop.start(&region, &Routine::original(&region), purpose)?;
        let original = workshop.finish(building)?.map_err(Error::Original)?;
        let plan = Plan { allowance: Some(ALLOWANCE), ..Plan::default() };
        let (report, expected) =
            keep_results(&workshop, &original, &inputs, plan)?.map_err(Error::Original)?;
        Ok(Self {
            workshop,
            region,
            inputs,
            original,
            baseline: report.timing,
            expected,
            trusted: [report.digest].into(),
            exactly_expected: OnceCell::new(),
        })
    }

    /// What every run starts from.
    pub fn inputs(&self) -> &Inputs {
        &self.inputs
    }

    /// The parameters' values.
    pub fn sizes(&self) -> Sizes {
        self.inputs.sizes(&self.region)
    }

    /// The original, for timing again.
    pub fn original(&self) -> &Built {
        &self.original
    }

    /// The original's first timing.
    pub fn baseline(&self) -> &Timing {
        &self.baseline
    }

    /// The time that checks have spent on running the original, which they do once at most.
    pub fn oracle_time(&self) -> Duration {
        self.exactly_expected.get().map(|(_, time)| *time).unwrap_or_default()
    }

    /// Starts to compile code as the user's program would. [Finish](Workshop::finish) every compile
    /// before timing anything.
    pub fn start(&self, code: &Routine) -> Result<Building, Error> {
        self.start_with(code, self.workshop.toolchain())
    }

    /// The same, with another compiler or other flags.
    pub fn start_with(&self, code: &Routine, toolchain: &Toolchain) -> Result<Building, Error> {
        self.workshop.start_with(
            toolchain,
            &self.region,
            code,
            Purpose::Timing(&self.inputs.constants),
        )
    }

    /// Compiles code as the user's program would.
    pub fn build(&self, code: &Routine) -> Result<Outcome<Built>, Error> {
        self.workshop.finish(self.start(code)?)
    }

    /// Times and checks code that is to beat `best` seconds, and stops it if it is far behind. If
    /// it does beat them its agreement is never merely [close](Agreement::Close).
    pub fn trial(&mut self, built: &Built, best: f64) -> Result<Outcome<Measurement>, Error> {
        let plan = Plan {
            limit: best.is_finite().then(|| 1.3 * best + (2.0 * best).min(0.5) + 0.1),
            allowance: Some(ALLOWANCE),
            rival: best.is_finite().then_some(best),
            expect: Some(self.expected.to_path_buf()),
            familiar: self.trusted.clone(),
            keep: None,
        };
        let Report { timing, digest, difference } =
            match self.workshop.run(built, &self.inputs, plan)? {
                Ok(report) => report,
                Err(failure) => return Ok(Err(failure)),
            };
        if self.trusted.contains(&digest) {
            return Ok(Ok(Measurement::new(timing, Agreement::Exact)));
        }
        let close = difference.is_some_and(|difference| difference.small);
        if close && self.workshop.conditions().reassociate {
            return Ok(Ok(Measurement::new(timing, Agreement::Reassociated)));
        }
        // The compiler may have fused other operations than it did in the original. Ruling that out
        // costs a second compile, which is not spent on code that cannot win.
        if close && timing.seconds() >= best {
            return Ok(Ok(Measurement::new(timing, Agreement::Close)));
        }
        let agreement = self.check(built)?;
        if agreement == Ok(Agreement::Exact) {
            self.trusted.push(digest);
        }
        Ok(agreement.map(|agreement| Measurement::new(timing, agreement)))
    }

    /// Times code for about `seconds`, in a new process, and checks nothing.
    pub fn time(&self, built: &Built, seconds: f64) -> Result<Outcome<Timing>, Error> {
        let plan =
            Plan { limit: Some(self.hang_limit()), allowance: Some(seconds), ..Plan::default() };
        Ok(self.workshop.run(built, &self.inputs, plan)?.map(|report| report.timing))
    }

    /// Times each piece of code, or with `None` the original, in `rounds` turns of about `seconds`.
    pub fn race(
        &self,
        field: &[Option<&Built>],
        rounds: usize,
        seconds: f64,
    ) -> Result<Vec<Outcome<Timing>>, Error> {
        let mut outcomes = vec![Ok(Timing::default()); field.len()];
        for _ in 0..rounds {
            for (built, outcome) in field.iter().zip(&mut outcomes) {
                let Ok(timing) = outcome else { continue };
                match self.time(built.unwrap_or(&self.original), seconds)? {
                    Ok(turn) => timing.extend(turn),
                    Err(failure) => *outcome = Err(failure),
                }
            }
        }
        Ok(outcomes)
    }
}
