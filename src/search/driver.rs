//! The loop of a search: pick points, compile them side by side, then time them one at a time.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use itertools::Itertools;

use super::strategy::{Lesson, replaying};
use super::visited::Visited;
use super::{
    Candidate, Ending, Entry, Error, Executor, History, Journal, Skip, Space, Strategy, Trial,
    Verdict, digest,
};
use crate::measure::{self, Code, Failure};
use crate::recipe::Answer;

/// The share of the budget that is kept for the finals.
pub(super) const FINALS_SHARE: f64 = 0.08;
/// How many of the fastest trials keep their builds for the finals.
const KEPT_BUILDS: usize = 6;

/// What a search may spend. Trials in a resumed journal count.
#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// Time, apart from the original's first timing and the winner's check.
    pub budget: Duration,
    /// Points that are built.
    pub trials: usize,
    /// Compiles at a time.
    pub compiles: usize,
}

/// The search of one space.
pub struct Search<'a, S: ?Sized, E: Executor> {
    space: &'a S,
    strategy: Box<dyn Strategy>,
    pub(super) executor: &'a mut E,
    pub(super) journal: &'a mut Journal,
    pub(super) limits: Limits,
    visited: Visited,
    /// The hash of all code that has gone to the compiler.
    submitted: HashSet<u64>,
    /// By trial number.
    pub(super) builds: HashMap<usize, (Code, E::Built)>,
}

impl<'a, S: Space + ?Sized, E: Executor> Search<'a, S, E> {
    /// A search that goes on from wherever the journal ends.
    pub fn new(
        space: &'a S,
        mut strategy: Box<dyn Strategy>,
        executor: &'a mut E,
        journal: &'a mut Journal,
        limits: Limits,
    ) -> Self {
        let history = journal.history();
        let mut visited = Visited::default();
        let tried = history.trials.iter().map(|trial| (&trial.answers, lesson_of(trial)));
        let skipped =
            history.skipped.iter().map(|(answers, skip)| (answers, lesson_of_skip(skip, history)));
        for (answers, lesson) in tried.chain(skipped) {
            visited.insert(answers);
            strategy.learn(answers, lesson);
        }
        let submitted = history.trials.iter().map(|trial| trial.digest).collect();
        let builds = HashMap::new();
        Self { space, strategy, executor, journal, limits, visited, submitted, builds }
    }

    /// Searches, holds the finals, and returns the verdict with the winner's code. `progress` sees
    /// the history after each trial.
    pub fn run(mut self, progress: impl FnMut(&History)) -> Result<(Verdict, Option<Code>), Error> {
        self.journal.record(Entry::Baseline(self.executor.baseline().clone()))?;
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
        let code = verdict.winner.and_then(|number| self.code_of(number));
        Ok((verdict, code))
    }

    fn explore(&mut self, mut progress: impl FnMut(&History)) -> Result<Ending, Error> {
        let (started, earlier) = (Instant::now(), self.journal.history().elapsed());
        let for_trials = self.limits.budget.as_secs_f64() * (1.0 - FINALS_SHARE);
        let end = started + Duration::from_secs_f64((for_trials - earlier).max(0.0));
        let deadline = |executor: &E| end + executor.queued();
        loop {
            let done = self.journal.history().trials.len();
            if self.visited.is_exhausted() {
                return Ok(Ending::Exhausted);
            } else if done >= self.limits.trials {
                return Ok(Ending::Budget);
            }
            self.executor.stop().deadline = Some(deadline(self.executor));
            if done > 0 {
                self.executor.stop().check()?;
            }
            let mut round = self.compile(self.limits.compiles.min(self.limits.trials - done))?;
            while !round.is_empty() {
                let history = self.journal.history();
                let (number, best) = (history.trials.len() + 1, history.best_seconds());
                // However small the budget, one trial is seen through.
                self.executor.stop().deadline = (number > 1).then_some(deadline(self.executor));
                let builds =
                    round.iter().map_while(|(.., built)| built.as_ref().ok()).collect_vec();
                let next =
                    if builds.is_empty() { 0 } else { self.executor.ready(&builds, best)? };
                let (answers, Candidate { recipe, code }, built) = round.remove(next);
                let digest = digest(&code);
                let outcome = match built {
                    Ok(built) => {
                        let outcome = self.executor.trial(&built, best)?;
                        self.builds.insert(number, (code, built));
                        outcome
                    }
                    Err(failure) => Err(failure),
                };
                let spent = started.elapsed().saturating_sub(self.executor.queued());
                let elapsed = earlier + spent.as_secs_f64();
                let trial = Trial { number, elapsed, answers, recipe, digest, outcome };
                self.strategy.learn(&trial.answers, lesson_of(&trial));
                self.journal.record(Entry::Trial(trial))?;
                progress(self.journal.history());
            }
            let ranking = self.journal.history().ranking();
            let fastest = ranking.iter().take(KEPT_BUILDS).map(|(it, _)| it.number).collect_vec();
            self.builds.retain(|number, _| fastest.contains(number));
        }
    }

    /// Visits points until `count` of them give new code, and compiles those.
    fn compile(&mut self, count: usize) -> Result<Vec<Compiled<E::Built>>, Error> {
        let mut running = Vec::new();
        while running.len() < count && !self.visited.is_exhausted() {
            let Some((answers, candidate)) = self.visit()? else {
                // Compiles are not left waiting on a long run of useless points.
                match self.executor.stop().check() {
                    Err(measure::Error::OutOfTime) if !running.is_empty() => break,
                    checked => checked?,
                }
                continue;
            };
            running.push((self.executor.start(&candidate.code)?, answers, candidate));
        }
        if self.journal.history().trials.is_empty() {
            self.executor.stop().deadline = None;
        }
        let finished = running.into_iter().map(|(building, answers, candidate)| {
            Ok((answers, candidate, self.executor.finish(building)?))
        });
        finished.collect()
    }

    /// The next point, if it gives new code.
    fn visit(&mut self) -> Result<Option<(Vec<Answer>, Candidate)>, Error> {
        let visit = self.space.visit(self.visited.steer(self.strategy.next()));
        self.visited.insert(&visit.answers);
        let skip = match visit.found {
            Ok(candidate) if self.submitted.insert(digest(&candidate.code)) => {
                self.strategy.learn(&visit.answers, Lesson::Pending);
                return Ok(Some((visit.answers, candidate)));
            }
            Ok(candidate) => Skip::Repeat(digest(&candidate.code)),
            Err(skip) => skip,
        };
        self.strategy.learn(&visit.answers, lesson_of_skip(&skip, self.journal.history()));
        self.journal.record(Entry::Skipped(visit.answers, skip))?;
        Ok(None)
    }

    /// A trial's code: as it was kept, or made again from its answers.
    pub(super) fn code_of(&self, number: usize) -> Option<Code> {
        let trial = self.journal.history().trial(number);
        self.builds.get(&number).map(|(code, _)| code.clone()).or_else(|| {
            let code = self.space.visit(replaying(&trial.answers)).found.ok()?.code;
            (digest(&code) == trial.digest).then_some(code)
        })
    }
}

type Compiled<Built> = (Vec<Answer>, Candidate, measure::Outcome<Built>);

fn lesson_of(trial: &Trial) -> Lesson {
    match &trial.outcome {
        Ok(measurement) => Lesson::Took(measurement.timing.seconds()),
        Err(Failure::Slow(limit)) => Lesson::Took(*limit),
        Err(_) => Lesson::Took(f64::INFINITY),
    }
}

fn lesson_of_skip(skip: &Skip, history: &History) -> Lesson {
    match skip {
        Skip::Unchanged => Lesson::Took(history.baseline.seconds()),
        Skip::Repeat(digest) => {
            let twin = history.trials.iter().find(|trial| trial.digest == *digest);
            twin.map_or(Lesson::Pending, lesson_of)
        }
        _ => Lesson::Invalid,
    }
}
