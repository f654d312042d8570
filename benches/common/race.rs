//! Times several pieces of code for one kernel in turns, on the same inputs.

use std::path::Path;
use std::time::Duration;
use std::{io, mem};

use anyhow::Result;
use itertools::Itertools;
use serde::Serialize;
use tilewright::ir::Routine;
use tilewright::measure::{Agreement, Bench, Built, Conditions, Failure, Workshop};
use tilewright::toolchain::Toolchain;

use crate::harness::TILEWRIGHT;
use crate::kernel::Kernel;

/// Code that takes longer than this many seconds has one turn.
const LONG_RUN: f64 = 2.5;
/// The seconds for which a later turn repeats short runs.
const TURN: f64 = 0.1;
/// A peer has no further turns once it takes this many times as long as the best peer.
const HOPELESS: f64 = 2.0;
/// Widens the limit that `tune` puts on a trial, so that noise stops no peer that could be best.
const PATIENCE: f64 = 1.5;
/// Runs of up to this many seconds are cheap and easily disturbed, so they get every turn.
const SHORT_RUN: f64 = 0.2;

/// What is asked of a contender.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    /// The original's results bit for bit. It is never stopped.
    Ours,
    /// The original's results within rounding.
    Peer,
}

/// One way to run a kernel.
pub struct Contender {
    pub name: String,
    pub side: Side,
    pub toolchain: Toolchain,
    /// Or why there is none.
    pub code: Result<Routine>,
    /// How long its tool took to write the code.
    pub tool_seconds: Option<f64>,
}

/// How a contender did: a row of the CSV file.
#[derive(Serialize)]
pub struct Finish {
    pub kernel: String,
    pub sizes: String,
    pub contender: String,
    pub side: Side,
    /// The least of its turns' medians.
    pub seconds: Option<f64>,
    pub turns: usize,
    pub stopped_after: Option<f64>,
    pub tool_seconds: Option<f64>,
    /// How its results agree with the original's, or why it has no time.
    pub verdict: String,
}

/// The rules that every kernel of a run is timed by.
pub struct Race<'a> {
    /// Builds the original nest, whose results are the reference and whose finish comes first.
    pub baseline: (&'a str, Toolchain),
    /// Whether the original has more turns than the one that gives the reference.
    pub repeats_baseline: bool,
    pub threads: usize,
    pub rounds: usize,
    pub scratch: &'a Path,
}

/// A contender that was built.
struct Runner {
    /// Its position among the finishes.
    lane: usize,
    built: Built,
    workshop: Workshop,
}

impl Race<'_> {
    /// A finish for the baseline, and then one for each contender.
    pub fn run(&self, kernel: &Kernel, contenders: Vec<Contender>) -> Result<Vec<Finish>> {
        let workshop = self.workshop(self.baseline.1.clone(), Side::Peer)?;
        let inputs = kernel.inputs(&workshop)?;
        let sizes = inputs.sizes(&kernel.region);
        let sizes = sizes.iter().map(|(name, value)| format!("{name}={value}")).join(",");
        let unplaced = |contender, side, tool_seconds| Finish {
            kernel: kernel.entry.name.clone(),
            sizes: sizes.clone(),
            contender,
            side,
            seconds: None,
            turns: 0,
            stopped_after: None,
            tool_seconds,
            verdict: "the reference".into(),
        };
        let mut bench = Bench::new(kernel.restricted().into(), inputs, workshop)?;
        // A peer that miscompiles the nest must not be the one to build the oracle.
        bench.build_oracle()?;
        let mut finishes = vec![unplaced(self.baseline.0.into(), Side::Peer, None)];
        finishes[0].record(bench.baseline().seconds());

        let mut compiles = Vec::new();
        for Contender { name, side, toolchain, code, tool_seconds } in contenders {
            let (lane, mut finish) = (finishes.len(), unplaced(name, side, tool_seconds));
            match code {
                Ok(code) => {
                    let mut workshop = self.workshop(toolchain, side)?;
                    let building = lend(&mut workshop, &mut bench, |bench| bench.start(&code))?;
                    compiles.push((lane, building, workshop));
                }
                Err(cause) => finish.verdict = format!("{cause:#}"),
            }
            finishes.push(finish);
        }
        let mut runners = Vec::new();
        for (lane, building, workshop) in compiles {
            match workshop.finish(building)? {
                Ok(built) => runners.push(Runner { lane, built, workshop }),
                Err(failure) => finishes[lane].fail(&failure),
            }
        }

        for runner in &mut runners {
            runner.first_turn(&mut bench, &mut finishes)?;
        }
        for _ in 1..self.rounds {
            let original = self.repeats_baseline.then(|| (0, bench.original()));
            let others = runners.iter().map(|runner| (runner.lane, &runner.built));
            for (lane, built) in original.into_iter().chain(others) {
                later_turn(&bench, built, &mut finishes, lane)?;
            }
        }
        Ok(finishes)
    }

    fn workshop(&self, toolchain: Toolchain, side: Side) -> io::Result<Workshop> {
        let conditions = Conditions {
            threads: Some(self.threads),
            reassociate: side == Side::Peer,
            ..Conditions::default()
        };
        let mut workshop = Workshop::new(toolchain, conditions, TILEWRIGHT.into(), self.scratch)?;
        // All of a kernel's compiles run at once.
        workshop.compile_limit = Duration::from_secs(45);
        Ok(workshop)
    }
}

impl Runner {
    /// The turn whose results are checked.
    fn first_turn(&mut self, bench: &mut Bench, finishes: &mut [Finish]) -> Result<()> {
        let to_beat = match finishes[self.lane].side {
            Side::Ours => f64::INFINITY,
            Side::Peer => SHORT_RUN.max(PATIENCE * best_peer(finishes)),
        };
        let finish = &mut finishes[self.lane];
        match lend(&mut self.workshop, bench, |bench| bench.trial(&self.built, to_beat))? {
            Ok(measured) => {
                finish.record(measured.timing.seconds());
                let exact = measured.agreement == Agreement::Exact;
                finish.verdict = if exact { "bit for bit" } else { "within rounding" }.into();
            }
            Err(failure) => finish.fail(&failure),
        }
        Ok(())
    }
}

fn later_turn(bench: &Bench, built: &Built, finishes: &mut [Finish], lane: usize) -> Result<()> {
    // Ratios are taken to the baseline, so it stays in however slow it is.
    let may_drop_out = lane > 0 && finishes[lane].side == Side::Peer;
    let limit = if may_drop_out { HOPELESS * best_peer(finishes) } else { LONG_RUN };
    let finish = &mut finishes[lane];
    if finish.seconds.is_some_and(|seconds| seconds <= limit.clamp(SHORT_RUN, LONG_RUN)) {
        match bench.time(built, TURN)? {
            Ok(timing) => finish.record(timing.seconds()),
            Err(failure) => finish.fail(&failure),
        }
    }
    Ok(())
}

/// Has the bench build and judge by another workshop's compiler and conditions for a while.
fn lend<T>(workshop: &mut Workshop, bench: &mut Bench, work: impl FnOnce(&mut Bench) -> T) -> T {
    mem::swap(workshop, &mut bench.workshop);
    let result = work(bench);
    mem::swap(workshop, &mut bench.workshop);
    result
}

/// The seconds of the fastest peer.
pub fn best_peer(finishes: &[Finish]) -> f64 {
    let peers = finishes.iter().filter(|finish| finish.side == Side::Peer);
    peers.filter_map(|finish| finish.seconds).fold(f64::INFINITY, f64::min)
}

impl Finish {
    fn record(&mut self, seconds: f64) {
        self.seconds = Some(self.seconds.map_or(seconds, |least| least.min(seconds)));
        self.turns += 1;
    }

    fn fail(&mut self, failure: &Failure) {
        self.seconds = None;
        self.verdict = failure.to_string();
        if let Failure::Slow(limit) = failure {
            self.stopped_after = Some(*limit);
        }
    }
}
