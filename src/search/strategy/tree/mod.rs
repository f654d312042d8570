//! Searches of the tree of [moves](crate::search::Moves), in which a node is a sequence of them.
//!
//! The cost model is asked about many sequences for each one that is timed. Sequences that are
//! illegal, or reach a schedule that another has, go no further. A third of the points are left to
//! the surrogate, which tunes the numbers in the best sequences and swaps moves.

mod greedy;
mod monte_carlo;

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use fastrand::Rng;
use itertools::Itertools;

use super::scout::{Scout, Sight};
use super::surrogate::Surrogate;
use super::{Guide, Lesson, Plan, Strategy, following, plan_of};
use crate::recipe::{Answer, Chooser, Question, Value};
use crate::search::moves::{is_for_move, moves_of};

/// The surrogate has no turn until this many sequences have a time.
const FIRST_TIMINGS: usize = 8;

/// How the next sequence is found.
#[derive(Clone, Copy)]
pub(super) enum Walk {
    Greedy,
    MonteCarlo,
}

pub(super) struct Tree {
    walk: Walk,
    surrogate: Surrogate,
    random: Rng,
    scout: Scout,
    /// The sequences that have a time, each at its best numbers.
    timed: Vec<Node>,
    /// The schedules that have been asked for.
    schedules: HashSet<u64>,
    /// The sequences that have been reached.
    reached: HashSet<Vec<Value>>,
    /// For each schedule that the cost model has seen, the first sequence to reach it.
    owners: HashMap<u64, Vec<Value>>,
}

#[derive(Clone)]
struct Node {
    answers: Vec<Answer>,
    moves: Vec<Value>,
    /// The logarithm of what it took.
    cost: f64,
}

impl Strategy for Tree {
    fn next(&mut self, guide: &Guide) -> Box<dyn Chooser> {
        self.scout.refill();
        let surrogates_turn = self.timed.len() > FIRST_TIMINGS && self.random.u8(..3) == 0;
        let grown = match self.walk {
            _ if surrogates_turn => None,
            Walk::Greedy => self.best_child(guide),
            Walk::MonteCarlo => self.play_out(guide),
        };
        let Some(sight) = grown else { return self.surrogate.next(guide) };
        self.schedules.insert(sight.schedule);
        following(sight.plan.clone())
    }

    fn learn(&mut self, answers: &[Answer], lesson: Lesson) {
        self.surrogate.learn(answers, lesson);
        let moves = moves_of(answers);
        self.reached.insert(moves.clone());
        let Lesson::Took(took) = lesson else { return };
        let node = Node { answers: answers.to_vec(), moves, cost: took.ln() };
        match self.timed.iter_mut().find(|known| known.moves == node.moves) {
            Some(known) if node.cost < known.cost => *known = node,
            Some(_) => {}
            // Sequences that give the same code share one timing, and need only one node.
            None => {
                let is_new = took.is_finite() && self.timed.iter().all(|it| it.cost != node.cost);
                self.timed.extend(is_new.then_some(node));
            }
        }
    }
}

impl Tree {
    pub fn new(mut random: Rng, walk: Walk) -> Self {
        let (scout, timed, schedules, reached, owners) = Default::default();
        let surrogate = Surrogate::new(random.fork());
        Self { walk, surrogate, random, scout, timed, schedules, reached, owners }
    }

    /// The sequence that a plan leads to, unless it is illegal or merges with another.
    fn look(&mut self, guide: &Guide, plan: &Plan) -> Option<Rc<Sight>> {
        let sight = self.scout.look(guide, plan)?;
        let moves = moves_of(&sight.answers);
        (*self.owners.entry(sight.schedule).or_insert_with(|| moves.clone()) == moves)
            .then_some(sight)
    }

    fn is_untried(&self, sight: &Sight) -> bool {
        !self.schedules.contains(&sight.schedule)
            && !self.reached.contains(&moves_of(&sight.answers))
    }
}

/// Each move that may follow the first `kept` moves of these answers, with the plan that makes it.
fn continuations(answers: &[Answer], kept: usize) -> Vec<(Value, Plan)> {
    let Some(at) = answers.iter().positions(|it| is_for_move(&it.question)).nth(kept) else {
        return Vec::new();
    };
    let (before, Question { name, options, .. }) = (plan_of(&answers[..at]), &answers[at].question);
    let each = options[1..].iter().map(|next| {
        let mut plan = before.clone();
        plan.insert(name.clone(), next.clone());
        (next.clone(), plan)
    });
    each.collect()
}
