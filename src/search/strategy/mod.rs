//! Ways to pick the next point. None needs to avoid visited points: the search steers past them.

mod by_nest;
mod changes;
mod forest;
mod scout;
mod surrogate;
mod tree;

use std::collections::BTreeMap;

use fastrand::Rng;

use super::{Guess, Part};
use crate::recipe::{Answer, Chooser, Question, Value};
use by_nest::ByNest;
use surrogate::Surrogate;
use tree::{Tree, Walk};

/// The answers that a chooser gives and the cost model's guess, if they lead to a point.
pub type Guide<'a> = dyn Fn(Box<dyn Chooser>) -> Option<(Vec<Answer>, Guess)> + 'a;

/// A source of choosers, which may learn from where they lead.
pub trait Strategy {
    /// The chooser for the next point.
    fn next(&mut self, guide: &Guide) -> Box<dyn Chooser>;

    /// Takes in what is known of a point. One that is pending comes again.
    fn learn(&mut self, _answers: &[Answer], _lesson: Lesson) {}
}

/// What is known of a visited point.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Lesson {
    /// It gives no code.
    Invalid,
    /// Its code is yet to be timed.
    Pending,
    /// Its code had at least this [cost](crate::measure::Timing::cost), which is infinite if it failed.
    Took(f64),
}

/// The strategies that a user can name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Kind {
    /// Start from each variant's defaults, then go where the cost model and the timings so far point
    Surrogate,
    /// Answer every question at random
    Random,
    /// Visit every point, outwards from the defaults
    Exhaustive,
    /// Take no recipe and no variants, but build up a sequence of steps, best first
    Tree,
    /// The same, by Monte Carlo tree search
    Mcts,
}

impl Kind {
    /// A strategy that makes the same choices whenever it has the same seed and lessons. `parts`
    /// are the nests of the space, if it has several.
    pub fn strategy(self, seed: u64, parts: &[Part]) -> Box<dyn Strategy> {
        let random = Rng::with_seed(seed);
        match self {
            Self::Surrogate if parts.len() > 1 => Box::new(ByNest::new(random, parts.to_vec())),
            Self::Surrogate => Box::new(Surrogate::new(random)),
            Self::Random => Box::new(Random(random)),
            Self::Exhaustive => Box::new(Exhaustive),
            Self::Tree => Box::new(Tree::new(random, Walk::Greedy)),
            Self::Mcts => Box::new(Tree::new(random, Walk::MonteCarlo)),
        }
    }

    /// Whether it makes its own steps.
    pub fn is_tree(self) -> bool {
        matches!(self, Self::Tree | Self::Mcts)
    }
}

struct Exhaustive;

impl Strategy for Exhaustive {
    fn next(&mut self, _: &Guide) -> Box<dyn Chooser> {
        following(Plan::new())
    }
}

struct Random(Rng);

impl Strategy for Random {
    fn next(&mut self, _: &Guide) -> Box<dyn Chooser> {
        at_random(self.0.fork())
    }
}

/// The values wanted for some parameters.
type Plan = BTreeMap<String, Value>;

fn plan_of(answers: &[Answer]) -> Plan {
    answers.iter().map(|answer| (answer.question.name.clone(), answer.value().clone())).collect()
}

/// Gives the same answers again.
pub(super) fn replaying(answers: &[Answer]) -> Box<dyn Chooser> {
    following(plan_of(answers))
}

/// Answers as near to the plan as the options allow, and with defaults where it is silent.
fn following(plan: Plan) -> Box<dyn Chooser> {
    Box::new(move |question: &Question| {
        let distances = question.options.iter().enumerate().filter_map(|(at, option)| {
            match (option, plan.get(&question.name)?) {
                (Value::Integer(a), Value::Integer(b)) => Some((a.abs_diff(*b), at)),
                (option, wanted) => (option == wanted).then_some((0, at)),
            }
        });
        distances.min().map_or(question.default, |(_, at)| at)
    })
}

fn at_random(mut random: Rng) -> Box<dyn Chooser> {
    Box::new(move |question: &Question| random.usize(..question.options.len()))
}
