//! Asks the cost model about points, and remembers what it said.

use std::collections::HashMap;
use std::rc::Rc;

use super::{Guide, Plan, following, plan_of};
use crate::recipe::Answer;

/// How many steps the guesses for one pick may take together. A count, and not a time, so that a
/// seed repeats the choices.
const ALLOWANCE: usize = 300;
/// What a guess costs beside its steps.
const OVERHEAD: usize = 3;

/// A point as the cost model sees it.
pub(super) struct Sight {
    pub answers: Vec<Answer>,
    pub plan: Plan,
    /// The logarithm of its cycles.
    pub guess: f64,
    pub schedule: u64,
}

#[derive(Default)]
pub(super) struct Scout {
    known: HashMap<Plan, Option<Rc<Sight>>>,
    spent: usize,
    /// The steps of the last point. One that does not exist is taken to have cost as many.
    steps: usize,
}

impl Scout {
    /// Starts the allowance of another pick.
    pub fn refill(&mut self) {
        self.spent = 0;
    }

    /// Whether less than this share of the allowance is spent.
    pub fn is_within(&self, share: f64) -> bool {
        (self.spent as f64) < share * ALLOWANCE as f64
    }

    pub fn knows(&self, plan: &Plan) -> bool {
        self.known.contains_key(plan)
    }

    /// The point that a plan leads to, if there is one.
    pub fn look(&mut self, guide: &Guide, plan: &Plan) -> Option<Rc<Sight>> {
        if let Some(known) = self.known.get(plan) {
            return known.clone();
        }
        let sight = guide(following(plan.clone())).map(|(answers, found)| {
            self.steps = found.steps;
            let (plan, guess) = (plan_of(&answers), found.cycles.max(1.0).ln());
            Rc::new(Sight { answers, plan, guess, schedule: found.schedule })
        });
        self.spent += self.steps + OVERHEAD;
        self.known.extend(sight.iter().map(|it| (it.plan.clone(), sight.clone())));
        self.known.insert(plan.clone(), sight.clone());
        sight
    }
}
