//! From a chooser's answers to code.

use std::slice;

use super::{Compilers, Skip, digest, shorter};
use crate::codegen::{self};
use crate::ir::{Point, Routine};
use crate::machine::Machine;
use crate::model::{self, Goal};
use crate::recipe::{self, Answer, Chooser, Question};
use crate::toolchain::Toolchain;
use crate::transform::Draft;

/// One walk through a space.
pub struct Visit<T> {
    /// Every choice that was reached, in order.
    pub answers: Vec<Answer>,
    /// What is there.
    pub found: Result<T, Skip>,
}

/// Code that is worth a trial.
#[derive(Debug, Clone, PartialEq)]
pub struct Candidate {
    /// Its steps, as a recipe with no open parameter.
    pub recipe: String,
    /// What they make.
    pub code: Routine,
    /// What builds it, unless the user's own compiler and flags do.
    pub toolchain: Option<Toolchain>,
}

/// What is known of a point before any code is generated.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Guess {
    /// What the cost model expects of it.
    pub cycles: f64,
    /// A hash that points share if their schedules are the same.
    pub schedule: u64,
    /// How many steps it takes, which is what a guess costs.
    pub steps: usize,
}

/// Points, each of which may give code. The same answers always lead to the same questions.
pub trait Space {
    /// The point that `chooser` picks.
    fn visit(&self, chooser: Box<dyn Chooser>) -> Visit<Candidate>;
    /// The same point, for less work. It may yet turn out to be illegal.
    fn guess(&self, chooser: Box<dyn Chooser>) -> Visit<Guess>;
    /// Sizes at which a run takes about this share of its time, if there are any.
    fn shorter(&self, _share: f64) -> Option<Point> {
        None
    }
}

/// Ways to transform a region.
pub trait Drafts {
    /// The draft that `chooser` picks. It need not be legal.
    fn draft(&self, chooser: Box<dyn Chooser>) -> Visit<Draft>;
}

/// The space of the code that some drafts give, under each of some compilers.
pub struct Generated {
    /// The ways to transform the region.
    pub drafts: Box<dyn Drafts>,
    /// The ways to build the result.
    pub compilers: Compilers,
    /// The region before any step.
    pub original: Draft,
    /// What the cost model assumes.
    pub machine: Machine,
    /// The sizes that the code is timed at.
    pub goal: Goal,
}

impl<T> Visit<T> {
    fn and_then<U>(self, next: impl FnOnce(T) -> Result<U, Skip>) -> Visit<U> {
        Visit { answers: self.answers, found: self.found.and_then(next) }
    }
}

impl Candidate {
    /// A hash of all that decides the machine code.
    pub(super) fn digest(&self) -> u64 {
        digest((&self.code, self.toolchain.as_ref().map(Toolchain::words)))
    }
}

impl Generated {
    fn sketch(&self, mut chooser: Box<dyn Chooser>) -> Visit<(Draft, Option<Toolchain>)> {
        let mut answers = Vec::new();
        let toolchain =
            self.compilers.pick(&mut |question| ask(&mut *chooser, question, &mut answers));
        let visit = self.drafts.draft(chooser);
        answers.extend(visit.answers);
        Visit { answers, found: visit.found.map(|draft| (draft, toolchain)) }
    }

    /// The point that `chooser` picks, if it is legal.
    pub(super) fn verified(&self, chooser: Box<dyn Chooser>) -> Visit<(Draft, Option<Toolchain>)> {
        self.sketch(chooser).and_then(|point| {
            point.0.verify().map_err(|illegal| Skip::Illegal(illegal.message))?;
            Ok(point)
        })
    }
}

impl Space for Generated {
    fn visit(&self, chooser: Box<dyn Chooser>) -> Visit<Candidate> {
        self.verified(chooser).and_then(|(draft, toolchain)| {
            let code = match (draft.steps(), &toolchain) {
                ([], None) => return Err(Skip::Unchanged),
                ([], Some(_)) => Routine::original(draft.region()),
                _ => codegen::generate(draft.dependences(), draft.schedule())
                    .map_err(|cause| Skip::Fault(cause.to_string()))?,
            };
            Ok(Candidate { recipe: recipe::transcript(slice::from_ref(&draft)), code, toolchain })
        })
    }

    fn guess(&self, chooser: Box<dyn Chooser>) -> Visit<Guess> {
        self.sketch(chooser).and_then(|(draft, _)| {
            let cycles = model::predict(&draft, &self.machine, &self.goal).cycles;
            Ok(Guess { cycles, schedule: digest(draft.schedule()), steps: draft.steps().len() })
        })
    }

    fn shorter(&self, share: f64) -> Option<Point> {
        shorter::sizes(&self.original, &self.machine, &self.goal.sizes, share)
    }
}

/// Puts a question to the chooser if it is open, and notes the answer. Returns its position.
pub(super) fn ask(
    chooser: &mut dyn Chooser,
    question: Question,
    answers: &mut Vec<Answer>,
) -> usize {
    let choice = if question.options.len() > 1 { chooser.choose(&question) } else { 0 };
    answers.push(Answer { question, choice });
    choice
}
