//! The default strategy, made for budgets of some dozens of trials.
//!
//! It tries each variant at its defaults, which are the cache model's or the author's best guess.
//! After that each pick draws a variant, the faster the likelier, makes many changes to one of
//! that variant's best points, and takes the one that a forest trained on all timings likes most.

use std::collections::{HashMap, HashSet};

use fastrand::Rng;
use itertools::Itertools;

use super::forest::{self, Prediction};
use super::{Lesson, Plan, Strategy, at_random, following, plan_of};
use crate::recipe::{Answer, Chooser, Value};
use crate::search::space::{VARIANT, variant_of};

/// How many changed points the forest judges for each pick.
const POOL: usize = 150;
/// How many of a variant's fastest points may be changed.
const PARENTS: usize = 20;
/// What each timed neighbour adds to the cost of such a point.
const CROWDING: f64 = 0.1;
/// The share of picks that leap.
const LEAPS: f64 = 0.25;
const STEP: Stride = Stride { further: 0.5, nearby: 0.67 };
const LEAP: Stride = Stride { further: 0.85, nearby: 0.0 };
/// The forest learns from at most this many of the fastest points.
const MEMORY: usize = 300;
/// Costs are logarithms of time over the best time. Beyond this one, how bad no longer matters.
const WORST_COST: f64 = 1.0;
/// A variant whose best point costs this much more is e times less likely to be drawn.
const TEMPERATURE: f64 = 0.12;
/// What the trees' doubt, a value never tried, and a value that is mostly invalid do to a cost.
const OPTIMISM: f64 = 1.0;
const NOVELTY: f64 = 0.03;
const FUTILITY: f64 = 0.3;

pub(super) struct Surrogate {
    random: Rng,
    /// The first point visited in each variant, by the variant's place.
    openings: HashMap<usize, Vec<Answer>>,
    /// The points that have a time, fastest first.
    timed: Vec<Timed>,
    /// Every point that was asked for or reached.
    seen: HashSet<Plan>,
    /// For each parameter and value: how many points had it, and how many of those were invalid.
    uses: HashMap<(String, Value), (f64, f64)>,
}

/// How far a point is changed.
#[derive(Clone, Copy)]
struct Stride {
    /// The chance that one more answer changes.
    further: f64,
    /// The chance that an integer changes to a neighbour, and not to any other option.
    nearby: f64,
}

struct Timed {
    answers: Vec<Answer>,
    plan: Plan,
    seconds: f64,
}

impl Strategy for Surrogate {
    fn next(&mut self) -> Box<dyn Chooser> {
        match self.opening().or_else(|| self.most_promising()) {
            Some(plan) => {
                self.seen.insert(plan.clone());
                following(plan)
            }
            None => at_random(self.random.fork()),
        }
    }

    fn learn(&mut self, answers: &[Answer], lesson: Lesson) {
        let plan = plan_of(answers);
        self.openings.entry(variant_of(answers)).or_insert_with(|| answers.to_vec());
        self.seen.insert(plan.clone());
        for setting in plan.clone() {
            let (all, invalid) = self.uses.entry(setting).or_default();
            *all += f64::from(lesson != Lesson::Pending);
            *invalid += f64::from(lesson == Lesson::Invalid);
        }
        if let Lesson::Took(seconds) = lesson {
            let at = self.timed.partition_point(|other| other.seconds <= seconds);
            self.timed.insert(at, Timed { answers: answers.to_vec(), plan, seconds });
        }
    }
}

impl Surrogate {
    pub fn new(random: Rng) -> Self {
        let (openings, timed, seen, uses) = Default::default();
        Self { random, openings, timed, seen, uses }
    }

    /// The defaults of the first variant that has not been visited.
    fn opening(&self) -> Option<Plan> {
        let Some(answers) = self.openings.get(&0) else { return Some(Plan::new()) };
        let question = &answers.first().filter(|first| first.question.name == VARIANT)?.question;
        let fresh = (0..question.options.len()).find(|at| !self.openings.contains_key(at))?;
        Some([(VARIANT.to_owned(), question.options[fresh].clone())].into())
    }

    fn most_promising(&mut self) -> Option<Plan> {
        let mut random = self.random.fork();
        let mut pools = self.variants_by_lot(&mut random).into_iter();
        let pool = pools.find_map(|variant| {
            Some(self.changed_points(variant, &mut random)).filter(|pool| !pool.is_empty())
        })?;
        let known = self.timed.iter().take(MEMORY).map(|it| (&it.plan, self.cost(it.seconds)));
        // With too little to learn from, the other terms of the score decide.
        let predictions =
            forest::predict(&known.collect_vec(), &pool.iter().collect_vec(), &mut random)
                .unwrap_or_else(|_| vec![Prediction::default(); pool.len()]);
        let scored =
            pool.into_iter().zip(predictions).map(|(plan, it)| (self.score(&plan, it), plan));
        scored.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, plan)| plan)
    }

    /// The variants in a random order that favours the fast, and those that have had few trials.
    fn variants_by_lot(&self, random: &mut Rng) -> Vec<usize> {
        let lots = self.openings.keys().copied().sorted().map(|variant| {
            let times = self.points_of(variant).map(|point| point.seconds).collect_vec();
            let cost = times.first().map_or(WORST_COST / 2.0, |&best| self.cost(best));
            let weight = (-cost / TEMPERATURE).exp() / (1.0 + times.len() as f64).sqrt();
            (-random.f64().ln() / weight, variant)
        });
        lots.sorted_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, variant)| variant).collect()
    }

    fn points_of(&self, variant: usize) -> impl Iterator<Item = &Timed> {
        self.timed.iter().filter(move |point| variant_of(&point.answers) == variant)
    }

    /// Unseen points around one that is fast, and whose surroundings are little known.
    fn changed_points(&self, variant: usize, random: &mut Rng) -> Vec<Plan> {
        let fastest = self.points_of(variant).take(PARENTS);
        let scored = fastest.map(|it| (self.cost(it.seconds) + CROWDING * self.crowd(it), it));
        let parent = match scored.min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((_, point)) => &point.answers,
            // With nowhere to start from, random answers reach every branch of the recipe.
            None if self.openings.len() == 1 => return Vec::new(),
            None => &self.openings[&variant],
        };
        let stride = if random.f64() < LEAPS { LEAP } else { STEP };
        let changed = (0..POOL).map(|_| changed(parent, stride, random));
        changed.filter(|plan| !self.seen.contains(plan)).unique().collect()
    }

    /// How many timed points are near this one. Each different answer halves a point's weight.
    fn crowd(&self, point: &Timed) -> f64 {
        let weight = |other: &Timed| {
            let unlike = point.plan.iter().filter(|(name, it)| other.plan.get(*name) != Some(it));
            0.5f64.powi(unlike.count() as i32)
        };
        self.timed.iter().take(MEMORY).map(weight).sum()
    }

    fn cost(&self, seconds: f64) -> f64 {
        (seconds / self.timed[0].seconds).ln().min(WORST_COST)
    }

    /// The lower, the sooner a point should be tried.
    fn score(&self, plan: &Plan, prediction: Prediction) -> f64 {
        let uses = plan.clone().into_iter().map(|setting| self.uses.get(&setting)).collect_vec();
        let invalid_share = uses.iter().flatten().map(|(all, invalid)| invalid / (all + 1.0));
        prediction.mean - OPTIMISM * prediction.doubt - NOVELTY * f64::from(uses.contains(&None))
            + FUTILITY * invalid_share.fold(0.0, f64::max)
    }
}

/// The point with at least one answer changed.
fn changed(answers: &[Answer], stride: Stride, random: &mut Rng) -> Plan {
    let mut plan = plan_of(answers);
    let open =
        answers.iter().filter(|it| it.question.options.len() > 1 && it.question.name != VARIANT);
    let mut open = open.collect_vec();
    random.shuffle(&mut open);
    for Answer { question, choice } in open {
        let count = question.options.len();
        let nearby =
            matches!(question.options[0], Value::Integer(_)) && random.f64() < stride.nearby;
        let reach = if nearby { count.div_ceil(6) } else { count };
        let around = choice.saturating_sub(reach)..=(choice + reach).min(count - 1);
        let other = random.usize(*around.start()..*around.end());
        let other = other + usize::from(other >= *choice);
        plan.insert(question.name.clone(), question.options[other].clone());
        if random.f64() >= stride.further {
            break;
        }
    }
    plan
}
