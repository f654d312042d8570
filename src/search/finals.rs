//! Picks a winner that can be trusted.
//!
//! The least of many noisy times is likely a lucky one. So the leaders and the original are timed
//! again, in turns, and the fastest must then pass the executor's check.

use std::collections::HashMap;

use itertools::Itertools;

use super::recipes::variant_of;
use super::{Ending, Entry, Error, Executor, Search, Space, Verdict};
use crate::measure::{self, Agreement, Failure, Outcome, Timing};

/// The share of the budget that is kept for the finals.
pub(super) const FINALS_SHARE: f64 = 0.08;
const MOST_FINALISTS: usize = 4;
/// Noise may hide the best code this far behind the leader.
pub(super) const WITHIN_REACH: f64 = 1.12;
const MOST_ROUNDS: usize = 9;
/// The seconds of a round that the finals can always afford.
const SHORT_ROUND: f64 = 0.5;
/// With fewer rounds than this, the samples from the search still count.
const SUFFICIENT_ROUNDS: usize = 3;
/// The seconds that one turn's repeats may take.
pub(super) const TURN_SECONDS: f64 = 0.02;
/// After this many of its trials fail the check, a variant is given up.
const STRIKES: usize = 2;

/// A trial's number, or `None` for the original, and its timing.
type Runner = (Option<usize>, Timing);

impl<S: Space + ?Sized, E: Executor> Search<'_, S, E> {
    pub(super) fn hold_finals(&mut self, ending: Ending) -> Result<Verdict, Error> {
        self.confirm_leaders()?;
        let history = self.journal.history();
        let mut verdict = Verdict::undecided(ending, history.baseline.clone());
        let mut reserves =
            history.confirmed().map(|(trial, it)| (trial.number, it.timing.clone())).collect_vec();
        let (field, rounds) = self.field(&reserves);
        reserves.retain(|(number, _)| !field.iter().any(|runner| runner.0 == Some(*number)));
        for (number, timing) in self.race(field, rounds)? {
            match number {
                Some(number) => verdict.finalists.push((number, timing)),
                None => verdict.original = timing,
            }
        }

        verdict.elapsed = self.spent();

        let mut strikes = HashMap::new();
        for (number, timing) in verdict.finalists.clone().into_iter().chain(reserves) {
            let variant = variant_of(&self.journal.history().trial(number).answers);
            if !timing.beats(&verdict.original) || strikes.get(&variant) == Some(&STRIKES) {
                continue;
            }
            verdict.finalists.retain(|finalist| finalist.0 != number);
            let Some(checked_at) = self.with_build(number, E::certify)? else {
                *strikes.entry(variant).or_default() += 1;
                continue;
            };
            let level = verdict.finalists.iter().filter(|(_, other)| !timing.beats(other));
            verdict.ties = level.map(|(number, _)| *number).collect();
            verdict.finalists.insert(0, (number, timing));
            return Ok(Verdict { winner: Some(number), checked_at, ..verdict });
        }
        Ok(verdict)
    }

    /// The verdict when there is no time for finals: the fastest trial that was checked in full.
    pub(super) fn best_so_far(&self) -> Verdict {
        let history = self.journal.history();
        let mut verdict = Verdict::undecided(Ending::Interrupted, history.baseline.clone());
        let best = history.confirmed().find_map(|(trial, measurement)| {
            (measurement.agreement != Agreement::Close
                && measurement.timing.beats(&history.baseline))
            .then(|| (trial.number, measurement.timing.clone()))
        });
        verdict.elapsed = self.spent();
        verdict.winner = best.as_ref().map(|(number, _)| *number);
        verdict.finalists.extend(best);
        verdict
    }

    /// Who runs again, and how often, within the finals' share of the budget.
    fn field(&self, ranking: &[(usize, Timing)]) -> (Vec<Runner>, usize) {
        let history = self.journal.history();
        let budget = self.limits.budget.as_secs_f64();
        let allowance = (budget * FINALS_SHARE).min(budget - self.spent());
        let overhead = self.overhead.unwrap_or_default().max(0.05);
        // A short run is repeated after a warm-up, and every turn starts a process.
        let cost = |timing: &Timing| timing.seconds() + timing.seconds().min(0.15) + overhead;
        let round = |field: &[Runner]| field.iter().map(|(_, timing)| cost(timing)).sum::<f64>();
        let lead =
            ranking.iter().map(|(_, timing)| timing.cost()).fold(history.baseline.cost(), f64::min);
        let close = |timing: &Timing| timing.cost() <= WITHIN_REACH * lead;
        let leaders = ranking.iter().take(MOST_FINALISTS).filter(|(_, timing)| close(timing));
        let mut leaders = leaders.map(|(number, timing)| (Some(*number), timing.clone()));
        let Some(first) = leaders.next() else { return (Vec::new(), 0) };

        let original = (None, history.baseline.clone());
        let mut field = vec![first];
        field.extend(close(&original.1).then(|| original.clone()));
        let others = leaders.chain((field.len() == 1).then_some(original)).collect_vec();
        for runner in others {
            if (round(&field) + cost(&runner.1)) * SUFFICIENT_ROUNDS as f64 <= allowance {
                field.push(runner);
            }
        }
        // Short runs are the noisy ones, and get a round however small the budget.
        let rounds = (allowance.max(SHORT_ROUND) / round(&field)) as usize;
        let rounds = if field.len() > 1 { rounds.min(MOST_ROUNDS) } else { 0 };
        (field, rounds)
    }

    /// The runners that last, fastest first.
    fn race(&mut self, field: Vec<Runner>, rounds: usize) -> Result<Vec<Runner>, Error> {
        if rounds == 0 {
            return Ok(field);
        }
        let mut starters = Vec::new();
        for runner in field {
            let Some(number) = runner.0 else {
                starters.push(runner);
                continue;
            };
            starters.extend(self.with_build(number, |_, _| Ok(Ok(runner)))?);
        }
        let builds = starters.iter().map(|(number, _)| number.map(|it| &self.builds[&it].1));
        let outcomes = self.executor.race(&builds.collect_vec(), rounds, TURN_SECONDS)?;
        let mut lasting = Vec::new();
        for ((number, mut timing), outcome) in starters.into_iter().zip(outcomes) {
            match (outcome, number) {
                (Ok(turns), _) if rounds >= SUFFICIENT_ROUNDS => lasting.push((number, turns)),
                (Ok(turns), _) => {
                    timing.extend(turns);
                    lasting.push((number, timing));
                }
                (Err(failure), Some(number)) => {
                    self.journal.record(Entry::Disqualified(number, failure))?;
                }
                (Err(failure), None) => return Err(measure::Error::Original(failure).into()),
            }
        }
        lasting.sort_by(|a, b| a.1.cost().total_cmp(&b.1.cost()));
        Ok(lasting)
    }

    /// Does something with a trial's build, which is made again if need be. Any failure
    /// disqualifies the trial.
    pub(super) fn with_build<T>(
        &mut self,
        number: usize,
        action: impl FnOnce(&mut E, &E::Built) -> Result<Outcome<T>, measure::Error>,
    ) -> Result<Option<T>, Error> {
        let outcome = match self.restore_build(number)? {
            Ok(()) => action(self.executor, &self.builds[&number].1)?,
            Err(failure) => Err(failure),
        };
        if let Err(failure) = &outcome {
            self.journal.record(Entry::Disqualified(number, failure.clone()))?;
        }
        Ok(outcome.ok())
    }

    fn restore_build(&mut self, number: usize) -> Result<Outcome<()>, Error> {
        if self.builds.contains_key(&number) {
            return Ok(Ok(()));
        }
        let Some(candidate) = self.candidate(number) else {
            return Ok(Err(Failure::Build("its choices now give other code".to_owned())));
        };
        let building = self.executor.start(&candidate.code, candidate.toolchain.as_ref())?;
        let built = self.executor.finish(building)?;
        Ok(built.map(|built| drop(self.builds.insert(number, (candidate, built)))))
    }
}

impl Verdict {
    fn undecided(ending: Ending, original: Timing) -> Self {
        let (ties, finalists, checked_at) = Default::default();
        Self { ending, elapsed: 0.0, winner: None, ties, original, finalists, checked_at }
    }
}
