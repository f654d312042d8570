//! Judges code against the original nest.

use std::collections::HashSet;
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use tempfile::{NamedTempFile, TempPath};

use super::compare::Difference;
use super::worker::{Plan, Report};
use super::workshop::Purpose;
use super::{Building, Built, Code, Error, Failure, Inputs, Outcome, Timing, Workshop, sizes};
use crate::ir::Region;

/// The seconds that the repeats of one timing may take.
const ALLOWANCE: f64 = 0.2;
/// The seconds after which a run at a small size is taken to hang.
const SMALL_RUN_LIMIT: f64 = 10.0;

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
}

/// A region, inputs for it, and what the original does with them.
#[derive(Debug)]
pub struct Bench {
    /// Builds and runs.
    pub workshop: Workshop,
    region: Rc<Region>,
    inputs: Inputs,
    original: Built,
    baseline: Timing,
    /// The original's results, as the user's flags compile it.
    expected: TempPath,
    /// The hashes of results from timed builds of code that is known to be exact.
    trusted: HashSet<u64>,
    /// The original built for checking, and its results. Each is made when first needed.
    oracle: Option<Rc<Built>>,
    exactly_expected: Option<TempPath>,
}

impl Bench {
    /// Builds and times the original.
    pub fn new(region: Rc<Region>, inputs: Inputs, workshop: Workshop) -> Result<Self, Error> {
        let purpose = Purpose::Timing(&inputs.constants);
        let building = workshop.start(&region, &Code::original(&region), purpose)?;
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
            oracle: None,
            exactly_expected: None,
        })
    }

    /// What every run starts from.
    pub fn inputs(&self) -> &Inputs {
        &self.inputs
    }

    /// The original, for timing again.
    pub fn original(&self) -> &Built {
        &self.original
    }

    /// The original's first timing.
    pub fn baseline(&self) -> &Timing {
        &self.baseline
    }

    /// Starts to compile code as the user's program would. [Finish](Workshop::finish) every compile
    /// before timing anything.
    pub fn start(&self, code: &Code) -> Result<Building, Error> {
        self.workshop.start(&self.region, code, Purpose::Timing(&self.inputs.constants))
    }

    /// Compiles code as the user's program would.
    pub fn build(&self, code: &Code) -> Result<Outcome<Built>, Error> {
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
            keep: None,
        };
        let Report { timing, digest, difference } =
            match self.workshop.run(built, &self.inputs, plan)? {
                Ok(report) => report,
                Err(failure) => return Ok(Err(failure)),
            };
        if self.trusted.contains(&digest) {
            return Ok(Ok(Measurement { timing, agreement: Agreement::Exact }));
        }
        let close = difference.is_some_and(|difference| difference.small);
        if close && self.workshop.conditions().reassociate {
            return Ok(Ok(Measurement { timing, agreement: Agreement::Reassociated }));
        }
        // The compiler may have fused other operations than it did in the original. Ruling that out
        // costs a second compile, which is not spent on code that cannot win.
        if close && timing.seconds() >= best {
            return Ok(Ok(Measurement { timing, agreement: Agreement::Close }));
        }
        let agreement = match self.build_for_checking(&built.code)? {
            Ok(exact) => self.check(&exact)?,
            Err(failure) => Err(failure),
        };
        if agreement == Ok(Agreement::Exact) {
            self.trusted.insert(digest);
        }
        Ok(agreement.map(|agreement| Measurement { timing, agreement }))
    }

    /// Times code for about `seconds`, in a new process, and checks nothing.
    pub fn time(&self, built: &Built, seconds: f64) -> Result<Outcome<Timing>, Error> {
        let plan =
            Plan { limit: Some(self.hang_limit()), allowance: Some(seconds), ..Plan::default() };
        Ok(self.workshop.run(built, &self.inputs, plan)?.map(|report| report.timing))
    }

    /// The check that a winner must pass: on the bench's inputs, and on seeded ones at small and
    /// odd sizes. Returns those sizes.
    pub fn certify(&mut self, built: &Built) -> Result<Outcome<Vec<String>>, Error> {
        let exact = match self.build_for_checking(&built.code)? {
            Ok(exact) => exact,
            Err(failure) => return Ok(Err(failure)),
        };
        // Agreement with the timed original spares a second run of the original, which can be long.
        let as_timed = self.compare(built, &self.inputs, &self.expected, self.hang_limit())?;
        if as_timed.is_err()
            && let Err(failure) = self.check(&exact)?
        {
            return Ok(Err(failure));
        }
        self.check_awkward_sizes(&exact)
    }

    fn check_awkward_sizes(&mut self, exact: &Built) -> Result<Outcome<Vec<String>>, Error> {
        let oracle = self.oracle()?;
        let mut checked = Vec::new();
        for point in sizes::awkward_sizes(&self.region) {
            let inputs = match Inputs::seeded(&self.region, &point, &self.workshop) {
                Err(Error::NeedsRealData(_) | Error::TooLarge(_)) => continue,
                inputs => inputs?,
            };
            let plan = Plan { limit: Some(SMALL_RUN_LIMIT), ..Plan::default() };
            // Seeded values may be no valid input, as where the nest divides by a difference.
            let Ok((_, expected)) = keep_results(&self.workshop, &oracle, &inputs, plan)? else {
                continue;
            };
            let sizes = sizes::spell(&self.region, &point);
            match self.compare(exact, &inputs, &expected, SMALL_RUN_LIMIT)? {
                Ok(_) => checked.push(sizes),
                Err(Failure::Declined) => {}
                Err(Failure::Wrong(how)) => {
                    return Ok(Err(Failure::Wrong(format!("at {sizes}, {how}"))));
                }
                Err(other) => return Ok(Err(Failure::Wrong(format!("at {sizes}, it {other}")))),
            }
        }
        Ok(Ok(checked))
    }

    /// Compiles code for checking, and beside it the original if that is still to do.
    fn build_for_checking(&mut self, code: &Code) -> Result<Outcome<Built>, Error> {
        let building = self.workshop.start(&self.region, code, Purpose::Checking)?;
        self.oracle()?;
        self.workshop.finish(building)
    }

    fn oracle(&mut self) -> Result<Rc<Built>, Error> {
        let oracle = match self.oracle.take() {
            Some(oracle) => oracle,
            None => {
                let building =
                    self.workshop.start(&self.region, &self.original.code, Purpose::Checking)?;
                Rc::new(self.workshop.finish(building)?.map_err(Error::Original)?)
            }
        };
        Ok(Rc::clone(self.oracle.insert(oracle)))
    }

    /// Compares a build for checking with the original's, on the bench's inputs.
    fn check(&mut self, exact: &Built) -> Result<Outcome<Agreement>, Error> {
        let expected = match self.exactly_expected.take() {
            Some(expected) => expected,
            None => {
                let oracle = self.oracle()?;
                let kept = keep_results(&self.workshop, &oracle, &self.inputs, Plan::default())?;
                kept.map_err(Error::Original)?.1
            }
        };
        let agreement = self.compare(exact, &self.inputs, &expected, self.hang_limit());
        self.exactly_expected = Some(expected);
        agreement
    }

    fn compare(
        &self,
        built: &Built,
        inputs: &Inputs,
        expected: &TempPath,
        limit: f64,
    ) -> Result<Outcome<Agreement>, Error> {
        let plan = Plan { limit: Some(limit), expect: Some(expected.into()), ..Plan::default() };
        Ok(self.workshop.run(built, inputs, plan)?.and_then(|report| match report.difference {
            None => Ok(Agreement::Exact),
            Some(Difference { small: true, .. }) if self.workshop.conditions().reassociate => {
                Ok(Agreement::Reassociated)
            }
            Some(difference) => Err(Failure::Wrong(difference.description)),
        }))
    }

    fn hang_limit(&self) -> f64 {
        SMALL_RUN_LIMIT + 10.0 * self.baseline.seconds()
    }
}

/// Runs code, and keeps its results in a file that lasts as long as the returned path.
fn keep_results(
    workshop: &Workshop,
    built: &Built,
    inputs: &Inputs,
    plan: Plan,
) -> Result<Outcome<(Report, TempPath)>, Error> {
    let results = NamedTempFile::new_in(workshop.folder())?.into_temp_path();
    let report = workshop.run(built, inputs, Plan { keep: Some(results.to_path_buf()), ..plan })?;
    Ok(report.map(|report| (report, results)))
}
