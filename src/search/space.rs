//! From a chooser's answers to code.

use std::slice;

use super::Skip;
use crate::codegen::{self, Kernel};
use crate::measure::Code;
use crate::recipe::{self, Answer, Chooser, Problem, Question, Recipe, Setup, Value};
use crate::transform::Draft;

/// The first question in a space of several recipes: which of them.
pub const VARIANT: &str = "(variant)";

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
    pub code: Code,
}

/// Points, each of which may give code. The same answers always lead to the same questions.
pub trait Space {
    /// The point that `chooser` picks.
    fn visit(&self, chooser: Box<dyn Chooser>) -> Visit<Candidate>;
}

/// A space whose points are ways to transform a region.
pub trait Drafts {
    /// The verified draft that `chooser` picks.
    fn draft(&self, chooser: Box<dyn Chooser>) -> Visit<Draft>;
}

impl<D: Drafts + ?Sized> Space for D {
    fn visit(&self, chooser: Box<dyn Chooser>) -> Visit<Candidate> {
        let Visit { answers, found } = self.draft(chooser);
        let found = found.and_then(|draft| {
            if draft.steps().is_empty() {
                return Err(Skip::Unchanged);
            }
            let Kernel { entry, definitions } =
                codegen::generate(draft.dependences(), draft.schedule())
                    .map_err(|cause| Skip::Fault(cause.to_string()))?;
            let recipe = recipe::transcript(slice::from_ref(&draft));
            Ok(Candidate { recipe, code: Code { entry, definitions } })
        });
        Visit { answers, found }
    }
}

/// The points of one or more recipes, as they bear on one region.
pub struct Recipes {
    /// At least one, the most promising first.
    pub recipes: Vec<Recipe>,
    /// What they run against.
    pub setup: Setup,
    /// The position of the region's draft in `setup`.
    pub region: usize,
}

impl Drafts for Recipes {
    fn draft(&self, mut chooser: Box<dyn Chooser>) -> Visit<Draft> {
        let mut answers = Vec::new();
        if self.recipes.len() > 1 {
            let names = self.recipes.iter().zip(1..).map(|(it, at)| format!("{at}: {}", it.name));
            let options = names.map(Value::Text).collect();
            let question = Question { name: VARIANT.to_owned(), options, default: 0 };
            answers.push(Answer { choice: chooser.choose(&question), question });
        }
        let recipe = &self.recipes[answers.first().map_or(0, |answer| answer.choice)];
        let run = recipe.run(&self.setup, move |question: &Question| chooser.choose(question));
        answers.extend(run.answers);
        let drafts = run.outcome.and_then(|proposal| proposal.verify());
        let found = drafts.map(|mut drafts| drafts.swap_remove(self.region));
        let found = found.map_err(|error| match error.problem {
            Problem::Constraint => Skip::Constraint,
            Problem::Step(_) | Problem::Illegal(_) => Skip::Illegal(error.to_string()),
            _ => Skip::Fault(format!("{}: {error}", recipe.name)),
        });
        Visit { answers, found }
    }
}

/// The recipe that these answers belong to, by its place in the space.
pub(super) fn variant_of(answers: &[Answer]) -> usize {
    answers.first().filter(|first| first.question.name == VARIANT).map_or(0, |first| first.choice)
}
