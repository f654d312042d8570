//! `tilewright apply`

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;

use super::diagnostic::Diagnostic;
use super::files;
use super::options::{Input, Output, Parameters};
use super::project::Project;
use crate::codegen;
use crate::recipe::{Recipe, Setup, apply_directives};
use crate::transform::Draft;

/// Run a recipe or the file's directives, verify the result, and write the transformed source
#[derive(Args)]
pub struct Apply {
    /// The recipe: Rhai, or a script of CHiLL (.script, .py) or Loopy (.t) [default: the directives in the source]
    #[arg(long, value_name = "FILE")]
    recipe: Option<PathBuf>,
    /// Follow directives that cannot be verified, too
    #[arg(long, conflicts_with = "recipe")]
    unchecked: bool,
    #[command(flatten)]
    parameters: Parameters,
    /// Show the nest after each step, on standard error
    #[arg(long)]
    trace: bool,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    input: Input,
}

impl Apply {
    pub fn run(mut self) -> Result<(), Diagnostic> {
        let recipe = self.recipe.as_deref().map(files::read_recipe).transpose()?;
        self.input.aim_at(&recipe)?;
        let project = self.input.open()?;
        let changed = match &recipe {
            Some(recipe) => self.follow_recipe(&project, recipe)?,
            None => self.follow_directives(&project)?,
        };
        if self.trace {
            changed.iter().try_for_each(trace)?;
        }
        if changed.iter().all(|draft| draft.steps().is_empty()) {
            let asker = if recipe.is_some() { "the recipe takes" } else { "the directives take" };
            Diagnostic::note(format!("{asker} no step, so the loops keep their order")).emit();
        }
        self.output.write(project.regenerate(&changed)?)
    }

    /// The drafts that take a step, or all if none does.
    fn follow_recipe(&self, project: &Project, recipe: &Recipe) -> Result<Vec<Draft>, Diagnostic> {
        project.warn_of_refusals()?;
        let refused =
            project.source.regions.iter().filter_map(|it| it.as_ref().err()?.region.clone());
        let setup = Setup { refused: refused.collect(), ..project.setup(self.parameters.fixed()) };
        let drafts = recipe.apply(&setup).map_err(|error| project.explain(recipe, error))?;
        let (idle, changed): (Vec<_>, Vec<_>) =
            drafts.into_iter().partition(|it| it.steps().is_empty());
        Ok(if changed.is_empty() { idle } else { changed })
    }

    /// The drafts of the regions that have directives.
    fn follow_directives(&self, project: &Project) -> Result<Vec<Draft>, Diagnostic> {
        project.fail_on_unread_directives()?;
        project.warn_of_refusals()?;
        let mut setup = project.setup(self.parameters.fixed());
        setup.drafts.retain(|draft| !draft.region().site.directives.is_empty());
        if setup.drafts.is_empty() {
            let error = format!("{} has no directive to apply", project.source.path.display());
            return Err(Diagnostic::error(error).help(
                "give a recipe with --recipe, or let `tilewright optimize` choose the steps",
            ));
        }
        apply_directives(&setup, self.unchecked).map_err(|error| project.explain_directive(error))
    }
}

fn trace(done: &Draft) -> Result<(), Diagnostic> {
    for (earlier, step) in done.steps().iter().enumerate() {
        let draft = done.rewound(earlier + 1);
        let nest = codegen::outline(draft.region(), draft.schedule())?;
        // A trace that nobody reads must not cost the result.
        let _ = writeln!(io::stderr(), "// {step}\n\n{nest}");
    }
    Ok(())
}
