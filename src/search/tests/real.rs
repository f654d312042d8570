//! Spaces of real regions, with no compile and no clock.

use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use itertools::Itertools;

use super::fake::{Fake, setting, taking};
use crate::frontend;
use crate::ir::{Point, Routine};
use crate::machine::Machine;
use crate::model::{self, Goal};
use crate::recipe::{Chooser, Fixed, Question, Recipe, Setup};
use crate::search::{
    Candidate, Compilers, Drafts, Generated, Guess, History, Journal, Kind, Limits, Moves, Nests,
    Part, Recipes, Search, Space, Visit,
};
use crate::toolchain::Toolchain;
use crate::transform::{Draft, Settings};

/// The first region of a file, on the machine of the recordings and at these sizes.
pub fn setup(source: &Path, sizes: &[(&str, i64)]) -> (Setup, Goal) {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let machine = Machine::read(&root.join("models/amd-epyc-zen5.toml")).unwrap();
    let source = frontend::read(&root.join(source), &Toolchain::default(), None).unwrap();
    let region = source.regions.into_iter().flatten().next().unwrap();
    let number = |name| region.parameters.iter().position(|it| it.name == name).unwrap();
    let parameters = sizes.iter().map(|&(name, size)| (number(name), size)).collect();
    let goal = Goal { sizes: Point { parameters, levels: Vec::new() }, threads: 1 };
    let settings = Settings { vector_bytes: machine.vector_bytes, reassociate: false };
    let drafts = vec![Draft::new(Rc::new(region), settings)];
    (Setup { drafts, machine, fixed: Fixed::new(), refused: Vec::new() }, goal)
}

pub fn generated(drafts: Box<dyn Drafts>, setup: &Setup, goal: Goal) -> Generated {
    let compilers = Compilers { toolchains: vec![Toolchain::default()], switches: Vec::new() };
    let (original, machine) = (setup.drafts[0].clone(), setup.machine.clone());
    Generated { drafts, compilers, original, machine, goal }
}

/// A space in which code takes as long as the cost model says.
struct Modelled(Generated);

impl Space for Modelled {
    fn visit(&self, chooser: Box<dyn Chooser>) -> Visit<Candidate> {
        let Visit { answers, found } = self.guess(chooser);
        let found = found.map(|Guess { cycles, schedule, .. }| {
            let code =
                Routine { entry: schedule.to_string(), definitions: (cycles / 1e6).to_string() };
            Candidate { recipe: String::new(), code, toolchain: None }
        });
        Visit { answers, found }
    }

    fn guess(&self, chooser: Box<dyn Chooser>) -> Visit<Guess> {
        self.0.guess(chooser)
    }
}

fn search(space: Generated, kind: Kind, parts: &[Part], trials: usize) -> History {
    let folder = tempfile::tempdir().unwrap();
    let mut journal = Journal::open(&folder.path().join("journal"), setting("cc")).unwrap();
    let cycles = model::predict(&space.original, &space.machine, &space.goal).cycles;
    let mut fake = Fake { baseline: taking(cycles / 1e6), ..Fake::new() };
    let limits = Limits { budget: Duration::from_secs(3600), trials, compiles: 2 };
    Search::new(&Modelled(space), kind.strategy(1, parts), &mut fake, &mut journal, limits)
        .run(|_| ())
        .unwrap();
    journal.history().clone()
}

#[test]
fn tree_searches_build_up_legal_sequences_and_repeat_no_schedule() {
    let (setup, goal) = setup(Path::new("recipes/syr2k/syr2k.c"), &[("n", 900), ("p", 800)]);
    for kind in [Kind::Tree, Kind::Mcts] {
        let moves = Moves { draft: setup.drafts[0].clone(), threaded: false };
        let history = search(generated(Box::new(moves), &setup, goal.clone()), kind, &[], 8);
        assert!(2.0 * history.best_seconds() < history.baseline.seconds(), "{kind:?}");
        assert!(history.skipped.len() <= 2, "{kind:?}");
    }
}

const TWO_NESTS: &str = "
void two(int n, double A[n][n], double x[n]) {
#pragma scop
  for (int i = 0; i < n; i++) x[i] += 1;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) A[i][j] *= x[j];
#pragma endscop
}";
/// Both split both nests, in another order, and so number the pieces otherwise.
const VARIANTS: [&str; 2] = [
    r#"split(0, "i", "i < 4"); unroll(2, "i", param("a", 2, 2..=5));
       split(1, "j", "j < 4"); unroll(3, "j", param("b", 2, 2..=5));"#,
    r#"split(1, "j", "j < 8"); unroll(2, "j", param("a", 3, 2..=5));
       split(0, "i", "i < 8"); unroll(3, "i", param("b", 3, 2..=5));"#,
];

fn two_nests() -> (Generated, Vec<Part>) {
    let source = tempfile::NamedTempFile::with_suffix(".c").unwrap();
    std::fs::write(source.path(), TWO_NESTS).unwrap();
    let (setup, goal) = setup(source.path(), &[("n", 20)]);
    let recipes = VARIANTS.map(|text| Recipe::parse("split", text).unwrap()).into();
    let (drafts, parts) = Nests::of(Recipes { recipes, setup: setup.clone(), region: 0 }, &goal);
    (generated(drafts, &setup, goal), parts)
}

#[test]
fn each_nest_takes_the_steps_of_its_own_variant() {
    let choose = |question: &Question| match &*question.name {
        "S0.(variant)" => 1,
        "S0.b" => 3,
        _ => question.default,
    };
    let Visit { answers, found } = two_nests().0.visit(Box::new(choose));
    let names = answers.iter().map(|answer| &answer.question.name).join(" ");
    assert_eq!(names, "(variant) S0.(variant) b S0.b");
    let steps = [
        r#"split(1, "j", "j < 4");"#,
        r#"unroll(2, "j", 2);"#,
        r#"split(0, "i", "i < 8");"#,
        r#"unroll(3, "i", 5);"#,
    ];
    assert_eq!(found.unwrap().recipe.lines().collect_vec(), steps);
}

#[test]
fn nests_are_tuned_one_by_one() {
    let (space, parts) = two_nests();
    let history = search(space, Kind::Surrogate, &parts, 8);
    let own = |trial: usize, light: bool| {
        let answers = history.trials[trial].answers.iter();
        answers.filter(|it| it.question.name.starts_with("S0.") == light).collect_vec()
    };
    for trial in 1..8 {
        let is_new = |light| (0..trial).all(|earlier| own(earlier, light) != own(trial, light));
        assert!(!(is_new(true) && is_new(false)));
    }
}

#[test]
fn shortening_spares_the_arrays_where_it_can() {
    let shorter = |kernel: &str, sizes: &[(&str, i64)]| {
        let (setup, goal) = setup(Path::new(&format!("recipes/{kernel}/{kernel}.c")), sizes);
        let moves = Moves { draft: setup.drafts[0].clone(), threaded: false };
        let shorter = generated(Box::new(moves), &setup, goal).shorter(0.1)?;
        Some(shorter.parameters.into_values().sorted().collect_vec())
    };
    assert_eq!(shorter("gauss_seidel", &[("sweeps", 200), ("n", 2000)]).unwrap(), [56, 2000]);
    assert_eq!(shorter("shortest_paths", &[("n", 3000)]).unwrap(), [1576]);
    assert_eq!(shorter("shortest_paths", &[("n", 50)]), None);
}
