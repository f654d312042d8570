//! `tilewright variants`

use clap::Args;
use itertools::Itertools;
use serde::Serialize;

use super::diagnostic::Diagnostic;
use super::options::{Input, Output};
use super::target::Target;
use crate::model::{self, Variant};

/// Print the model's parameterised recipes, best first, with its reasons
#[derive(Args)]
pub struct Variants {
    /// Print only the variant at this place in the list, from 1
    #[arg(long, value_name = "N")]
    pick: Option<usize>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    input: Input,
}

#[derive(Serialize)]
struct Entry<'a> {
    number: usize,
    region: &'a str,
    name: String,
    recipe: String,
}

impl Variants {
    pub fn run(self) -> Result<(), Diagnostic> {
        let project = self.input.open()?;
        project.warn_of_refusals()?;
        self.target.check(&project)?;
        let mut entries = Vec::new();
        for draft in &project.drafts {
            let region = &draft.region().name;
            let goal = self.target.goal(draft.region());
            let wanted = self.pick.filter(|&number| number > 0).unwrap_or(usize::MAX);
            let found = model::variants(draft, &project.machine, &goal).take(wanted).collect_vec();
            if found.is_empty() {
                Diagnostic::note(format!("the model sees nothing to gain in `{region}`")).emit();
            }
            for Variant { name, mut recipe } in found {
                if project.drafts.len() > 1 {
                    recipe.insert_str(0, &format!("focus({region:?});\n"));
                }
                entries.push(Entry { number: entries.len() + 1, region, name, recipe });
            }
        }
        if let Some(number) = self.pick {
            let count = entries.len();
            entries.retain(|entry| entry.number == number);
            if entries.is_empty() {
                let message = format!("there is no variant {number}; the model has {count}");
                return Err(Diagnostic::error(message));
            }
        }
        if self.json {
            return self.output.write(serde_json::to_string_pretty(&entries)? + "\n");
        }
        let mut headed = entries.iter().map(|Entry { number, region, name, recipe }| {
            format!("// Variant {number}, of {region}: {name}\n{}\n", recipe.trim_end())
        });
        self.output.write(headed.join("\n"))
    }
}
