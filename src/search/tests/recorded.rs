//! Strategies on spaces whose every point has been timed. `tests/recordings` has the recipes, and
//! each point's parameters and seconds.

use std::collections::HashMap;
use std::path::Path;
use std::sync::atomic::Ordering;
use std::time::Duration;
use std::{fs, iter};

use itertools::Itertools;

use super::fake::{Fake, setting};
use super::real::{generated, setup};
use crate::ir::Routine;
use crate::recipe::{Answer, Chooser, Question, Recipe, Value};
use crate::search::strategy::replaying;
use crate::search::{Candidate, Guess, Journal, Kind, Limits, Recipes, Search, Space, Visit};

const SEEDS: u64 = 20;
/// A search that needs more cannot move the median.
const MOST_TRIALS: usize = 100;
const GOOD_ENOUGH: f64 = 1.05;

struct Recording {
    questions: Vec<Question>,
    /// The seconds of each point, and what today's cost model makes of it.
    points: HashMap<Vec<Value>, (f64, Guess)>,
}

impl Recording {
    fn read(name: &str, sizes: &[(&str, i64)]) -> Self {
        let path = format!("{}/tests/recordings/{name}", env!("CARGO_MANIFEST_DIR"));
        let (setup, goal) = setup(Path::new(&format!("recipes/{name}/{name}.c")), sizes);
        let recipe = Recipe::parse(name, &fs::read_to_string(format!("{path}.rhai")).unwrap());
        let recipes = Recipes { recipes: vec![recipe.unwrap()], setup: setup.clone(), region: 0 };
        let space = generated(Box::new(recipes), &setup, goal);
        let defaults = space.guess(Box::new(|question: &Question| question.default)).answers;
        let questions = defaults.into_iter().map(|answer| answer.question).collect_vec();
        let mut table = csv::Reader::from_path(format!("{path}.csv")).unwrap();
        let points = table.records().map(|row| {
            let row = row.unwrap();
            let values = row.iter().dropping_back(1).map(|it| serde_json::from_str(it).unwrap());
            let values: Vec<Value> = values.collect();
            let answers = iter::zip(&questions, &values).map(|(question, value)| {
                let choice = question.options.iter().position(|it| it == value).unwrap();
                Answer { question: question.clone(), choice }
            });
            let guess = space.guess(replaying(&answers.collect_vec())).found.unwrap();
            (values, (row[row.len() - 1].parse().unwrap(), guess))
        });
        Self { points: points.collect(), questions }
    }

    /// How many trials a strategy takes, at the median, to come near the best.
    fn trials_needed(&self, kind: Kind) -> usize {
        let best = self.points.values().map(|point| point.0).fold(f64::INFINITY, f64::min);
        let needed = (1..=SEEDS).map(|seed| {
            let folder = tempfile::tempdir().unwrap();
            let mut journal = Journal::open(&folder.path().join("journal"), setting("cc")).unwrap();
            let mut fake = Fake::new();
            let enough = fake.stop.interrupted.clone();
            let limits =
                Limits { budget: Duration::from_secs(3600), trials: MOST_TRIALS, compiles: 2 };
            let search =
                Search::new(self, kind.strategy(seed, &[]), &mut fake, &mut journal, limits);
            let near = |seconds| seconds <= GOOD_ENOUGH * best;
            search.run(|it| enough.store(near(it.best_seconds()), Ordering::Relaxed)).unwrap();
            journal.history().trials.len()
        });
        needed.sorted().nth(SEEDS as usize / 2).unwrap()
    }

    fn point<T>(
        &self,
        mut chooser: Box<dyn Chooser>,
        found: impl Fn(String, (f64, Guess)) -> T,
    ) -> Visit<T> {
        let ask = |it: &Question| Answer { choice: chooser.choose(it), question: it.clone() };
        let answers = self.questions.iter().map(ask).collect_vec();
        let point = answers.iter().map(|answer| answer.value().clone()).collect_vec();
        Visit { answers, found: Ok(found(point.iter().join(","), self.points[&point])) }
    }
}

impl Space for Recording {
    fn visit(&self, chooser: Box<dyn Chooser>) -> Visit<Candidate> {
        self.point(chooser, |entry, (seconds, _)| {
            let code = Routine { entry, definitions: (seconds * 1e3).to_string() };
            Candidate { recipe: String::new(), code, toolchain: None }
        })
    }

    fn guess(&self, chooser: Box<dyn Chooser>) -> Visit<Guess> {
        self.point(chooser, |_, (_, guess)| guess)
    }
}

/// The trials that the surrogate and random search need.
fn trials_needed(name: &str, sizes: &[(&str, i64)]) -> [usize; 2] {
    let recording = Recording::read(name, sizes);
    let needed = [Kind::Surrogate, Kind::Random].map(|kind| recording.trials_needed(kind));
    println!("{name}: {needed:?}");
    needed
}

#[test]
fn the_surrogate_needs_at_most_half_the_trials_of_random_search() {
    let spaces: [(_, &[_]); _] = [
        ("gemm", &[("m", 300), ("n", 320), ("p", 400)]),
        ("syr2k", &[("n", 240), ("p", 200)]),
        ("convolution", &[("filters", 32), ("channels", 32), ("h", 48), ("w", 96)]),
        ("diffusion", &[("steps", 32), ("n", 700)]),
        ("nearest_distances", &[("points", 1000), ("centres", 200), ("d", 96)]),
        ("wave", &[("steps", 12), ("n", 128)]),
    ];
    let needed = spaces.map(|(name, sizes)| trials_needed(name, sizes));
    assert!(needed.iter().all(|[ours, random]| 2 * ours <= *random));
}

/// Most interchanged points are the worst of this space, and a few are its best.
#[test]
fn the_surrogate_leaves_a_valley_that_misleads_it() {
    assert!(trials_needed("transpose", &[("n", 1024)])[0] < MOST_TRIALS);
}
