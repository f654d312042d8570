//! A bench on a cluster, for a search.
//!
//! Nodes differ, and so do their loads. So every job times the original too, and its times are
//! scaled to the search's baseline.

use std::collections::BTreeSet;
use std::time::Duration;

use itertools::Itertools;
use serde::de::DeserializeOwned;
use tempfile::TempDir;

use super::Cluster;
use super::job::{Found, Order, Ticket, Work};
use crate::cli::diagnostic::Diagnostic;
use crate::cli::measuring::Experiment;
use crate::ir::Routine;
use crate::measure::slurm::Array;
use crate::measure::{Error, Failure, Inputs, Measurement, Outcome, Stop, Timing};
use crate::search::{Executor, History};
use crate::toolchain::Toolchain;

/// A region's inputs in the shared folder, and the trials that are under way on them.
pub struct Remote<'a> {
    cluster: &'a Cluster,
    experiment: Experiment,
    inputs: Inputs,
    baseline: Timing,
    stop: Stop,
    /// How many trials a job gets.
    batch: usize,
    round: Option<Round>,
    answered: Vec<(Ticket, Outcome<Measurement>)>,
    processors: BTreeSet<String>,
    queued_before: Duration,
    _image: TempDir,
}

/// Trials that were sent together.
struct Round {
    array: Array<Found<Outcome<Measurement>>>,
    batches: Vec<Vec<Ticket>>,
    /// How many have no answer yet.
    awaited: usize,
}

impl<'a> Remote<'a> {
    /// Has a node make the inputs and time the original.
    pub fn new(cluster: &'a Cluster, experiment: Experiment, batch: usize) -> Result<Self, Error> {
        let image = tempfile::tempdir_in(cluster.queue.folder())?;
        let (inputs, baseline) =
            cluster.ask(Order::Prepare(experiment.clone(), image.path().to_owned()))?;
        Ok(Self {
            cluster,
            processors: [experiment.project.host().name].into(),
            experiment,
            inputs,
            baseline,
            stop: cluster.stop.clone(),
            batch,
            round: None,
            answered: Vec::new(),
            queued_before: cluster.queue.queued(),
            _image: image,
        })
    }

    /// What every run starts from.
    pub fn inputs(&self) -> &Inputs {
        &self.inputs
    }

    /// How many trials fill the cluster's jobs once.
    pub fn round_size(&self) -> usize {
        self.cluster.jobs * self.batch
    }

    /// Keeps the baseline that any earlier trials are scaled to.
    pub fn resume(&mut self, history: &History) {
        if !history.trials.is_empty() {
            self.baseline = history.baseline.clone();
        }
    }

    fn order(&self, work: Work) -> Order {
        Order::Bench(self.experiment.clone().into(), self.inputs.clone(), work)
    }

    fn send(&self, tickets: &[&Ticket], best: f64) -> Result<Round, Error> {
        let batches =
            tickets.chunks(self.batch).map(|it| it.iter().copied().cloned().collect_vec());
        let (batches, share) = (batches.collect_vec(), best / self.baseline.seconds());
        let orders = batches.iter().map(|tickets| self.order(Work::Trials(tickets.clone(), share)));
        Ok(Round { array: self.cluster.send(orders)?, batches, awaited: tickets.len() })
    }

    /// What one job finds, and the factor that scales its times.
    fn ask<T: DeserializeOwned>(&mut self, work: Work) -> Result<(T, f64), Error> {
        self.round = None;
        let found = self.cluster.ask(self.order(work))?;
        let scale = self.scale_of(&found);
        Ok((found.finding, scale))
    }

    fn answer_to(&self, ticket: &Ticket) -> Option<usize> {
        self.answered.iter().position(|(each, _)| each == ticket)
    }

    fn scale_of<T>(&mut self, Found { batch, processor, .. }: &Found<T>) -> f64 {
        if self.processors.insert(processor.clone()) {
            Diagnostic::warning(format!("{} is another kind of node: {processor}", batch.node))
                .help("keep to one kind with --sbatch=--partition=... or --sbatch=--constraint=...")
                .emit();
        }
        self.baseline.seconds() / batch.original
    }
}

/// Counts stay as they are, since load hardly moves them.
fn scaled(mut timing: Timing, scale: f64) -> Timing {
    timing.samples.iter_mut().for_each(|sample| *sample *= scale);
    timing
}

impl Executor for Remote<'_> {
    // Code is compiled where it runs.
    type Building = Ticket;
    type Built = Ticket;

    fn stop(&mut self) -> &mut Stop {
        &mut self.stop
    }

    fn baseline(&self) -> &Timing {
        &self.baseline
    }

    fn start(&mut self, code: &Routine, toolchain: Option<&Toolchain>) -> Result<Ticket, Error> {
        let toolchain = toolchain.unwrap_or(&self.experiment.project.toolchain).clone();
        Ok(Ticket { code: code.clone(), toolchain })
    }

    fn finish(&mut self, ticket: Ticket) -> Result<Outcome<Ticket>, Error> {
        Ok(Ok(ticket))
    }

    fn ready(&mut self, tickets: &[&Ticket], best: f64) -> Result<usize, Error> {
        loop {
            if let Some(at) = tickets.iter().position(|it| self.answer_to(it).is_some()) {
                return Ok(at);
            }
            // An error drops the round, and so cancels its jobs.
            let sent = |round: &Round| round.batches.iter().flatten().contains(tickets[0]);
            let mut round = match self.round.take().filter(sent) {
                Some(round) => round,
                None => self.send(tickets, best)?,
            };
            let (task, item, found) = round.array.wait(self.stop.deadline)?;
            let scale = self.scale_of(&found);
            let outcome = match found.finding {
                Ok(Measurement { timing, agreement, .. }) => Ok(Measurement {
                    timing: scaled(timing, scale),
                    agreement,
                    batch: Some(found.batch),
                }),
                Err(Failure::Slow(limit)) => Err(Failure::Slow(limit * scale)),
                Err(failure) => Err(failure),
            };
            self.answered.push((round.batches[task][item].clone(), outcome));
            round.awaited -= 1;
            self.round = (round.awaited > 0).then_some(round);
        }
    }

    fn queued(&self) -> Duration {
        self.cluster.queue.queued() - self.queued_before
    }

    fn trial(&mut self, ticket: &Ticket, best: f64) -> Result<Outcome<Measurement>, Error> {
        self.ready(&[ticket], best)?;
        Ok(self.answered.remove(self.answer_to(ticket).expect("it is ready")).1)
    }

    fn race(
        &mut self,
        field: &[Option<&Ticket>],
        rounds: usize,
        seconds: f64,
    ) -> Result<Vec<Outcome<Timing>>, Error> {
        let tickets = field.iter().map(|it| it.cloned()).collect();
        let (timings, scale): (Vec<Outcome<_>>, _) =
            self.ask(Work::Race(tickets, rounds, seconds))?;
        // With the original in the field, the times compare as they are.
        let scale = if field.contains(&None) { 1.0 } else { scale };
        Ok(timings.into_iter().map_ok(|timing| scaled(timing, scale)).collect())
    }

    fn certify(&mut self, ticket: &Ticket) -> Result<Outcome<Vec<String>>, Error> {
        Ok(self.ask(Work::Certify(ticket.clone()))?.0)
    }
}
