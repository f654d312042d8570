//! From reuse and a machine to parameterised recipes.
//!
//! The model knows shapes of nests, never kernels. It proposes steps, keeps those that pass the one
//! legality check, and prints them as a recipe with its reasons.

mod blocking;
mod cells;
mod compiler;
mod contraction;
mod cost;
mod diagonals;
mod edges;
mod ends;
mod extraction;
mod fusion;
mod gathering;
mod innermost;
mod interior;
mod intervals;
mod nest;
mod origin;
mod plan;
mod register_tile;
mod residence;
mod roles;
mod small;
mod strips;
mod sweep;
mod threads;
mod time_tiles;
mod trips;
mod wavefront;
mod windows;

use itertools::Itertools;

use crate::ir::Point;
use crate::machine::Machine;
use crate::transform::Draft;
use plan::{Context, Packing, Plan, Style};

/// What the code is to be fast at.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Goal {
    /// The parameters' values. One that is not given is taken to be large.
    pub sizes: Point,
    /// How many threads it may use.
    pub threads: usize,
}

/// One way to optimise a region.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Variant {
    /// What sets it apart.
    pub name: String,
    /// A recipe for that region alone. Its parameters' defaults are the model's best guess.
    pub recipe: String,
}

/// The model's variants, the most promising first. There are none where it sees nothing to gain.
pub fn variants<'a>(
    draft: &'a Draft,
    machine: &'a Machine,
    goal: &'a Goal,
) -> impl Iterator<Item = Variant> + 'a {
    let first = Style::FIRST;
    let styles = [
        ("first-choice", first),
        ("second-choice", Style { packing: Packing::PanelInL1, rank: 1, ..first }),
        ("in-place", Style { packing: Packing::Avoided, cache_blocks: false, ..first }),
        ("prefetched", Style { prefetch: true, ..first }),
        ("third-choice", Style { rank: 2, ..first }),
    ];
    let trips = trips::Trips::new(goal.sizes.clone());
    let planned = styles.into_iter().filter_map(move |(name, style)| {
        let context = Context { machine, trips: &trips, threads: goal.threads, style };
        let start = origin::count_from_zero(Plan::new(draft.clone(), &context));
        let plan = nest::plan_region(start.clone());
        let plan = threads::share(small::with_version(&start, &plan).unwrap_or(plan));
        let is_useful =
            plan.draft.steps().len() > start.draft.steps().len() && plan.draft.is_legal();
        is_useful.then(|| {
            (
                plan.draft.schedule().clone(),
                Variant { name: name.to_owned(), recipe: plan.recipe() },
            )
        })
    });
    planned.unique_by(|(schedule, _)| schedule.clone()).map(|(_, variant)| variant)
}

/// What the cost model expects of one run of a draft, on one thread.
#[derive(Debug, Clone, PartialEq)]
pub struct Prediction {
    /// Core cycles.
    pub cycles: f64,
    /// Lines missed in each of the machine's caches, starting cold.
    pub misses: Vec<f64>,
    /// Roughly how often each leaf runs.
    pub instances: Vec<f64>,
}

/// Estimates without running anything.
pub fn predict(draft: &Draft, machine: &Machine, goal: &Goal) -> Prediction {
    let trips = trips::Trips::new(goal.sizes.clone());
    let context = Context { machine, trips: &trips, threads: 1, style: Style::FIRST };
    let plan = Plan::new(draft.clone(), &context);
    Prediction {
        cycles: cost::cycles(&plan, plan.whole()),
        misses: cost::misses(&plan),
        instances: draft.schedule().leaves.iter().map(|leaf| trips.instances(leaf)).collect(),
    }
}
