//! The default strategy, made for budgets of some dozens of trials.
//!
//! It tries each variant at its defaults, which are the cache model's or the author's best guess.
//! After that each pick draws a variant, the faster the likelier. It asks the cost model about
//! changes to that variant's best points, and to the most promising of those changes. Of all that it
//! has asked about, it takes the point for which the [forest](super::forest) has most hope.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;

use fastrand::Rng;
use itertools::Itertools;

use super::changes::{changed, likeness, steps_from};
use super::forest::Forest;
use super::scout::{Scout, Sight};
use super::{Guide, Lesson, Plan, Strategy, at_random, following, plan_of};
use crate::recipe::{Answer, Chooser, Value};
use crate::search::recipes::{VARIANT, variant_answer, variant_of};

/// How many times a pick moves on to the most promising change, and how many it draws each time.
const WAVES: usize = 3;
const POOL: usize = 30;
/// How many of the nearest timed points say how well a point is known.
const NEIGHBOURS: usize = 3;
/// How many untried points of a variant are remembered.
const PROSPECTS: usize = 100;
/// The forest learns from at most this many of the fastest points.
const MEMORY: usize = 150;
/// Costs are logarithms of time over the best time. Beyond this one and the median, how bad a point is
/// no longer matters: the best points often lie at the edge of a cache, right beside the worst.
const BAD_COST: f64 = 0.5;
/// A variant whose best point costs this much more is e times less likely to be drawn.
const TEMPERATURE: f64 = 0.12;
/// Each pick draws how many standard deviations it hopes for: mostly few, and at most this and one
/// more for each timing since the last gain. So a search that is stuck looks ever further afield.
const MOST_OPTIMISM: f64 = 3.0;
/// A new best point is a gain if the old one costs this.
const GAIN: f64 = 0.02;
/// How much the cost model counts in a step aside, against one like point that has been tried.
const GUESS_WEIGHT: f64 = 0.5;
/// What a value that is always invalid adds to a cost.
const FUTILITY: f64 = 0.3;

#[derive(Default)]
pub(super) struct Surrogate {
    random: Rng,
    scout: Scout,
    /// The first point visited in each variant, by the variant's place.
    openings: BTreeMap<usize, Vec<Answer>>,
    /// The points that have a time, fastest first.
    timed: Vec<Timed>,
    /// How many of them came after the last gain.
    stalled: usize,
    picks: usize,
    /// Those that are waiting for one.
    pending: Vec<Vec<Answer>>,
    /// For each variant, untried points that the cost model has seen, the most promising first.
    prospects: HashMap<usize, Vec<Rc<Sight>>>,
    /// Every point that was asked for or reached.
    seen: HashSet<Plan>,
    /// For each parameter and value: how many points had it, and how many of those were invalid.
    uses: HashMap<(String, Value), (f64, f64)>,
}

struct Timed {
    answers: Vec<Answer>,
    plan: Plan,
    took: f64,
}

/// What one pick judges points by.
struct Outlook {
    forest: Forest,
    optimism: f64,
}

impl Strategy for Surrogate {
    fn next(&mut self, guide: &Guide) -> Box<dyn Chooser> {
        match self.opening().or_else(|| self.most_promising(guide)) {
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
        self.pending.retain(|other| other != answers);
        match lesson {
            Lesson::Invalid => {}
            Lesson::Pending => self.pending.push(answers.to_vec()),
            Lesson::Took(took) => {
                let gains = self.timed.first().is_none_or(|best| (best.took / took).ln() > GAIN);
                self.stalled = if gains { 0 } else { self.stalled + 1 };
                let at = self.timed.partition_point(|other| other.took <= took);
                self.timed.insert(at, Timed { answers: answers.to_vec(), plan, took });
            }
        }
    }
}

impl Surrogate {
    pub fn new(random: Rng) -> Self {
        Self { random, ..Self::default() }
    }

    /// The defaults of the first variant that has not been visited.
    fn opening(&self) -> Option<Plan> {
        let Some(answers) = self.openings.get(&0) else { return Some(Plan::new()) };
        let question = &variant_answer(answers)?.question;
        let fresh = (0..question.options.len()).find(|at| !self.openings.contains_key(at))?;
        Some([(VARIANT.to_owned(), question.options[fresh].clone())].into())
    }

    fn most_promising(&mut self, guide: &Guide) -> Option<Plan> {
        self.scout.refill();
        self.picks += 1;
        if self.stalled > 0
            && self.picks.is_multiple_of(2)
            && let Some(plan) = self.step_aside(guide)
        {
            return Some(plan);
        }
        let outlook = self.outlook(guide);
        self.variants_by_lot().into_iter().find_map(|variant| {
            let prospects = self.prospect(variant, &outlook, guide);
            let best = prospects.first().map(|sight| sight.plan.clone());
            self.prospects.insert(variant, prospects);
            best
        })
    }

    /// The best point with one setting moved to where the fast points have been least, whatever the
    /// cost model says: it may be what keeps the search from there.
    fn step_aside(&mut self, guide: &Guide) -> Option<Plan> {
        let best = self.timed.first()?;
        let mut steps = Vec::new();
        for (name, value) in steps_from(&best.answers) {
            let mut plan = best.plan.clone();
            plan.insert(name.clone(), value.clone());
            let is_known = self.seen.contains(&plan) || !self.scout.is_within(0.5);
            let Some(sight) = (!is_known).then(|| self.scout.look(guide, &plan)).flatten() else {
                continue;
            };
            let alike = self
                .timed
                .iter()
                .map(|it| &it.answers)
                .chain(&self.pending)
                .filter(|it| plan_of(it).get(&name) == Some(&value));
            let known: f64 = alike.map(|it| likeness(it, &plan)).sum();
            steps.push((known + GUESS_WEIGHT * sight.guess, sight));
        }
        let untried = steps.into_iter().filter(|(_, sight)| !self.seen.contains(&sight.plan));
        untried.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, sight)| sight.plan.clone())
    }

    fn outlook(&mut self, guide: &Guide) -> Outlook {
        let mut known = Vec::new();
        for point in self.timed.iter().take(MEMORY) {
            // A resumed search catches up over several picks.
            if self.scout.knows(&point.plan) || self.scout.is_within(0.5) {
                let cost = self.cost(point.took);
                known.extend(
                    self.scout.look(guide, &point.plan).map(|it| ((&point.plan, it.guess), cost)),
                );
            }
        }
        let forest = Forest::grow(&known, &mut self.random);
        let optimism = (MOST_OPTIMISM + self.stalled as f64) * self.random.f64().powi(3);
        Outlook { forest, optimism }
    }

    /// The variants in a random order that favours the fast, and those that have had few trials.
    fn variants_by_lot(&mut self) -> Vec<usize> {
        let mut random = self.random.fork();
        let lots = self.openings.keys().map(|&variant| {
            let times = self.points_of(variant).map(|point| point.took).collect_vec();
            let cost = times.first().map_or(BAD_COST, |&best| self.cost(best));
            let weight = (-cost / TEMPERATURE).exp() / (1.0 + times.len() as f64).sqrt();
            (-random.f64().ln() / weight, variant)
        });
        lots.sorted_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, variant)| variant).collect()
    }

    fn points_of(&self, variant: usize) -> impl Iterator<Item = &Timed> {
        self.timed.iter().filter(move |point| variant_of(&point.answers) == variant)
    }

    /// A variant's untried points, with new ones among them, the most promising first.
    fn prospect(&mut self, variant: usize, outlook: &Outlook, guide: &Guide) -> Vec<Rc<Sight>> {
        let mut prospects = self.prospects.remove(&variant).unwrap_or_default();
        let start = self.points_of(variant).next().map(|best| &best.answers);
        let mut parent = start.unwrap_or(&self.openings[&variant]).clone();
        for wave in 1..=WAVES {
            let guess = self.scout.look(guide, &plan_of(&parent)).map_or(0.0, |it| it.guess);
            let pool = (0..POOL).map(|_| changed(&parent, &mut self.random)).unique().collect_vec();
            let pool =
                pool.into_iter().filter(|it| !self.seen.contains(it) && !self.scout.knows(it));
            let pool = pool.collect_vec();
            // The trees' favourites take turns with chance, which finds those of the cost model.
            let favourites = self.ranked(pool.clone(), outlook, |plan| (plan, guess));
            for plan in favourites.iter().interleave(&pool) {
                if !self.scout.is_within(wave as f64 / WAVES as f64) && !prospects.is_empty() {
                    break;
                }
                prospects.extend(self.scout.look(guide, plan));
            }
            let untried = prospects.into_iter().filter(|it| !self.seen.contains(&it.plan));
            let untried = untried.unique_by(|it| it.plan.clone()).collect();
            prospects = self.ranked(untried, outlook, |it| (&it.plan, it.guess));
            prospects.truncate(PROSPECTS);
            parent = prospects.first().map_or(parent, |best| best.answers.clone());
        }
        prospects
    }

    /// The points in the order in which they should be tried.
    fn ranked<T>(
        &self,
        points: Vec<T>,
        outlook: &Outlook,
        example: impl Fn(&T) -> (&Plan, f64),
    ) -> Vec<T> {
        let known = self.timed.iter().take(MEMORY).map(|it| &it.answers).chain(&self.pending);
        // Each near point takes away its share of what is unknown.
        let nearest = |plan| {
            let unknown: f64 = known
                .clone()
                .map(|it| 1.0 - likeness(it, plan).powi(2))
                .k_smallest_by(NEIGHBOURS, f64::total_cmp)
                .product();
            (1.0 - unknown).sqrt()
        };
        let examples = points.iter().map(example).map(|it| (it, nearest(it.0))).collect_vec();
        let predictions = outlook.forest.predict(&examples).into_iter().zip(&examples);
        let scores = predictions.map(|(it, ((plan, _), _))| {
            it.mean - outlook.optimism * it.doubt + FUTILITY * self.invalid_share(plan)
        });
        let scored = scores.collect_vec().into_iter().zip(points);
        scored.sorted_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, point)| point).collect()
    }

    fn cost(&self, took: f64) -> f64 {
        let cost = |took: f64| (took / self.timed[0].took).ln();
        let median = Some(cost(self.timed[self.timed.len() / 2].took)).filter(|it| it.is_finite());
        cost(took).min(median.unwrap_or_default().max(BAD_COST))
    }

    /// How often the plan's most futile value has been invalid.
    fn invalid_share(&self, plan: &Plan) -> f64 {
        let futile = self.uses.iter().filter(|((name, value), (_, invalid))| {
            *invalid > 0.0 && plan.get(name) == Some(value)
        });
        futile.map(|(_, (all, invalid))| invalid / (all + 1.0)).fold(0.0, f64::max)
    }
}
