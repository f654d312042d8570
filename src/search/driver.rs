//! The loop of a search: pick points, compile them side by side, then time them one at a time.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use itertools::Itertools;

use super::screening::Screen;
use super::strategy::{Lesson, replaying};
use super::visited::Visited;
use super::{
    Candidate, Ending, Entry, Error, Executor, History, Journal, Skip, Space, Strategy, Trial,
    Verdict,
};
use crate::measure::{self, Failure, Measurement};
use crate::recipe::Answer;
use crate::toolchain::Toolchain;

/// How many of the fastest trials keep their builds for the finals.
const KEPT_BUILDS: usize = 6;

/// What a search may spend. Trials in a resumed journal count.
#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// Time, apart from the original's runs at full size and the winner's check.
    pub budget: Duration,
    /// Points that are built.
    pub trials: usize,
    /// Compiles at a time.
    pub compiles: usize,
}

/// The search of one space.
pub struct Search<'a, S: ?Sized, E: Executor> {
    pub(super) space: &'a S,
    strategy: Box<dyn Strategy>,
    pub(super) executor: &'a mut E,
    pub(super) screen: Screen<E>,
    pub(super) journal: &'a mut Journal,
    pub(super) limits: Limits,
    started: Instant,
    /// The seconds that earlier runs spent.
    earlier: f64,
    /// The least that a trial at full size has taken beyond its samples: to start, load and compare.
    pub(super) overhead: Option<f64>,
    visited: Visited,
    /// The hash of all code that has gone to the compiler.
    submitted: HashSet<u64>,
    /// Builds for the full size, by trial number.
    pub(super) builds: HashMap<usize, (Candidate, E::Built)>,
}

impl<'a, S: Space + ?Sized, E: Executor> Search<'a, S, E> {
    /// A search that goes on from wherever the journal ends.
    pub fn new(
        space: &'a S,
        strategy: Box<dyn Strategy>,
        executor: &'a mut E,
        journal: &'a mut Journal,
        limits: Limits,
    ) -> Self {
        let history = journal.history();
        let submitted = history.trials.iter().map(|trial| trial.digest).collect();
        let (started, earlier, screen) = (Instant::now(), history.elapsed(), Screen::Undecided);
        let (overhead, visited, builds) = Default::default();
        Self {
            space,
            strategy,
            executor,
            screen,
            journal,
            limits,
            started,
            earlier,
            overhead,
            visited,
            submitted,
            builds,
        }
    }

    /// Searches, holds the finals, and returns the verdict with the winner. `progress` sees the
    /// history after each trial.
    pub fn run(
        mut self,
        progress: impl FnMut(&History),
    ) -> Result<(Verdict, Option<Candidate>), Error> {
        self.journal.record(Entry::Baseline(self.executor.baseline().clone()))?;
        self.recall();
        let ending = match self.explore(progress) {
            Err(Error::Measure(measure::Error::OutOfTime)) => Ok(Ending::Budget),
            ending => ending,
        };
        self.executor.stop().deadline = None;
        let verdict = match ending.and_then(|ending| self.hold_finals(ending)) {
            Err(Error::Measure(measure::Error::Interrupted)) => self.best_so_far(),
            verdict => verdict?,
        };
        self.journal.record(Entry::Verdict(verdict.clone()))?;
        let winner = verdict.winner.and_then(|number| self.candidate(number));
        Ok((verdict, winner))
    }

    /// The seconds of the budget that are gone.
    pub(super) fn spent(&self) -> f64 {
        let free = self.executor.queued() + self.executor.oracle_time();
        self.earlier + self.started.elapsed().saturating_sub(free).as_secs_f64()
    }

    /// Tells the strategy what the journal holds.
    fn recall(&mut self) {
        let history = self.journal.history();
        let tried = history.trials.iter().map(|trial| (&trial.answers, lesson_of(trial, history)));
        let skipped =
            history.skipped.iter().map(|(answers, skip)| (answers, lesson_of_skip(skip, history)));
        for (answers, lesson) in tried.chain(skipped) {
            self.visited.insert(answers);
            self.strategy.learn(answers, lesson);
        }
    }

    fn explore(&mut self, mut progress: impl FnMut(&History)) -> Result<Ending, Error> {
        loop {
            let done = self.journal.history().trials.len();
            if self.visited.is_exhausted() {
                return Ok(Ending::Exhausted);
            } else if done >= self.limits.trials {
                return Ok(Ending::Budget);
            }
            self.set_deadline(true);
            if done > 0 {
                self.runner().stop().check()?;
                self.consider_shortening()?;
            }
            let count = if self.is_probing() { 1 } else { self.limits.compiles };
            let mut round = self.compile(count.min(self.limits.trials - done))?;
            while !round.is_empty() {
                self.try_one(&mut round)?;
                progress(self.journal.history());
            }
            let fastest = self
                .journal
                .history()
                .confirmed()
                .take(KEPT_BUILDS)
                .map(|(it, _)| it.number)
                .collect_vec();
            self.builds.retain(|number, _| fastest.contains(number));
        }
    }

    /// Has work end when the trials' part of the budget does, or else never.
    fn set_deadline(&mut self, binding: bool) {
        let left = self.limits.budget.as_secs_f64() - self.reserve() - self.spent();
        let deadline = Instant::now() + Duration::from_secs_f64(left.max(0.0));
        self.runner().stop().deadline = binding.then_some(deadline);
    }

    /// Takes one build out of the round, and makes a trial of it.
    fn try_one(&mut self, round: &mut Vec<Compiled<E::Built>>) -> Result<(), Error> {
        let history = self.journal.history();
        let (number, rival) = (history.trials.len() + 1, history.rival_of(history.best_seconds()));
        // However small the budget, one trial is seen through.
        self.set_deadline(number > 1);
        let builds = round.iter().map_while(|(.., built)| built.as_ref().ok()).collect_vec();
        let next = if builds.is_empty() { 0 } else { self.runner().ready(&builds, rival)? };
        let (answers, candidate, built) = round.remove(next);
        let (recipe, digest) = (candidate.recipe.clone(), candidate.digest());
        let command = candidate.toolchain.as_ref().map(Toolchain::words);
        let shortened = matches!(self.screen, Screen::On(..));
        let outcome = match built {
            Ok(built) => {
                let (before, outcome) = (self.spent(), self.try_build(&built)?);
                if let (Ok(Measurement { timing, .. }), false) = (&outcome, shortened) {
                    let overhead = self.spent() - before - timing.samples.iter().sum::<f64>();
                    self.overhead =
                        Some(self.overhead.map_or(overhead, |least| least.min(overhead)));
                    self.builds.insert(number, (candidate, built));
                }
                outcome
            }
            Err(failure) => Err(failure),
        };
        let elapsed = self.spent();
        let trial = Trial { number, elapsed, answers, recipe, command, digest, shortened, outcome };
        self.strategy.learn(&trial.answers, lesson_of(&trial, self.journal.history()));
        self.journal.record(Entry::Trial(trial))
    }

    /// Visits points until `count` of them give new code, and compiles those.
    fn compile(&mut self, count: usize) -> Result<Vec<Compiled<E::Built>>, Error> {
        let mut running = Vec::new();
        while running.len() < count && !self.visited.is_exhausted() {
            if let Some((answers, candidate)) = self.visit()? {
                let building =
                    self.runner().start(&candidate.code, candidate.toolchain.as_ref())?;
                running.push((building, answers, candidate));
            }
            match self.runner().stop().check() {
                Err(measure::Error::OutOfTime) if !running.is_empty() => break,
                checked => checked?,
            }
        }
        self.set_deadline(!self.journal.history().trials.is_empty());
        let finished = running.into_iter().map(|(building, answers, candidate)| {
            Ok((answers, candidate, self.runner().finish(building)?))
        });
        finished.collect()
    }

    /// The next point, if it gives new code.
    fn visit(&mut self) -> Result<Option<(Vec<Answer>, Candidate)>, Error> {
        let (space, stop) = (self.space, self.executor.stop().clone());
        let guide = |chooser| {
            let visit = (!stop.is_interrupted()).then(|| space.guess(chooser))?;
            Some((visit.answers, visit.found.ok()?))
        };
        let visit = space.visit(self.visited.steer(self.strategy.next(&guide)));
        self.visited.insert(&visit.answers);
        let skip = match visit.found {
            Ok(candidate) if self.submitted.insert(candidate.digest()) => {
                self.strategy.learn(&visit.answers, Lesson::Pending);
                return Ok(Some((visit.answers, candidate)));
            }
            Ok(candidate) => Skip::Repeat(candidate.digest()),
            Err(skip) => skip,
        };
        self.strategy.learn(&visit.answers, lesson_of_skip(&skip, self.journal.history()));
        self.journal.record(Entry::Skipped(visit.answers, skip))?;
        Ok(None)
    }

    /// What a trial tried: as it was kept, or made again from its answers.
    pub(super) fn candidate(&self, number: usize) -> Option<Candidate> {
        let trial = self.journal.history().trial(number);
        self.builds.get(&number).map(|(candidate, _)| candidate.clone()).or_else(|| {
            let again = self.space.visit(replaying(&trial.answers)).found.ok();
            again.filter(|candidate| candidate.digest() == trial.digest)
        })
    }
}

type Compiled<Built> = (Vec<Answer>, Candidate, measure::Outcome<Built>);

fn lesson_of(trial: &Trial, history: &History) -> Lesson {
    match &trial.outcome {
        Ok(measurement) => Lesson::Took(measurement.timing.cost()),
        Err(Failure::Slow(limit)) if history.baseline.scores.is_none() => Lesson::Took(*limit),
        Err(_) => Lesson::Took(f64::INFINITY),
    }
}

fn lesson_of_skip(skip: &Skip, history: &History) -> Lesson {
    match skip {
        Skip::Unchanged => Lesson::Took(history.baseline.cost()),
        Skip::Repeat(digest) => {
            let twin = history.trials.iter().find(|trial| trial.digest == *digest);
            twin.map_or(Lesson::Pending, |twin| lesson_of(twin, history))
        }
        _ => Lesson::Invalid,
    }
}
