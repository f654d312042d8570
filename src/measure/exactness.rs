//! The bit-for-bit check.
//!
//! A compiler may fuse a product and a sum in one piece of code and not in another. So code and
//! original are compared as their *twins*: builds in which every operation is rounded as written.

use std::time::Instant;

use tempfile::{NamedTempFile, TempPath};

use super::compare::Difference;
use super::plan::Plan;
use super::worker::Report;
use super::workshop::Purpose;
use super::{Agreement, Bench, Built, Error, Failure, Inputs, Outcome, Workshop, sizes};

/// The seconds after which a run at a small size is taken to hang.
const SMALL_RUN_LIMIT: f64 = 10.0;

struct Twins<'a> {
    code: &'a Built,
    original: &'a Built,
}

impl Bench {
    /// The check that a winner must pass: on the bench's inputs, and on seeded ones at small and
    /// odd sizes. Returns those sizes.
    pub fn certify(&self, built: &Built) -> Result<Outcome<Vec<String>>, Error> {
        // Agreement with the timed original spares a second run of the original, which can be long.
        if self.compare(built, &self.inputs, &self.expected, self.hang_limit())?.is_err()
            && let Err(failure) = self.check(built)?
        {
            return Ok(Err(failure));
        }
        match self.twins(built)? {
            Ok(twins) => self.check_awkward_sizes(&twins),
            Err(failure) => Ok(Err(failure)),
        }
    }

    /// Builds the original's twin now, and not with whatever workshop the bench has when it is first
    /// needed.
    pub fn build_oracle(&self) -> Result<(), Error> {
        self.twins(&self.original)?.map(drop).map_err(Error::Original)
    }

    /// Compares code with the original on the bench's inputs.
    pub(super) fn check(&self, built: &Built) -> Result<Outcome<Agreement>, Error> {
        let twins = match self.twins(built)? {
            Ok(twins) => twins,
            Err(failure) => return Ok(Err(failure)),
        };
        let (expected, _) = match self.exactly_expected.get() {
            Some(expected) => expected,
            None => {
                let started = Instant::now();
                let run =
                    keep_results(&self.workshop, twins.original, &self.inputs, Plan::default());
                let (_, results) = run?.map_err(Error::Original)?;
                self.exactly_expected.get_or_init(|| (results, started.elapsed()))
            }
        };
        self.compare(twins.code, &self.inputs, expected, self.hang_limit())
    }

    fn check_awkward_sizes(&self, twins: &Twins) -> Result<Outcome<Vec<String>>, Error> {
        let mut checked = Vec::new();
        for point in sizes::awkward_sizes(&self.region) {
            let inputs = match Inputs::seeded(&self.region, &point, &self.workshop) {
                Err(Error::NeedsRealData(_) | Error::TooLarge(_)) => continue,
                inputs => inputs?,
            };
            let plan = Plan { limit: Some(SMALL_RUN_LIMIT), ..Plan::default() };
            // Seeded values may be no valid input, as where the nest divides by a difference.
            let Ok((_, expected)) = keep_results(&self.workshop, twins.original, &inputs, plan)?
            else {
                continue;
            };
            let sizes = sizes::spell(&self.region, &point);
            let how = match self.compare(twins.code, &inputs, &expected, SMALL_RUN_LIMIT)? {
                Ok(_) => {
                    checked.push(sizes);
                    continue;
                }
                Err(Failure::Declined) => continue,
                Err(Failure::Wrong(how)) => how,
                Err(other) => format!("it {other}"),
            };
            return Ok(Err(Failure::Wrong(format!("at {sizes}, {how}"))));
        }
        Ok(Ok(checked))
    }

    /// Compiles those of the two twins that are missing, side by side.
    fn twins<'a>(&'a self, built: &'a Built) -> Result<Outcome<Twins<'a>>, Error> {
        let start = |it: &Built| {
            let missing = it.twin.get().is_none();
            missing
                .then(|| {
                    self.workshop.start_with(
                        &it.toolchain,
                        &self.region,
                        &it.code,
                        Purpose::Checking,
                    )
                })
                .transpose()
        };
        let finish = |it: &'a Built, building| -> Result<Outcome<&'a Built>, Error> {
            if let Some(building) = building {
                let twin = self.workshop.finish(building)?;
                it.twin.get_or_init(|| Box::new(twin));
            }
            let twin = it.twin.get().expect("a missing twin has just been built");
            Ok(Result::as_ref(twin).map_err(Failure::clone))
        };
        let (code, original) = (start(built)?, start(&self.original)?);
        let original = finish(&self.original, original)?.map_err(Error::Original)?;
        Ok(finish(built, code)?.map(|code| Twins { code, original }))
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

    pub(super) fn hang_limit(&self) -> f64 {
        SMALL_RUN_LIMIT + 10.0 * self.baseline().seconds()
    }
}

/// Runs code, and keeps its results in a file that lasts as long as the returned path.
pub(super) fn keep_results(
    workshop: &Workshop,
    built: &Built,
    inputs: &Inputs,
    plan: Plan,
) -> Result<Outcome<(Report, TempPath)>, Error> {
    let results = NamedTempFile::new_in(workshop.folder())?.into_temp_path();
    let report = workshop.run(built, inputs, Plan { keep: Some(results.to_path_buf()), ..plan })?;
    Ok(report.map(|report| (report, results)))
}
