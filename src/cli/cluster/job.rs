//! `tilewright job`, which a Slurm job runs. It uses the bench and the worker of a local run.

use std::path::PathBuf;
use std::thread;
use std::time::Duration;

use clap::Args;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::node::Survey;
use crate::cli::diagnostic::Diagnostic;
use crate::cli::measuring::{self, Experiment};
use crate::cli::profile::Request;
use crate::ir::Routine;
use crate::measure::slurm::Task;
use crate::measure::{
    Batch, Bench, Building, Built, Error, Inputs, Measurement, Outcome, Stop, Timing,
};
use crate::toolchain::Toolchain;

/// Slurm may signal a job's children before the job itself, but not by this much.
const SIGNAL_DELAY: Duration = Duration::from_millis(300);

/// Do one task of a Slurm job array
#[derive(Args)]
#[command(hide = true)]
pub struct Job {
    task: PathBuf,
    name: String,
    node: String,
}

/// What a job is to do.
#[derive(Serialize, Deserialize)]
pub enum Order {
    /// Read the source and describe the node.
    Survey(Survey),
    /// Make the inputs, keep their image in this folder, and time the original.
    Prepare(Experiment, PathBuf),
    /// Do something with a bench that has these inputs.
    Bench(Box<Experiment>, Inputs, Work),
    /// Take the readings of `profile` at one set of sizes.
    Profile(Request),
}

/// What a search asks of a bench.
#[derive(Serialize, Deserialize)]
pub enum Work {
    /// Try each piece of code. The time to beat is this share of the original's.
    Trials(Vec<Ticket>, f64),
    /// Time code, or with `None` the original, in so many turns of so many seconds.
    Race(Vec<Option<Ticket>>, usize, f64),
    /// Check a winner.
    Certify(Ticket),
}

/// Code that a node is to build, and how.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Ticket {
    pub code: Routine,
    pub toolchain: Toolchain,
}

impl Ticket {
    fn start(&self, bench: &Bench) -> Result<Building, Error> {
        bench.start_with(&self.code, &self.toolchain)
    }

    fn build(&self, bench: &Bench) -> Result<Outcome<Built>, Error> {
        bench.workshop.finish(self.start(bench)?)
    }
}

/// What a bench found, and where.
#[derive(Serialize, Deserialize)]
pub struct Found<T> {
    pub finding: T,
    pub batch: Batch,
    pub processor: String,
}

impl Order {
    /// How many answers it gets.
    pub fn items(&self) -> usize {
        match self {
            Self::Bench(.., Work::Trials(tickets, _)) => tickets.len(),
            _ => 1,
        }
    }
}

struct Shift<'a> {
    job: &'a Job,
    task: Task,
    stop: Stop,
}

impl Job {
    pub fn run(self) -> Result<(), Diagnostic> {
        let task = Task::at(self.task.clone());
        let shift = Shift { job: &self, task, stop: measuring::stop_on_signals()? };
        let Err(error) = shift.work() else { return Ok(()) };
        shift.outlast_signals()?;
        let diagnostic = Diagnostic::error(&error);
        shift.task.fail(error)?;
        Err(diagnostic)
    }
}

impl Shift<'_> {
    fn work(&self) -> Result<(), Error> {
        let (scratch, stop) = (self.task.folder(), &self.stop);
        match self.task.order()? {
            Order::Survey(survey) => {
                let surveyed = survey.take(&self.job.node);
                let surveyed = surveyed.map_err(|cause| format!("on {}, {cause}", self.job.node));
                self.answer(0, &surveyed, !matches!(&surveyed, Ok((_, it)) if it.peaks.is_ok()))
            }
            Order::Prepare(experiment, folder) => {
                let bench = experiment.bench(None, scratch, stop)?;
                self.answer(0, &(bench.inputs().shared(&folder)?, bench.baseline()), false)
            }
            Order::Bench(experiment, inputs, work) => {
                let mut bench = experiment.bench(Some(inputs), scratch, stop)?;
                match work {
                    Work::Trials(tickets, share) => self.try_each(&mut bench, &tickets, share),
                    Work::Race(field, rounds, seconds) => {
                        let timings = race(&bench, &field, rounds, seconds)?;
                        self.report(&bench, 0, &timings, timings.iter().any(Result::is_err))
                    }
                    Work::Certify(ticket) => {
                        let sizes = match ticket.build(&bench)? {
                            Ok(built) => bench.certify(&built)?,
                            Err(failure) => Err(failure),
                        };
                        // A check that was cut short may also pass, on fewer sizes.
                        self.report(&bench, 0, &sizes, true)
                    }
                }
            }
            Order::Profile(request) => self.answer(0, &request.take(scratch, stop)?, true),
        }
    }

    /// Compiles side by side and times one at a time, from where any earlier job ended.
    fn try_each(&self, bench: &mut Bench, tickets: &[Ticket], share: f64) -> Result<(), Error> {
        let mut best = share * bench.baseline().seconds();
        let open = tickets.iter().enumerate().skip(self.task.answered()?.len()).collect_vec();
        for group in open.chunks(thread::available_parallelism().map_or(1, usize::from)) {
            let running: Vec<_> = group.iter().map(|(_, it)| it.start(bench)).try_collect()?;
            let builds: Vec<_> =
                running.into_iter().map(|it| bench.workshop.finish(it)).try_collect()?;
            for (&(item, _), built) in group.iter().zip(builds) {
                let outcome: Outcome<Measurement> = match built {
                    Ok(built) => bench.trial(&built, best)?,
                    Err(failure) => Err(failure),
                };
                // Where an event is the objective, a fast trial says nothing about the others.
                let timed = outcome.iter().filter(|it| it.timing.scores.is_none());
                best = timed.map(|it| it.timing.seconds()).fold(best, f64::min);
                self.report(bench, item, &outcome, outcome.is_err())?;
            }
        }
        Ok(())
    }

    fn report(
        &self,
        bench: &Bench,
        item: usize,
        finding: &impl Serialize,
        suspect: bool,
    ) -> Result<(), Error> {
        let (job, node) = (self.job.name.clone(), self.job.node.clone());
        let batch = Batch { job, node, original: bench.baseline().seconds() };
        let processor = bench.workshop.host().name.clone();
        self.answer(item, &Found { finding, batch, processor }, suspect)
    }

    /// An answer is `suspect` if the death of a compiler or a worker could explain it.
    fn answer(&self, item: usize, answer: &impl Serialize, suspect: bool) -> Result<(), Error> {
        if suspect {
            self.outlast_signals()?;
        }
        Ok(self.task.answer(item, answer)?)
    }

    /// Fails if the job is being cancelled, which is no fault of the code that it was running.
    fn outlast_signals(&self) -> Result<(), Error> {
        thread::sleep(SIGNAL_DELAY);
        self.stop.check()
    }
}

fn race(
    bench: &Bench,
    field: &[Option<Ticket>],
    rounds: usize,
    seconds: f64,
) -> Result<Vec<Outcome<Timing>>, Error> {
    let build = |runner: &Option<Ticket>| runner.as_ref().map(|it| it.build(bench)).transpose();
    let builds: Vec<Outcome<Option<Built>>> =
        field.iter().map(build).map_ok(Option::transpose).try_collect()?;
    let starters = builds.iter().flatten().map(Option::as_ref).collect_vec();
    let mut timings = bench.race(&starters, rounds, seconds)?.into_iter();
    let mut timed = |_| timings.next().expect("each starter has a timing");
    Ok(builds.into_iter().map(|built| built.and_then(&mut timed)).collect())
}
