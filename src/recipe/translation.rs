//! Another system's script as Rhai. It runs like any recipe, and its errors point back at the script.

use std::fmt::Display;

use super::error::Error;
use super::{Chooser, Recipe, Run, Setup};
use crate::ir::Span;

/// Rhai, with the command that each part of it comes from.
#[derive(Debug, Clone, Default)]
pub struct Translation {
    pub text: String,
    /// Where a part starts in `text`, and the place and name of its command.
    parts: Vec<(usize, Span, String)>,
}

impl Translation {
    /// The lines from here on do what this command does.
    pub fn begin(&mut self, span: &Span, name: &str) {
        self.parts.push((self.text.len(), span.clone(), name.to_owned()));
    }

    pub fn line(&mut self, line: impl Display) {
        self.text += &format!("{line}\n");
    }

    fn command_at(&self, span: Option<Span>) -> Option<(Span, String)> {
        let at = span?.start;
        let (_, span, name) = self.parts.iter().rfind(|(start, ..)| *start <= at)?;
        Some((span.clone(), name.clone()))
    }

    /// As [`Recipe::run`], with places in the script.
    pub fn run(&self, name: &str, setup: &Setup, chooser: Box<dyn Chooser>) -> Run {
        let recipe = Recipe::parse(name, &self.text);
        let mut run = recipe.map_or_else(Run::failed, |recipe| recipe.run_boxed(setup, chooser));
        match &mut run.outcome {
            Err(Error { span, .. }) => *span = self.command_at(span.take()).map(|(span, _)| span),
            Ok(proposal) => {
                for call in proposal.calls.iter_mut().flatten() {
                    *call = self.command_at(call.0.take()).unzip();
                }
            }
        }
        run
    }
}
