//! Searches of a made-up space, with a fake executor.

mod fake;
mod real;

mod recorded;

use std::fs;
use std::path::Path;
use std::time::Duration;

use itertools::Itertools;

use super::*;
use crate::ir::{Point, Routine};
use crate::measure::{Failure, Timing};
use crate::recipe::{Answer, Chooser, Question, Value};
use fake::{Fake, setting, taking};

/// Asks `a`, then `b` unless `a` is 0. `b` may not be 5. The code is named by the digits `a` and
/// `b / 2`, and the higher that number, the faster it is.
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
        let name = 10 * a + b / 2;
        let code = Routine { entry: name.to_string(), definitions: (50 - name).to_string() };
        let candidate = Candidate { recipe: code.entry.clone(), code, toolchain: None };
        Visit { answers, found: if b == 5 { Err(Skip::Constraint) } else { Ok(candidate) } }
    }

    fn guess(&self, chooser: Box<dyn Chooser>) -> Visit<Guess> {
        let Visit { answers, found } = self.visit(chooser);
        Visit {
            answers,
            found: found.map(|it| Guess { cycles: 1.0, schedule: it.digest(), steps: 1 }),
        }
    }
}

/// The grid with runs of seconds, which can be shortened.
struct LongGrid;

impl Space for LongGrid {
    fn visit(&self, chooser: Box<dyn Chooser>) -> Visit<Candidate> {
        let mut visit = Grid.visit(chooser);
        visit.found.iter_mut().for_each(|it| it.code.definitions += "000");
        visit
    }

    fn guess(&self, chooser: Box<dyn Chooser>) -> Visit<Guess> {
        Grid.guess(chooser)
    }

    fn shorter(&self, _: f64) -> Option<Point> {
        Some(Point::default())
    }
}

/// The winner's code and the history.
fn search_in(path: &Path, fake: &mut Fake, kind: Kind, seed: u64) -> (Option<String>, History) {
    let mut journal = Journal::open(path, setting("cc")).unwrap();
    let limits = Limits { budget: Duration::from_secs(3600), trials: 100, compiles: 2 };
    let search = Search::new(&Grid, kind.strategy(seed, &[]), fake, &mut journal, limits);
    let (_, winner) = search.run(|_| ()).unwrap();
    (winner.map(|winner| winner.code.entry), journal.history().clone())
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
fn a_count_can_be_the_objective() {
    let baseline = Timing { scores: Some(vec![900.0]), ..taking(60.0) };
    let mut fake = Fake { baseline, counts: true, ..Fake::new() };
    assert_eq!(search(&mut fake, Kind::Surrogate, 1).0.unwrap(), "0");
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
fn long_kernels_are_screened_and_only_a_full_run_can_win() {
    let folder = tempfile::tempdir().unwrap();
    let search = |trials| {
        let mut journal = Journal::open(&folder.path().join("journal"), setting("cc")).unwrap();
        let mut fake =
            Fake { baseline: taking(60e3), flattered_when_short: Some("20"), ..Fake::new() };
        let limits = Limits { budget: Duration::from_secs(300), trials, compiles: 2 };
        let strategy = Kind::Exhaustive.strategy(1, &[]);
        let (verdict, _) =
            Search::new(&LongGrid, strategy, &mut fake, &mut journal, limits).run(|_| ()).unwrap();
        (verdict, journal.history().clone(), fake.tried)
    };
    let (verdict, history, at_full_size) = search(9);
    assert_eq!(history.shortening.as_ref().unwrap().scale.round(), 10.0);
    assert_eq!(at_full_size[..2], ["10", "20"]);
    assert_eq!(history.trial(verdict.winner.unwrap()).recipe, "31");
    assert_eq!(verdict.winning().unwrap().seconds(), 19.0);
    assert_eq!(search(10).0.winner, Some(10));
    let resumed = fs::read_to_string(folder.path().join("journal")).unwrap();
    assert!(
        resumed.contains(r#"{"confirmed":[10,"#)
            && resumed.matches(r#"{"shortened":"#).count() == 1
    );
}

#[test]
fn a_folder_serves_one_run_at_a_time() {
    let place = tempfile::tempdir().unwrap();
    let _held = Folder::lock(place.path()).unwrap();
    assert!(matches!(Folder::lock(place.path()), Err(Error::Busy(_))));
}
