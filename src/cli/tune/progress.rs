//! What `tune` says on standard error while it works: a line for each step forward, and on a
//! terminal a bar.

use std::io::{self, Write};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use itertools::Itertools;

use super::summary;
use crate::cli::diagnostic;
use crate::measure::{Timing, format_seconds, format_sizes};
use crate::search::{History, Setting};

/// The progress of one search.
pub struct Progress {
    bar: ProgressBar,
}

impl Progress {
    pub fn new(region: &str, budget: Duration) -> Self {
        let style = ProgressStyle::with_template("{prefix} [{bar:24}] {elapsed:>3} {wide_msg}");
        let bar = diagnostic::bar(budget.as_millis() as u64)
            .with_style(style.expect("the template is valid").progress_chars("=> "))
            .with_prefix(region.to_owned())
            .with_finish(ProgressFinish::AndClear);
        bar.set_message("preparing inputs");
        Self { bar }
    }

    /// The inputs are ready, and the journal has this much in it already.
    pub fn begin(&self, setting: &Setting, history: &History) {
        self.say(&format!("tuning {}, {}", self.bar.prefix(), summary::inputs(setting)));
        if !history.trials.is_empty() {
            let (count, spent) = (history.trials.len(), history.elapsed());
            self.say(&format!(
                "  resuming after trial {count}, with {spent:.0} s of the budget spent"
            ));
        }
        self.bar.set_message("timing the original");
    }

    pub fn baseline(&self, timing: &Timing) {
        self.say(&format!("  original  {:>8}", format_seconds(timing.seconds())));
        self.bar.set_message("building the first variants");
    }

    pub fn trial(&self, setting: &Setting, history: &History) {
        let Some(trial) = history.trials.last() else { return };
        let (number, best) = (trial.number, history.best_seconds());
        let (time, gain) = (format_seconds(best), history.baseline.seconds() / best);
        if trial.shortened && history.trials.iter().filter(|it| it.shortened).count() == 1 {
            let sizes = history.shortening.iter().map(|it| format_sizes(&it.sizes)).join("");
            self.say(&format!("  runs are long, so from here times are estimated at {sizes}"));
        }
        if let Some(timing) = trial.timing().filter(|it| it.cost() == history.best_cost()) {
            let figure = match timing.score() {
                Some(_) => summary::figures(setting, timing),
                None => format!("{time:>8} {gain:5.2}×"),
            };
            self.say(&format!("  trial {number:<4}{figure}  {}", summary::point(setting, trial)));
        }
        self.bar.set_position((trial.elapsed * 1000.0) as u64);
        self.bar.set_message(format!("trial {number}, best {time} ({gain:.2}×)"));
    }

    fn say(&self, line: &str) {
        if diagnostic::is_quiet() {
            return;
        }
        // A search is worth finishing even if nobody listens.
        let _ = self.bar.suspend(|| writeln!(io::stderr(), "{line}"));
    }
}
