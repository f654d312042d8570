//! Greedy search of the tree of [moves](crate::search::Moves).
//!
//! Every timed sequence is a node. The next point adds one move to a node: the pair for which the
//! node's time, and what that move has gained wherever else it was tried, promise most. Every third
//! point is left to the surrogate, which tunes the numbers in the best sequences and swaps moves.

use std::collections::{HashMap, HashSet};
use std::slice;

use fastrand::Rng;

use super::surrogate::Surrogate;
use super::{Lesson, Plan, Strategy, following, plan_of};
use crate::recipe::{Answer, Chooser, Question, Value};
use crate::search::moves::STOP;

/// Costs and gains are logarithms of ratios of time. A move counts for no more than this either way.
const LARGEST_GAIN: f64 = 0.5;
/// How much a move that is yet to be tried is hoped to gain.
const HOPE: f64 = 0.4;
/// What a move that gives no code counts as.
const INVALID_GAIN: f64 = -0.2;

pub(super) struct Tree {
    surrogate: Surrogate,
    random: Rng,
    nodes: Vec<Node>,
    /// For each move: how often it has been added to a node, and the sum of its gains.
    gains: HashMap<Value, (f64, f64)>,
    /// The sequences that have been asked for or reached.
    reached: HashSet<Vec<Value>>,
    timings: usize,
}

struct Node {
    plan: Plan,
    moves: Vec<Value>,
    /// The question that was answered with [`STOP`].
    next: Question,
    seconds: f64,
}

impl Strategy for Tree {
    fn next(&mut self) -> Box<dyn Chooser> {
        let surrogates_turn = self.timings > 8 && self.random.u8(..3) == 0;
        let grown = if surrogates_turn { None } else { self.grow() };
        grown.map_or_else(|| self.surrogate.next(), following)
    }

    fn learn(&mut self, answers: &[Answer], lesson: Lesson) {
        self.surrogate.learn(answers, lesson);
        let stop = Value::Text(STOP.to_owned());
        let is_move = |answer: &&Answer| answer.question.options[0] == stop && answer.choice > 0;
        let moves: Vec<_> = answers.iter().filter(is_move).map(|it| it.value().clone()).collect();
        self.reached.insert(moves.clone());
        let seconds = match lesson {
            Lesson::Pending => return,
            Lesson::Invalid => None,
            Lesson::Took(seconds) => Some(seconds),
        };
        self.timings += usize::from(seconds.is_some());
        if let Some(node) = self.nodes.iter_mut().find(|node| node.moves == moves) {
            if let Some(seconds) = seconds.filter(|&seconds| seconds < node.seconds) {
                (node.plan, node.seconds) = (plan_of(answers), seconds);
            }
            return;
        }
        self.credit(&moves, seconds);
        // Sequences that reach the same code share one timing, and need only one node.
        let fresh = seconds.filter(|&it| self.nodes.iter().all(|node| node.seconds != it));
        if let Some((seconds, last)) = fresh.zip(answers.last().filter(|it| *it.value() == stop)) {
            let next = last.question.clone();
            self.nodes.push(Node { plan: plan_of(answers), moves, next, seconds });
        }
    }
}

impl Tree {
    pub fn new(mut random: Rng) -> Self {
        let (nodes, gains, reached) = Default::default();
        Self { surrogate: Surrogate::new(random.fork()), random, nodes, gains, reached, timings: 0 }
    }

    /// Notes what the last of these moves did to the time of those before it.
    fn credit(&mut self, moves: &[Value], seconds: Option<f64>) {
        let Some((last, before)) = moves.split_last() else { return };
        let Some(parent) = self.nodes.iter().find(|node| node.moves == before) else { return };
        let gain = seconds.map_or(INVALID_GAIN, |seconds| (parent.seconds / seconds).ln());
        let (count, sum) = self.gains.entry(last.clone()).or_default();
        *count += 1.0;
        *sum += gain.clamp(-LARGEST_GAIN, LARGEST_GAIN);
    }

    /// The most promising sequence that is one move longer than a node's.
    fn grow(&mut self) -> Option<Plan> {
        let extended = |node: &Node, last: &Value| [&node.moves, slice::from_ref(last)].concat();
        let children = self
            .nodes
            .iter()
            .flat_map(|node| node.next.options[1..].iter().map(move |it| (node, it)));
        let open = children.filter(|(node, last)| !self.reached.contains(&extended(node, last)));
        let scored = open.map(|(node, last)| {
            let (count, sum) = self.gains.get(last).copied().unwrap_or_default();
            (node.seconds.ln() - (sum + HOPE) / (count + 1.0), node, last)
        });
        let (_, node, last) = scored.min_by(|a, b| a.0.total_cmp(&b.0))?;
        let mut plan = node.plan.clone();
        plan.insert(node.next.name.clone(), last.clone());
        self.reached.insert(extended(node, last));
        Some(plan)
    }
}
