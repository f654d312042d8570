//! Tunes [nests](crate::search::Nests) that do not interact one by one.
//!
//! Their times add up. So each pick changes one nest and holds the others at their best, and each
//! nest has a surrogate of its own, which learns what the region would take with only that nest changed.

use std::collections::{BTreeMap, HashSet};

use fastrand::Rng;
use itertools::Itertools;

use super::surrogate::Surrogate;
use super::{Guide, Lesson, Plan, Strategy, following, plan_of};
use crate::recipe::{Answer, Chooser, Question};
use crate::search::Part;

/// Noise may make it seem that one nest saves more than there is. This share is always left.
const LEAST_LEFT: f64 = 0.05;

pub(super) struct ByNest {
    random: Rng,
    parts: Vec<Part>,
    nests: Vec<Nest>,
    /// What the first timed point took.
    first: Option<f64>,
    /// The whole points that were asked for or reached, nest by nest.
    seen: HashSet<Vec<Plan>>,
}

struct Nest {
    surrogate: Surrogate,
    /// What each of its points adds to the time of the first.
    effects: BTreeMap<Plan, f64>,
    /// Whether it has anything to choose.
    is_open: bool,
}

impl Strategy for ByNest {
    fn next(&mut self, guide: &Guide) -> Box<dyn Chooser> {
        let best = self.nests.iter().map(Nest::best).collect_vec();
        let is_new = self.seen.is_empty() || self.first.is_some() && !self.seen.contains(&best);
        self.seen.insert(best.clone());
        let mut choosers = best.into_iter().map(following).collect_vec();
        if let Some(at) = self.by_lot().filter(|_| !is_new) {
            let parts = &self.parts;
            let own_guide = |chooser| {
                let mut choosers = parts.iter().map(|_| following(Plan::new())).collect_vec();
                choosers[at] = chooser;
                let (answers, guess) = guide(joined(parts, choosers))?;
                Some((divided(parts, &answers).swap_remove(at), guess))
            };
            choosers[at] = self.nests[at].surrogate.next(&own_guide);
        }
        joined(&self.parts, choosers)
    }

    fn learn(&mut self, answers: &[Answer], lesson: Lesson) {
        let answers = divided(&self.parts, answers);
        let plans = answers.iter().map(|own| plan_of(own)).collect_vec();
        self.seen.insert(plans.clone());
        let effects = self.nests.iter().zip(&plans).map(|(it, plan)| it.effects.get(plan).copied());
        let effects = effects.collect_vec();
        let fresh = effects.iter().positions(Option::is_none).collect_vec();
        for &at in &fresh {
            let nest = &mut self.nests[at];
            nest.is_open |= answers[at].iter().any(|it| it.question.options.len() > 1);
            let own = match lesson {
                Lesson::Took(took) if took.is_finite() => {
                    let first = *self.first.get_or_insert(took);
                    let effect =
                        (took - first - effects.iter().flatten().sum::<f64>()) / fresh.len() as f64;
                    nest.effects.insert(plans[at].clone(), effect);
                    Lesson::Took((first + effect).max(LEAST_LEFT * first))
                }
                _ => lesson,
            };
            nest.surrogate.learn(&answers[at], own);
        }
    }
}

impl ByNest {
    pub fn new(mut random: Rng, parts: Vec<Part>) -> Self {
        let nest = |_| Nest {
            surrogate: Surrogate::new(random.fork()),
            effects: BTreeMap::new(),
            is_open: false,
        };
        let nests = parts.iter().map(nest).collect();
        Self { random, parts, nests, first: None, seen: HashSet::new() }
    }

    /// An open nest, the heavier the likelier. A light one often waits for memory, and so takes
    /// more of the time than of the work.
    fn by_lot(&mut self) -> Option<usize> {
        let open = self.nests.iter().positions(|nest| nest.is_open);
        let lots = open.map(|at| (-self.random.f64().ln() / self.parts[at].weight.sqrt(), at));
        lots.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, at)| at)
    }
}

impl Nest {
    fn best(&self) -> Plan {
        let best = self.effects.iter().min_by(|a, b| a.1.total_cmp(b.1));
        best.map(|(plan, _)| plan.clone()).unwrap_or_default()
    }
}

/// The nest that a question belongs to, and the question as that nest's surrogate knows it.
fn owned(parts: &[Part], question: &Question) -> (usize, Question) {
    let mut names = parts.iter().map(|part| question.name.strip_prefix(&part.prefix)).enumerate();
    let (at, name) = names.rfind(|(_, name)| name.is_some()).unwrap_or_default();
    (at, Question { name: name.unwrap_or(&question.name).to_owned(), ..question.clone() })
}

/// Each nest's own answers.
fn divided(parts: &[Part], answers: &[Answer]) -> Vec<Vec<Answer>> {
    let mut each = vec![Vec::new(); parts.len()];
    for answer in answers {
        let (at, question) = owned(parts, &answer.question);
        each[at].push(Answer { question, choice: answer.choice });
    }
    each
}

/// Leaves each question to its nest's chooser.
fn joined(parts: &[Part], mut choosers: Vec<Box<dyn Chooser>>) -> Box<dyn Chooser> {
    let parts = parts.to_vec();
    Box::new(move |question: &Question| {
        let (at, question) = owned(&parts, question);
        choosers[at].choose(&question)
    })
}
