//! Strategies on spaces whose every point has been timed. `tests/recordings` has the recipes, and
//! the parameters and seconds from their `trials.csv` under `--strategy exhaustive`.

use std::sync::atomic::Ordering;
use std::time::Duration;

use itertools::Itertools;

use super::fake::{Fake, setting};
use crate::measure::Code;
use crate::recipe::{Answer, Chooser, Question, Value};
use crate::search::{Candidate, Journal, Kind, Limits, Search, Space, Visit};

const SEEDS: u64 = 20;
const GOOD_ENOUGH: f64 = 1.05;

struct Recording {
    questions: Vec<Question>,
    points: Vec<(Vec<Value>, f64)>,
}

impl Recording {
    /// The first point is the one at the defaults.
    fn read(name: &str) -> Self {
        let path = format!("{}/tests/recordings/{name}.csv", env!("CARGO_MANIFEST_DIR"));
        let mut table = csv::Reader::from_path(path).unwrap();
        let names = table.headers().unwrap().clone();
        let rows = table.records().map(|row| {
            let row = row.unwrap();
            let values = row.iter().dropping_back(1).map(|it| serde_json::from_str(it).unwrap());
            (values.collect_vec(), row[row.len() - 1].parse().unwrap())
        });
        let points: Vec<(Vec<Value>, f64)> = rows.collect();
        let questions = points[0].0.iter().enumerate().map(|(column, usual)| {
            let options =
                points.iter().map(|it| it.0[column].clone()).sorted().dedup().collect_vec();
            let default = options.iter().position(|option| option == usual).unwrap();
            Question { name: names[column].to_owned(), options, default }
        });
        Self { questions: questions.collect(), points }
    }

    /// How many trials a strategy takes, at the median, to come near the best.
    fn trials_needed(&self, kind: Kind) -> usize {
        let best = self.points.iter().map(|point| point.1).fold(f64::INFINITY, f64::min);
        let needed = (1..=SEEDS).map(|seed| {
            let folder = tempfile::tempdir().unwrap();
            let mut journal = Journal::open(&folder.path().join("journal"), setting("cc")).unwrap();
            let mut fake = Fake::new();
            let enough = fake.stop.interrupted.clone();
            let limits =
                Limits { budget: Duration::from_secs(3600), trials: usize::MAX, compiles: 2 };
            let search = Search::new(self, kind.strategy(seed), &mut fake, &mut journal, limits);
            let near = |seconds| seconds <= GOOD_ENOUGH * best;
            search.run(|it| enough.store(near(it.best_seconds()), Ordering::Relaxed)).unwrap();
            journal.history().trials.len()
        });
        needed.sorted().nth(SEEDS as usize / 2).unwrap()
    }
}

impl Space for Recording {
    fn visit(&self, mut chooser: Box<dyn Chooser>) -> Visit<Candidate> {
        let ask = |it: &Question| Answer { choice: chooser.choose(it), question: it.clone() };
        let answers = self.questions.iter().map(ask).collect_vec();
        let point = answers.iter().map(|answer| answer.value().clone()).collect_vec();
        let (_, seconds) = self.points.iter().find(|(values, _)| *values == point).unwrap();
        let code = Code { entry: point.iter().join(","), definitions: (seconds * 1e3).to_string() };
        Visit { answers, found: Ok(Candidate { recipe: String::new(), code }) }
    }
}

#[test]
fn the_surrogate_needs_at_most_half_the_trials_of_random_search() {
    for name in ["gemm", "syr2k"] {
        let recording = Recording::read(name);
        let needed = [Kind::Surrogate, Kind::Random].map(|kind| recording.trials_needed(kind));
        println!("{name}: {needed:?}");
        assert!(2 * needed[0] <= needed[1]);
    }
}

/// Most interchanged points are the worst of this space, and a few are its best.
#[test]
fn the_surrogate_leaves_a_valley_that_misleads_it() {
    let recording = Recording::read("transpose");
    let needed = [Kind::Surrogate, Kind::Random].map(|kind| recording.trials_needed(kind));
    println!("transpose: {needed:?}");
    assert!(2 * needed[0] <= recording.points.len());
}
