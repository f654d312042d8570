//! Searches of a made-up space, with a fake executor.

mod fake;
mod recorded;

use std::fs;
use std::path::Path;
use std::time::Duration;

use itertools::Itertools;

use super::*;
use crate::measure::{Code, Failure};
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
        let code = Code { entry: name.to_string(), definitions: (50 - name).to_string() };
        let candidate = Candidate { recipe: code.entry.clone(), code };
        Visit { answers, found: if b == 5 { Err(Skip::Constraint) } else { Ok(candidate) } }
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
