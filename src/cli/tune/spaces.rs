//! What is searched in each region: the user's recipe, else the model's variants, else sequences of
//! steps.

use itertools::Itertools;

use super::Tune;
use super::compilers::Alternatives;
use crate::cli::diagnostic::Diagnostic;
use crate::cli::project::Project;
use crate::model::{self, Goal};
use crate::recipe::{Fixed, Problem, Question, Recipe, Run, Setup};
use crate::search::{Drafts, Generated, Kind, Moves, Nests, Part, Recipes};

/// Makes a space for each region.
pub struct Spaces<'a> {
    project: &'a Project,
    recipe: Option<Recipe>,
    fixed: Fixed,
    strategy: Kind,
    alternatives: Alternatives,
}

/// One region's space.
pub struct Space {
    /// The name and text of each recipe in it.
    pub recipes: Vec<(String, String)>,
    /// The texts that the user's recipe may import.
    pub imports: Vec<String>,
    pub points: Generated,
    /// Its nests, if it has several that do not interact.
    pub parts: Vec<Part>,
    /// How to search it.
    pub strategy: Kind,
}

impl<'a> Spaces<'a> {
    /// Fails on a recipe that is wrong whatever is chosen, before anything is built.
    pub fn new(options: &Tune, project: &'a Project) -> Result<Self, Diagnostic> {
        let recipe = options.recipe()?;
        let (fixed, strategy) = (options.parameters.fixed(), options.strategy);
        if strategy.is_tree() && (recipe.is_some() || !fixed.is_empty()) {
            let message = "tree search makes its own steps, so it takes no --recipe or --set";
            return Err(Diagnostic::error(message));
        }
        if let Some(recipe) = &recipe {
            let run = at_defaults(recipe, &project.setup(fixed.clone()));
            run.check_names(&fixed).map_err(|error| project.explain(recipe, error))?;
            let open = run.answers.iter().any(|answer| answer.question.options.len() > 1);
            if let Err(error) = run.outcome.and_then(|proposal| proposal.verify())
                && (!open || matches!(error.problem, Problem::Script(_) | Problem::Setting(_)))
            {
                return Err(project.explain(recipe, error));
            }
        }
        Ok(Self { project, recipe, fixed, strategy, alternatives: options.alternatives.clone() })
    }

    /// The space of the region at this position among the project's drafts.
    pub fn of(&self, position: usize, goal: &Goal) -> Result<Space, Diagnostic> {
        let mut setup = self.project.setup(self.fixed.clone());
        let (original, machine) = (setup.drafts[position].clone(), setup.machine.clone());
        let compilers = self.alternatives.around(&self.project.toolchain);
        let mut recipes = Vec::from_iter(self.recipe.clone());
        let is_spared = recipes.is_empty() && self.project.reason_to_spare(&original).is_some();
        if is_spared {
            (setup.drafts, recipes) =
                (vec![original.clone()], vec![Recipe::parse("as-written", "")?]);
        } else if recipes.is_empty() && !self.strategy.is_tree() {
            setup.drafts = vec![original.clone()];
            recipes = self.variants(&setup, goal)?;
            if compilers.are_several() && !recipes.is_empty() {
                recipes.push(Recipe::parse("as-written", "")?);
            }
        }
        let texts = recipes.iter().map(|it| (it.name.clone(), it.text.clone())).collect_vec();
        let strategy = match self.strategy {
            _ if is_spared => Kind::Exhaustive,
            Kind::Surrogate if recipes.is_empty() => Kind::Tree,
            named => named,
        };
        let (drafts, parts): (Box<dyn Drafts>, _) = match self.recipe {
            Some(_) => (Box::new(Recipes { recipes, setup, region: position }), Vec::new()),
            None if recipes.is_empty() => (
                Box::new(Moves { draft: original.clone(), threaded: goal.threads > 1 }),
                Vec::new(),
            ),
            None => Nests::of(Recipes { recipes, setup, region: 0 }, goal),
        };
        let points = Generated { drafts, compilers, original, machine, goal: goal.clone() };
        let imports = self.recipe.iter().flat_map(Recipe::imported_texts).collect();
        Ok(Space { recipes: texts, imports, points, parts, strategy })
    }

    /// Why the user's recipe fails at its defaults, if it does.
    pub fn refusal(&self) -> Option<Diagnostic> {
        let recipe = self.recipe.as_ref()?;
        let error = recipe.apply(&self.project.setup(self.fixed.clone())).err()?;
        Some(self.project.explain(recipe, error))
    }

    fn variants(&self, setup: &Setup, goal: &Goal) -> Result<Vec<Recipe>, Diagnostic> {
        let variants = model::variants(&setup.drafts[0], &setup.machine, goal);
        let parsed = variants.map(|variant| Recipe::parse(&variant.name, &variant.recipe));
        let recipes: Vec<_> = parsed.try_collect()?;
        if !self.fixed.is_empty() {
            let answers = recipes.iter().flat_map(|recipe| at_defaults(recipe, setup).answers);
            let known = answers.map(|answer| answer.question.name).unique().collect_vec();
            if let Some(name) = self.fixed.keys().find(|name| !known.contains(name)) {
                let region = &setup.drafts[0].region().name;
                let message = format!("no variant of `{region}` has a parameter `{name}`");
                let help = (!known.is_empty()).then(|| format!("they have {}", known.join(", ")));
                return Err(Diagnostic::error(message).help_if_any(help));
            }
        }
        Ok(recipes)
    }
}

fn at_defaults(recipe: &Recipe, setup: &Setup) -> Run {
    recipe.run(setup, |question: &Question| question.default)
}
