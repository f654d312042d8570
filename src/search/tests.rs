//! Searches of a made-up space, on an executor that reads times off the code.

use std::fs;
use std::path::Path;
use std::sync::atomic::Ordering;
use std::time::Duration;

use itertools::Itertools;

use super::*;
use crate::machine::Machine;
use crate::measure::{Agreement, Code, Failure, Measurement, Outcome, Stop, Timing};
use crate::recipe::{Answer, Chooser, Question, Value};

/// Asks `a`, then `b` unless `a` is 0. The code is `a` and `b / 2`; `b` may not be 5.
struct Grid;

impl Space for Grid {
    fn visit(&self, mut chooser: Box<dyn Chooser>) -> Visit<Candidate> {
        let mut answers = Vec::new();
        let mut ask = |name: &str, count| {
            let options = (0..count).map(Value::Integer).collect();
            let question = Question { name: name.to_owned(), options, default: 1 };
            let choice = chooser.choose(&question);
            answers.push(Answer { question, choice });
            choice
        };
        let a = ask("a", 4);
        let b = if a == 0 { 0 } else { ask("b", 6) };
        let code = Code { entry: format!("{a}{}", b / 2), definitions: String::new() };
        let candidate = Candidate { recipe: code.entry.clone(), code };
        Visit { answers, found: if b == 5 { Err(Skip::Constraint) } else { Ok(candidate) } }
    }
}

/// Code `ab` takes `50 - ab` milliseconds, where nothing else is said.
#[derive(Default)]
struct Fake {
    stop: Stop,
    baseline: Timing,
    trial_failures: Vec<(&'static str, Failure)>,
    wrong_at_odd_sizes: Vec<&'static str>,
    /// Code whose first timing flatters it.
    lucky: Option<&'static str>,
    interrupt_after: Option<usize>,
    tried: Vec<String>,
}

fn taking(milliseconds: f64) -> Timing {
    Timing { samples: vec![milliseconds / 1000.0; 3], ..Timing::default() }
}

impl Fake {
    fn new() -> Self {
        Self { baseline: taking(60.0), ..Self::default() }
    }
}

impl Executor for Fake {
    type Building = String;
    type Built = String;

    fn stop(&mut self) -> &mut Stop {
        &mut self.stop
    }

    fn baseline(&self) -> &Timing {
        &self.baseline
    }

    fn start(&mut self, code: &Code) -> Result<String, measure::Error> {
        Ok(code.entry.clone())
    }

    fn finish(&mut self, code: String) -> Result<Outcome<String>, measure::Error> {
        Ok(Ok(code))
    }

    fn trial(&mut self, code: &String, _: f64) -> Result<Outcome<Measurement>, measure::Error> {
        if self.interrupt_after == Some(self.tried.len()) {
            self.stop.interrupted.store(true, Ordering::Relaxed);
        }
        self.stop.check()?;
        self.tried.push(code.clone());
        if let Some((_, failure)) = self.trial_failures.iter().find(|(it, _)| it == code) {
            return Ok(Err(failure.clone()));
        }
        let timing =
            if self.lucky == Some(code) { Ok(taking(17.0)) } else { self.time(Some(code), 0.0)? };
        Ok(timing.map(|timing| Measurement { timing, agreement: Agreement::Exact }))
    }

    fn time(&mut self, code: Option<&String>, _: f64) -> Result<Outcome<Timing>, measure::Error> {
        Ok(Ok(code.map_or(self.baseline.clone(), |it| taking(50.0 - it.parse::<f64>().unwrap()))))
    }

    fn certify(&mut self, code: &String) -> Result<Outcome<Vec<String>>, measure::Error> {
        let wrong = self.wrong_at_odd_sizes.contains(&code.as_str());
        Ok(if wrong { Err(Failure::Wrong("at n=1".into())) } else { Ok(vec!["n=1".into()]) })
    }
}

fn setting(compiler: &str) -> Setting {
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

/// The winner's code and the history.
fn search_in(path: &Path, fake: &mut Fake, kind: Kind, seed: u64) -> (Option<String>, History) {
    let mut journal = Journal::open(path, setting("cc")).unwrap();
    let limits = Limits { budget: Duration::from_secs(3600), trials: 100, compiles: 2 };
    let search = Search::new(&Grid, kind.strategy(seed), fake, &mut journal, limits);
    let (_, code) = search.run(|_| ()).unwrap();
    (code.map(|code| code.entry), journal.history().clone())
}

fn search(fake: &mut Fake, kind: Kind, seed: u64) -> (Option<String>, History) {
    search_in(&tempfile::tempdir().unwrap().path().join("journal"), fake, kind, seed)
}

#[test]
fn every_strategy_visits_each_point_once_and_compiles_each_code_once() {
    for kind in [Kind::Surrogate, Kind::Random, Kind::Exhaustive] {
        let (winner, history) = search(&mut Fake::new(), kind, 1);
        assert_eq!(winner.unwrap(), "32");
        let tally = history.tally().into_iter().collect_vec();
        assert_eq!(tally, [("outside the constraints", 3), ("repeated", 6), ("timed", 10)]);
        assert_eq!(history.verdict.unwrap().ending, Ending::Exhausted);
    }
}

#[test]
fn a_seed_repeats_the_choices() {
    for kind in [Kind::Surrogate, Kind::Random] {
        let [first, again, other] = [1, 1, 2].map(|seed| {
            let mut fake = Fake::new();
            search(&mut fake, kind, seed);
            fake.tried
        });
        assert_eq!(first, again);
        assert_ne!(first, other);
    }
}

#[test]
fn failures_are_recorded_and_never_win() {
    let mut fake = Fake::new();
    fake.trial_failures =
        vec![("32", Failure::Crash("signal 11".into())), ("31", Failure::Slow(1.0))];
    fake.wrong_at_odd_sizes = vec!["30"];
    let (winner, history) = search(&mut fake, Kind::Surrogate, 1);
    assert_eq!(winner.unwrap(), "22");
    let tally = history.tally();
    assert_eq!([tally["crashed"], tally["stopped early"], tally["wrong"]], [1, 1, 1]);
}

#[test]
fn a_lucky_timing_does_not_survive_the_finals() {
    let mut fake = Fake { lucky: Some("20"), ..Fake::new() };
    assert_eq!(search(&mut fake, Kind::Exhaustive, 1).0.unwrap(), "32");
}

#[test]
fn the_original_wins_a_tie() {
    let mut fake = Fake { baseline: taking(18.1), ..Fake::new() };
    assert_eq!(search(&mut fake, Kind::Exhaustive, 1).0, None);
}

#[test]
fn an_interrupted_search_leaves_its_best_and_resumes() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("journal");
    let mut first = Fake { interrupt_after: Some(3), ..Fake::new() };
    let (best, history) = search_in(&path, &mut first, Kind::Surrogate, 1);
    assert_eq!(best.as_ref(), first.tried.iter().max());
    assert_eq!(history.verdict.unwrap().ending, Ending::Interrupted);

    let mut second = Fake::new();
    assert_eq!(search_in(&path, &mut second, Kind::Surrogate, 1).0.unwrap(), "32");
    assert_eq!(second.tried.len(), 7);
}

#[test]
fn a_journal_cut_at_any_point_loses_no_finished_trial() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("journal");
    search_in(&path, &mut Fake::new(), Kind::Random, 1);
    let whole = fs::read_to_string(&path).unwrap();
    for length in (0..whole.len()).step_by(whole.len() / 23) {
        fs::write(&path, &whole[..length]).unwrap();
        let lines = whole[..length].split_inclusive('\n').filter(|line| line.ends_with('\n'));
        let finished = lines.filter(|line| line.starts_with(r#"{"trial""#)).count();
        let mut fake = Fake::new();
        let (winner, history) = search_in(&path, &mut fake, Kind::Random, 1);
        assert_eq!((winner.unwrap().as_str(), fake.tried.len()), ("32", 10 - finished));
        assert_eq!(Journal::open(&path, setting("cc")).unwrap().history().tally(), history.tally());
    }
}

#[test]
fn a_journal_from_another_setting_is_set_aside() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("journal");
    search_in(&path, &mut Fake::new(), Kind::Random, 1);
    assert_eq!(Journal::open(&path, setting("clang")).unwrap().history().trials, []);
    assert!(folder.path().join("journal.old").exists());
}

#[test]
fn a_folder_serves_one_run_at_a_time() {
    let place = tempfile::tempdir().unwrap();
    let _held = Folder::lock(place.path()).unwrap();
    assert!(matches!(Folder::lock(place.path()), Err(Error::Busy(_))));
}
