//! `tilewright apply`

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;

use super::diagnostic::Diagnostic;
use super::files;
use super::options::{Input, Output, Parameters};
use crate::codegen;
use crate::transform::Draft;

/// Run a recipe, verify it, and write the transformed source
#[derive(Args)]
pub struct Apply {
    /// The recipe, a Rhai script
    #[arg(long, value_name = "FILE")]
    recipe: PathBuf,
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
    pub fn run(self) -> Result<(), Diagnostic> {
        let recipe = files::read_recipe(&self.recipe)?;
        let project = self.input.open()?;
        project.fail_on_refusals()?;
        let applied = recipe.apply(&project.setup(self.parameters.fixed()));
        let drafts = applied.map_err(|error| project.explain(&recipe, error))?;
        if self.trace {
            project.drafts.iter().zip(&drafts).try_for_each(|(fresh, done)| trace(fresh, done))?;
        }
        if drafts.iter().all(|draft| draft.steps().is_empty()) {
            Diagnostic::note("the recipe takes no step, so the loops keep their order").emit();
            return self.output.write(project.regenerate(&drafts)?);
        }
        self.output.write(project.rewrite(&drafts)?)
    }
}

fn trace(fresh: &Draft, done: &Draft) -> Result<(), Diagnostic> {
    let mut draft = fresh.clone();
    for step in done.steps() {
        draft.apply(step.clone())?;
        let nest = codegen::outline(draft.region(), draft.schedule())?;
        // A trace that nobody reads must not cost the result.
        let _ = writeln!(io::stderr(), "// {step}\n\n{nest}");
    }
    Ok(())
}
