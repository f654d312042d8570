//! A region with the steps applied to it so far.

use std::rc::Rc;

use super::edit::{Edit, numbers};
use super::error::{Result, StepError, impossible};
use super::formula::LARGEST_COEFFICIENT;
use super::step::{LoopRef, Primitive, Statements, Step};
use super::{
    affine, datacopy, distribute, fuse, hilbert, hoist, known, loop_mode, normalize, permute,
    place, prefetch, relayout, repeat, replace, schedule, skew, split, switches, tile, unchecked,
};
use crate::analysis::Dependences;
use crate::ir::{Leaf, Parameter, Region, Schedule, Term};

const MOST_STEPS: usize = 2000;
const MOST_LOOPS_DEEP: usize = 24;
const MOST_PIECES: usize = 4000;
const MOST_UNROLLED_COPIES: usize = 1024;

/// What steps take from the command line.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Settings {
    /// The width of the machine's vectors.
    pub vector_bytes: usize,
    /// Whether the terms of a floating-point reduction may be reordered.
    pub reassociate: bool,
}

/// What a step made that later steps can name.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Created {
    /// Nothing new.
    Nothing,
    /// Loops, by name.
    Loops(Vec<String>),
    /// Statements, by number.
    Statements(Vec<usize>),
}

/// A region in a new order, which may not be legal yet. Clones share their analysis.
#[derive(Debug, Clone)]
pub struct Draft {
    dependences: Rc<Dependences>,
    settings: Settings,
    steps: Vec<Step>,
    /// What each step left.
    history: Vec<Rc<Stage>>,
}

#[derive(Debug)]
struct Stage {
    schedule: Schedule,
    /// Only an unchecked step changes them, or a new switch their region.
    dependences: Rc<Dependences>,
}

impl Draft {
    /// The region as it is written.
    pub fn new(region: Rc<Region>, settings: Settings) -> Self {
        let dependences = Rc::new(Dependences::new(region, settings.reassociate));
        Self { dependences, settings, steps: Vec::new(), history: Vec::new() }
    }

    /// The region.
    pub fn region(&self) -> &Region {
        self.dependences().region()
    }

    /// The region's dependences.
    pub fn dependences(&self) -> &Dependences {
        self.shared_dependences()
    }

    fn shared_dependences(&self) -> &Rc<Dependences> {
        self.history.last().map_or(&self.dependences, |stage| &stage.dependences)
    }

    /// What it was made with.
    pub fn settings(&self) -> Settings {
        self.settings
    }

    /// The steps so far.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// The order that they give.
    pub fn schedule(&self) -> &Schedule {
        self.history.last().map_or(&self.region().schedule, |stage| &stage.schedule)
    }

    /// The leaves of some statements, in textual order.
    pub fn leaves(&self, statements: &Statements) -> Result<Vec<&Leaf>> {
        let chosen = numbers(self.region(), self.schedule(), statements)?;
        Ok(self.schedule().leaves.iter().filter(|leaf| chosen.contains(&leaf.number)).collect())
    }

    /// The draft as it was after its first `steps` steps.
    pub fn rewound(&self, steps: usize) -> Self {
        let mut earlier = self.clone();
        earlier.steps.truncate(steps);
        earlier.history.truncate(steps);
        earlier
    }

    /// Takes a step, legal or not. After an error the draft is as it was.
    pub fn apply(&mut self, step: Step) -> Result<Created> {
        if self.steps.len() >= MOST_STEPS {
            return impossible(format!("a recipe may take at most {MOST_STEPS} steps on a region"));
        }
        let before = self.dependences_for(&step.primitive);
        let mut dependences = before.clone();
        let mut edit = Edit::new(&before, self.schedule().clone(), &step.statements)?;
        let taken = self.take(&mut edit, &step.primitive, &mut dependences);
        let created = taken.map_err(|error| self.traced(error, &step.statements))?;
        let mut schedule = edit.finish();
        check_limits(&schedule)?;
        schedule.unchecked.extend(step.primitive.is_unchecked().then(|| step.call()));
        self.history.push(Rc::new(Stage { schedule, dependences }));
        self.steps.push(step);
        Ok(created)
    }

    /// The dependences, in a region that has the switches which a step's condition needs.
    fn dependences_for(&self, primitive: &Primitive) -> Rc<Dependences> {
        let now = self.shared_dependences();
        if let Primitive::Split { condition, .. } | Primitive::Known { condition } = primitive
            && let Some(region) = switches::extended(self.region(), condition)
        {
            return Rc::new(now.revised(region, Vec::new()));
        }
        now.clone()
    }

    pub(super) fn edit(&self, statements: &Statements) -> Result<Edit<'_>> {
        Edit::new(self.dependences(), self.schedule().clone(), statements)
    }

    /// Names the step that took a loop away from the statements, if one did.
    pub(super) fn traced(&self, error: StepError, statements: &Statements) -> StepError {
        let StepError::Unknown { kind: "loop", name, choices } = &error else { return error };
        let had_it = |steps: &usize| {
            let (earlier, target) = (self.rewound(*steps), LoopRef::from(name.trim_matches('"')));
            let leaves = earlier.leaves(statements).unwrap_or_default();
            leaves.iter().any(|leaf| target.level_in(leaf).is_some())
        };
        let Some(at) = (0..self.steps.len()).rfind(had_it) else { return error };
        let (name, choices) = (name.clone(), choices.clone());
        StepError::UsedUp { name, number: at + 1, step: self.steps[at].call(), choices }
    }

    fn take(
        &self,
        edit: &mut Edit,
        primitive: &Primitive,
        dependences: &mut Rc<Dependences>,
    ) -> Result<Created> {
        match primitive {
            Primitive::Tile { loops, sizes, place } => {
                return tile::tile(edit, loops, sizes, place.as_ref()).map(Created::Loops);
            }
            Primitive::Split { target, condition } => {
                return split::split(edit, target, condition).map(Created::Statements);
            }
            Primitive::Affine { map, from } => {
                return affine::affine(edit, map, from.as_ref()).map(Created::Loops);
            }
            Primitive::Remap { map } => return affine::remap(edit, map).map(Created::Loops),
            Primitive::Schedule { fuse } => {
                return schedule::schedule(edit, *fuse).map(Created::Loops);
            }
            Primitive::Hilbert { outer, side } => {
                return hilbert::hilbert(edit, outer, side.value).map(Created::Loops);
            }
            Primitive::Normalize { target } => normalize::normalize(edit, target),
            Primitive::Hoist { target } => hoist::hoist(edit, target),
            Primitive::Place { anchor, after } => place::place(edit, anchor, *after),
            Primitive::Known { condition } => known::known(edit, condition),
            Primitive::Pragma { target, text } => unchecked::pragma(edit, target, text),
            Primitive::IgnoreDependences { target, array } => {
                unchecked::ignore_dependences(edit, target, array)
                    .map(|fewer| *dependences = Rc::new(fewer))
            }
            Primitive::IgnoreBetween { sink } => {
                unchecked::ignore_between(edit, sink).map(|fewer| *dependences = Rc::new(fewer))
            }
            Primitive::Replace { text } => {
                replace::replace(edit, text).map(|changed| *dependences = Rc::new(changed))
            }
            Primitive::Repeat { target, name, range } => {
                repeat::repeat(edit, target, name, range).map(|more| *dependences = Rc::new(more))
            }
            Primitive::Relayout { array, order, first_length } => {
                relayout::relayout(edit, array, order, first_length)
                    .map(|changed| *dependences = Rc::new(changed))
            }
            Primitive::Permute { order } => permute::permute(edit, order),
            Primitive::Skew { target, by, factor } => skew::skew(edit, target, by, factor.value),
            Primitive::Shift { target, amount } => skew::shift(edit, target, amount.value),
            Primitive::Distribute { target, together } => {
                distribute::distribute(edit, target, *together)
            }
            Primitive::Fuse { target } => fuse::fuse(edit, target),
            Primitive::Unroll { target, factor } => loop_mode::unroll(edit, target, factor.value),
            Primitive::UnrollAndJam { target, factor } => {
                loop_mode::unroll_and_jam(edit, target, factor.value)
            }
            Primitive::Vectorize { target, lanes } => loop_mode::vectorize(
                edit,
                target,
                lanes.as_ref().map(|lanes| lanes.value),
                self.settings.vector_bytes,
            ),
            Primitive::Parallelize { target, threads } => {
                loop_mode::parallelize(edit, target, *threads)
            }
            Primitive::DataCopy { target, array, options } => {
                datacopy::datacopy(edit, target, array, options)
            }
            Primitive::Prefetch { target, array, distance } => {
                prefetch::prefetch(edit, target, array, distance.value)
            }
        }?;
        Ok(Created::Nothing)
    }
}

fn check_limits(schedule: &Schedule) -> Result<()> {
    if schedule.leaves.len() > MOST_PIECES {
        return impossible(format!("a region may be split into at most {MOST_PIECES} statements"));
    }
    for leaf in &schedule.leaves {
        if leaf.depth() > MOST_LOOPS_DEEP {
            return impossible(format!("loops may nest at most {MOST_LOOPS_DEEP} deep"));
        }
        hilbert::check_curves(leaf)?;
        let copies = leaf
            .loops
            .iter()
            .fold(1_usize, |copies, each| copies.saturating_mul(each.jam * each.unroll));
        if copies > MOST_UNROLLED_COPIES {
            return impossible(format!(
                "this would unroll a statement {copies} times; the limit is {MOST_UNROLLED_COPIES}"
            ));
        }
        if leaf.loops.iter().filter(|each| each.lanes > 1).count() > 1 {
            return impossible("only one of the loops around a statement can be vectorised");
        }
        if leaf.loops.iter().any(|each| each.threads.is_some() && !each.pragmas.is_empty()) {
            return impossible("a parallel loop cannot take a pragma as well");
        }
        if leaf.loops.iter().filter(|each| each.threads.is_some()).count() > 1 {
            return impossible("only one of the loops around a statement can be parallel");
        }
        let is_large = |(_, factor): &(Term, i64)| factor.unsigned_abs() > LARGEST_COEFFICIENT;
        let overflows = leaf.counters.iter().any(|counter| counter.terms().iter().any(is_large))
            || leaf
                .domain
                .values()
                .iter()
                .any(|value| value.magnitude() > Parameter::LIMIT as u64 * LARGEST_COEFFICIENT);
        if overflows {
            return impossible(
                "the factors multiply to more than 2^20, which could overflow the loop bounds",
            );
        }
    }
    Ok(())
}
