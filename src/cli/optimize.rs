//! `tilewright optimize`

use std::error::Error;

use clap::Args;

use super::diagnostic::Diagnostic;
use super::options::{Input, Output};
use super::project::Project;
use super::target::Target;
use crate::codegen::{self};

use crate::ir::Routine;
use crate::model::{self, Goal, Variant};
use crate::recipe::{Fixed, Recipe, Setup};
use crate::transform::Draft;

/// Write the model's best guess, without running anything
#[derive(Args)]
pub struct Optimize {
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    input: Input,
}

impl Optimize {
    pub fn run(self) -> Result<(), Diagnostic> {
        let project = self.input.open()?;
        project.warn_of_refusals()?;
        self.target.check(&project)?;
        let kernels = project.drafts.iter().filter_map(|draft| {
            let region = draft.region();
            Some((region, best_guess(&project, draft, &self.target.goal(region))?))
        });
        self.output.write(codegen::splice(&project.source.text, &kernels.collect::<Vec<_>>()))
    }
}

/// The code for the first of the model's variants that holds up.
fn best_guess(project: &Project, draft: &Draft, goal: &Goal) -> Option<Routine> {
    let region = &draft.region().name;
    if let Some(reason) = project.reason_to_spare(draft) {
        reason.emit();
        return None;
    }
    for variant in model::variants(draft, &project.machine, goal) {
        let name = &variant.name;
        match at_defaults(project, draft, &variant) {
            Ok(kernel) => {
                Diagnostic::note(format!("`{region}`: {name}")).emit();
                return Some(kernel);
            }
            Err(cause) => {
                Diagnostic::warning(format!("`{region}`: passing over {name}: {cause}")).emit();
            }
        }
    }
    Diagnostic::note(format!("`{region}` stays as it is: the model finds nothing better")).emit();
    None
}

fn at_defaults(
    project: &Project,
    draft: &Draft,
    variant: &Variant,
) -> Result<Routine, Box<dyn Error>> {
    let setup = Setup { drafts: vec![draft.clone()], ..project.setup(Fixed::new()) };
    let done = Recipe::parse(&variant.name, &variant.recipe)?.apply(&setup)?.remove(0);
    Ok(codegen::generate(done.dependences(), done.schedule())?)
}
