//! A region with the steps applied to it so far.

use std::rc::Rc;

use super::edit::{Edit, numbers};
use super::error::{Result, impossible};
use super::step::{Primitive, Statements, Step};
use super::{datacopy, distribute, fuse, loop_mode, permute, prefetch, skew, split, tile};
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
    /// The schedule after each step.
    history: Vec<Rc<Schedule>>,
}

impl Draft {
    /// The region as it is written.
    pub fn new(region: Rc<Region>, settings: Settings) -> Self {
        let dependences = Rc::new(Dependences::new(region, settings.reassociate));
        Self { dependences, settings, steps: Vec::new(), history: Vec::new() }
    }

    /// The region.
    pub fn region(&self) -> &Region {
        self.dependences.region()
    }

    /// The region's dependences.
    pub fn dependences(&self) -> &Dependences {
        &self.dependences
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
        self.history.last().map_or(&self.region().schedule, |schedule| schedule)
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
        let mut edit = Edit::new(&self.dependences, self.schedule().clone(), &step.statements)?;
        let created = self.take(&mut edit, &step.primitive)?;
        let schedule = edit.schedule;
        check_limits(&schedule)?;
        self.history.push(Rc::new(schedule));
        self.steps.push(step);
        Ok(created)
    }

    fn take(&self, edit: &mut Edit, primitive: &Primitive) -> Result<Created> {
        match primitive {
            Primitive::Tile { loops, sizes, place } => {
                return tile::tile(edit, loops, sizes, place.as_ref()).map(Created::Loops);
            }
            Primitive::Split { target, condition } => {
                return split::split(edit, target, condition).map(Created::Statements);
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
    /// With sizes up to `Parameter::LIMIT`, products then stay far inside 64 bits.
    const LARGEST_COEFFICIENT: u64 = 1 << 20;
    if schedule.leaves.len() > MOST_PIECES {
        return impossible(format!("a region may be split into at most {MOST_PIECES} statements"));
    }
    for leaf in &schedule.leaves {
        if leaf.depth() > MOST_LOOPS_DEEP {
            return impossible(format!("loops may nest at most {MOST_LOOPS_DEEP} deep"));
        }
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
