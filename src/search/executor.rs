//! What a search needs of a [`Bench`], so that a cluster or recorded timings can stand in for one.

use std::time::Duration;

use crate::ir::{Point, Routine};
use crate::measure::{Bench, Building, Built, Error, Measurement, Outcome, Sizes, Stop, Timing};
use crate::toolchain::Toolchain;

/// Builds, times and checks code. [`Bench`] documents the methods in full.
pub trait Executor: Sized {
    /// A compile under way.
    type Building;
    /// Code that can run.
    type Built;

    /// When to abandon work.
    fn stop(&mut self) -> &mut Stop;
    /// The original's first timing.
    fn baseline(&self) -> &Timing;
    /// Starts a compile, by the user's own compiler and flags unless others are given.
    fn start(
        &mut self,
        code: &Routine,
        toolchain: Option<&Toolchain>,
    ) -> Result<Self::Building, Error>;
    /// Waits for a compile.
    fn finish(&mut self, building: Self::Building) -> Result<Outcome<Self::Built>, Error>;
    /// Which of a round's builds to try next. An executor that tries them side by side starts them
    /// all, and waits for one.
    fn ready(&mut self, _round: &[&Self::Built], _best: f64) -> Result<usize, Error> {
        Ok(0)
    }
    /// The time so far in which all work stood in a queue. The budget does not count it.
    fn queued(&self) -> Duration {
        Duration::ZERO
    }
    /// The time that checks have spent on running the original. The budget does not count it.
    fn oracle_time(&self) -> Duration {
        Duration::ZERO
    }
    /// Whether long kernels may be screened on [shortened](Self::shortened) runs.
    fn can_shorten(&self) -> bool {
        false
    }
    /// An executor for smaller sizes, and those sizes by name, if there can be one.
    fn shortened(&self, _sizes: &Point) -> Result<Option<(Self, Sizes)>, Error> {
        Ok(None)
    }
    /// Times and checks code that is to beat `best` seconds.
    fn trial(&mut self, built: &Self::Built, best: f64) -> Result<Outcome<Measurement>, Error>;
    /// Times each piece of code, or with `None` the original, in turns and on one machine.
    fn race(
        &mut self,
        field: &[Option<&Self::Built>],
        rounds: usize,
        seconds: f64,
    ) -> Result<Vec<Outcome<Timing>>, Error>;
    /// The check that a winner must pass. Returns the further sizes that it covered.
    fn certify(&mut self, built: &Self::Built) -> Result<Outcome<Vec<String>>, Error>;
}

impl Executor for Bench {
    type Building = Building;
    type Built = Built;

    fn stop(&mut self) -> &mut Stop {
        &mut self.workshop.stop
    }

    fn baseline(&self) -> &Timing {
        Bench::baseline(self)
    }

    fn start(&mut self, code: &Routine, toolchain: Option<&Toolchain>) -> Result<Building, Error> {
        self.start_with(code, toolchain.unwrap_or(self.workshop.toolchain()))
    }

    fn oracle_time(&self) -> Duration {
        Bench::oracle_time(self)
    }

    fn can_shorten(&self) -> bool {
        true
    }

    fn shortened(&self, sizes: &Point) -> Result<Option<(Self, Sizes)>, Error> {
        Ok(Bench::shortened(self, sizes)?.map(|bench| {
            let sizes = bench.sizes();
            (bench, sizes)
        }))
    }

    fn finish(&mut self, building: Building) -> Result<Outcome<Built>, Error> {
        self.workshop.finish(building)
    }

    fn trial(&mut self, built: &Built, best: f64) -> Result<Outcome<Measurement>, Error> {
        Bench::trial(self, built, best)
    }

    fn race(
        &mut self,
        field: &[Option<&Built>],
        rounds: usize,
        seconds: f64,
    ) -> Result<Vec<Outcome<Timing>>, Error> {
        Bench::race(self, field, rounds, seconds)
    }

    fn certify(&mut self, built: &Built) -> Result<Outcome<Vec<String>>, Error> {
        Bench::certify(self, built)
    }
}
