//! An executor that needs no compiler and no clock.

use std::sync::atomic::Ordering;

use crate::ir::{Point, Routine};
use crate::machine::Machine;
use crate::measure::{self, Agreement, Failure, Measurement, Outcome, Sizes, Stop, Timing};
use crate::search::{Executor, Setting};
use crate::toolchain::Toolchain;

/// Takes the `entry` of code for its name, and the `definitions` for its time in milliseconds.
#[derive(Default)]
pub struct Fake {
    pub stop: Stop,
    pub baseline: Timing,
    pub trial_failures: Vec<(&'static str, Failure)>,
    pub wrong_at_odd_sizes: Vec<&'static str>,
    /// Code whose first timing flatters it.
    pub lucky: Option<&'static str>,
    pub interrupt_after: Option<usize>,
    pub tried: Vec<String>,
    /// If runs can be shortened, the code that this flatters.
    pub flattered_when_short: Option<&'static str>,
    /// Whether they are, to a tenth.
    pub is_short: bool,
    /// Whether the objective is a count, which the faster code has more of.
    pub counts: bool,
}

pub fn taking(milliseconds: f64) -> Timing {
    Timing { samples: vec![milliseconds / 1000.0; 3], ..Timing::default() }
}

impl Fake {
    fn time_of(&self, code: &Routine) -> Timing {
        let milliseconds: f64 = code.definitions.parse().unwrap();
        let scores = self.counts.then(|| vec![1000.0 - 10.0 * milliseconds]);
        Timing { scores, ..taking(if self.is_short { milliseconds / 10.0 } else { milliseconds }) }
    }

    pub fn new() -> Self {
        Self { baseline: taking(60.0), ..Self::default() }
    }
}

impl Executor for Fake {
    type Building = Routine;
    type Built = Routine;

    fn stop(&mut self) -> &mut Stop {
        &mut self.stop
    }

    fn baseline(&self) -> &Timing {
        &self.baseline
    }

    fn start(&mut self, code: &Routine, _: Option<&Toolchain>) -> Result<Routine, measure::Error> {
        Ok(code.clone())
    }

    fn can_shorten(&self) -> bool {
        self.flattered_when_short.is_some()
    }

    fn shortened(&self, _: &Point) -> Result<Option<(Self, Sizes)>, measure::Error> {
        let (lucky, baseline) = (self.flattered_when_short, self.baseline.clone().scaled(0.1));
        Ok(Some((Self { is_short: true, lucky, baseline, ..Self::default() }, Sizes::new())))
    }

    fn finish(&mut self, code: Routine) -> Result<Outcome<Routine>, measure::Error> {
        Ok(Ok(code))
    }

    fn trial(&mut self, code: &Routine, _: f64) -> Result<Outcome<Measurement>, measure::Error> {
        if self.interrupt_after == Some(self.tried.len()) {
            self.stop.interrupted.store(true, Ordering::Relaxed);
        }
        self.stop.check()?;
        self.tried.push(code.entry.clone());
        if let Some((_, failure)) = self.trial_failures.iter().find(|(it, _)| *it == code.entry) {
            return Ok(Err(failure.clone()));
        }
        let timing =
            if self.lucky == Some(&code.entry) { taking(17.0) } else { self.time_of(code) };
        Ok(Ok(Measurement::new(timing, Agreement::Exact)))
    }

    fn race(
        &mut self,
        field: &[Option<&Routine>],
        _: usize,
        _: f64,
    ) -> Result<Vec<Outcome<Timing>>, measure::Error> {
        Ok(field
            .iter()
            .map(|code| Ok(code.map_or(self.baseline.clone(), |code| self.time_of(code))))
            .collect())
    }

    fn certify(&mut self, code: &Routine) -> Result<Outcome<Vec<String>>, measure::Error> {
        let wrong = self.wrong_at_odd_sizes.contains(&code.entry.as_str());
        Ok(if wrong { Err(Failure::Wrong("at n=1".into())) } else { Ok(vec!["n=1".into()]) })
    }
}

pub fn setting(compiler: &str) -> Setting {
    let machine = Machine::detect();
    Setting {
        source: "grid.c".into(),
        region: "grid".into(),
        original: String::new(),
        digest: 0,
        sizes: Default::default(),
        captured: false,
        compiler: compiler.into(),
        command: Vec::new(),
        host: machine.clone(),
        target: machine,
        conditions: Default::default(),
        recipes: Vec::new(),
        fixed: Default::default(),
    }
}
