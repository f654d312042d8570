//! Shortened runs, for kernels so long that few trials would fit in the budget.
//!
//! A shortened trial's time is an estimate: it is scaled by what shortening did to the best code
//! so far. The leaders are then tried at full size, and only such trials reach the finals.

use itertools::Itertools;

use super::finals::{FINALS_SHARE, TURN_SECONDS, WITHIN_REACH};
use super::{Entry, Error, Executor, Search, Shortening, Space};
use crate::measure::{self, Failure, Measurement, Outcome};

/// A run is long if it takes this share of the budget, and these seconds.
const LONG_SHARE: f64 = 1.0 / 120.0;
const LONG_SECONDS: f64 = 0.25;
/// A shortened run aims at this share of the least long one.
const SHORT_SHARE: f64 = 0.25;
/// Until this share of the budget is spent, there is hope of code that is not long.
const PATIENCE: f64 = 0.05;
/// How many leaders the budget leaves time to confirm, and its largest share for that.
const CONFIRMATIONS: f64 = 3.0;
const CONFIRMING_SHARE: f64 = 0.25;
/// The seconds that a confirmation is taken to need beside its run.
const BUILD_SECONDS: f64 = 1.5;

/// What runs the shortened trials.
pub(super) enum Screen<E> {
    /// They may yet be needed.
    Undecided,
    /// The kernel cannot be shortened.
    Impossible,
    /// This does, and full runs take this many times as long.
    On(E, f64),
}

impl<S: Space + ?Sized, E: Executor> Search<'_, S, E> {
    fn long(&self) -> f64 {
        LONG_SECONDS.max(self.limits.budget.as_secs_f64() * LONG_SHARE)
    }

    /// Whether the next trial may be the last at full size, so that no other should be built with it.
    pub(super) fn is_probing(&self) -> bool {
        let budget = self.limits.budget.as_secs_f64();
        self.executor.can_shorten()
            && matches!(self.screen, Screen::Undecided)
            && self.journal.history().best_seconds() > LONG_SECONDS.max(PATIENCE * budget)
    }

    /// Turns to shortened runs if they have become necessary, or if the journal already had.
    pub(super) fn consider_shortening(&mut self) -> Result<(), Error> {
        let history = self.journal.history();
        if !self.executor.can_shorten() || !matches!(self.screen, Screen::Undecided) {
            return Ok(());
        }
        if let Some(Shortening { share, scale, .. }) = history.shortening {
            let short = self.shortened(share)?;
            self.screen = short.map_or(Screen::Impossible, |(it, _)| Screen::On(it, scale));
            return Ok(());
        }
        let best = history.best_seconds();
        if best <= self.long()
            || history.elapsed() + best < PATIENCE * self.limits.budget.as_secs_f64()
        {
            return Ok(());
        }
        let anchor = history.trials.iter().find(|trial| trial.seconds() == Some(best));
        let anchor = anchor.and_then(|trial| self.candidate(trial.number));
        let share = SHORT_SHARE * self.long() / best;
        self.screen = Screen::Impossible;
        let Some((mut short, sizes)) = self.shortened(share)? else { return Ok(()) };
        let timing = match anchor {
            None => Ok(short.baseline().clone()),
            Some(anchor) => {
                let building = short.start(&anchor.code, anchor.toolchain.as_ref())?;
                let Ok(built) = short.finish(building)? else { return Ok(()) };
                short.race(&[Some(&built)], 2, TURN_SECONDS)?.remove(0)
            }
        };
        if let Ok(timing) = timing {
            let scale = best / timing.seconds();
            self.journal.record(Entry::Shortened(Shortening { share, sizes, scale }))?;
            self.screen = Screen::On(short, scale);
        }
        Ok(())
    }

    fn shortened(&self, share: f64) -> Result<Option<(E, measure::Sizes)>, Error> {
        let Some(sizes) = self.space.shorter(share) else { return Ok(None) };
        Ok(self.executor.shortened(&sizes)?)
    }

    /// What builds and runs the next trials.
    pub(super) fn runner(&mut self) -> &mut E {
        match &mut self.screen {
            Screen::On(short, _) => short,
            _ => self.executor,
        }
    }

    /// Tries a build of the [runner](Self::runner). All times are those of full runs.
    pub(super) fn try_build(&mut self, built: &E::Built) -> Result<Outcome<Measurement>, Error> {
        let history = self.journal.history();
        let rival = history.rival_of(history.best_seconds());
        let Screen::On(short, scale) = &mut self.screen else {
            return Ok(self.executor.trial(built, rival)?);
        };
        Ok(match short.trial(built, rival / *scale)? {
            Ok(it) => Ok(Measurement { timing: it.timing.scaled(*scale), ..it }),
            Err(Failure::Slow(limit)) => Err(Failure::Slow(limit * *scale)),
            failed => failed,
        })
    }

    /// The seconds of the budget that are kept for after the trials.
    pub(super) fn reserve(&self) -> f64 {
        let (history, budget) = (self.journal.history(), self.limits.budget.as_secs_f64());
        let confirming = CONFIRMATIONS * (history.best_seconds() + BUILD_SECONDS);
        let confirming =
            history.shortening.as_ref().map(|_| confirming.min(CONFIRMING_SHARE * budget));
        confirming.unwrap_or_default().max(FINALS_SHARE * budget)
    }

    /// Tries the leaders of the shortened trials at full size: one, and more while the budget lasts.
    pub(super) fn confirm_leaders(&mut self) -> Result<(), Error> {
        let history = self.journal.history();
        let ranking = history.ranking().into_iter().filter(|(trial, _)| trial.shortened);
        let leaders =
            ranking.map(|(trial, cost)| (trial.number, cost)).take(2 * CONFIRMATIONS as usize);
        for (place, (number, cost)) in leaders.collect_vec().into_iter().enumerate() {
            let history = self.journal.history();
            let end = self.spent() + history.best_seconds() + BUILD_SECONDS;
            if cost > WITHIN_REACH * history.best_cost()
                || place > 0 && end > self.limits.budget.as_secs_f64()
            {
                break;
            }
            let best = history.confirmed().next().map_or(&history.baseline, |(_, it)| &it.timing);
            let rival = history.rival_of(best.seconds().min(history.baseline.seconds()));
            if let Some(found) = self.with_build(number, |it, built| it.trial(built, rival))? {
                self.journal.record(Entry::Confirmed(number, found))?;
            }
        }
        Ok(())
    }
}
