//! The space of one or more recipes.

use super::space::ask;
use super::{Drafts, Setting, Skip, Trial, Visit};
use crate::recipe::{Answer, Chooser, Problem, Question, Recipe, Run, Setup, Value};
use crate::transform::Draft;

/// The question that picks one of several recipes.
pub(super) const VARIANT: &str = "(variant)";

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
        let every: Vec<_> = (0..self.recipes.len()).collect();
        let variant = self.pick(VARIANT.to_owned(), &every, &mut *chooser, &mut answers);
        let run = self.recipes[variant].run(&self.setup, move |it: &Question| chooser.choose(it));
        let found = self.draft_of(variant, &run);
        answers.extend(run.answers);
        Visit { answers, found }
    }
}

impl Recipes {
    /// The place of one of the recipes `among` these places. With several, it asks.
    pub(super) fn pick(
        &self,
        name: String,
        among: &[usize],
        chooser: &mut dyn Chooser,
        answers: &mut Vec<Answer>,
    ) -> usize {
        if let [only] = among {
            return *only;
        }
        let options = among.iter().map(|&at| option_for(at, &self.recipes[at].name));
        let question = Question { name, options: options.collect(), default: 0 };
        among[ask(chooser, question, answers)]
    }

    /// What a run of the recipe at this place made of the region.
    pub(super) fn draft_of(&self, variant: usize, run: &Run) -> Result<Draft, Skip> {
        let proposal = run.outcome.as_ref().map_err(|error| match error.problem {
            Problem::Constraint => Skip::Constraint,
            Problem::Step(_) | Problem::Illegal(_) => Skip::Illegal(error.to_string()),
            _ => Skip::Fault(format!("{}: {error}", self.recipes[variant].name)),
        })?;
        Ok(proposal.drafts()[self.region].clone())
    }
}

impl Trial {
    /// The variant that it is a point of, by its number and name, if there was a choice.
    pub fn variant(&self) -> Option<&Value> {
        variant_answer(&self.answers).map(Answer::value)
    }
}

impl Setting {
    /// The name and text of the recipe that a trial is a point of, in its heaviest nest.
    pub fn recipe_of(&self, trial: &Trial) -> Option<&(String, String)> {
        let is_picked = |(at, (name, _)): &(usize, &(String, String))| {
            trial.variant().is_none_or(|variant| *variant == option_for(*at, name))
        };
        self.recipes.iter().enumerate().find(is_picked).map(|(_, recipe)| recipe)
    }
}

/// What stands for the recipe at this place in a question.
fn option_for(place: usize, name: &str) -> Value {
    Value::Text(format!("{}: {name}", place + 1))
}

/// The answer that picks a recipe, if there is a choice.
pub(super) fn variant_answer(answers: &[Answer]) -> Option<&Answer> {
    answers.iter().find(|answer| answer.question.name == VARIANT)
}

/// The recipe that these answers belong to, by its place among the options.
pub(super) fn variant_of(answers: &[Answer]) -> usize {
    variant_answer(answers).map_or(0, |answer| answer.choice)
}
