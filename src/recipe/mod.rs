//! Recipes: Rhai scripts that apply steps and ask for choices.
//!
//! A search space is a recipe that asks. Running it with a [`Chooser`] records the answers, and
//! that record is the point of the space. A choice that is not reached does not exist.

mod arguments;
mod checks;
mod chill;
mod choice;
mod definitions;
mod directives;
mod engine;
mod error;
mod import;
mod library;
mod loop_queries;
mod loopy;
mod primitives;
mod queries;
mod regions;
mod session;
mod space;
mod translation;
mod words;

use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;

use itertools::Itertools;
use rhai::AST;

pub use choice::{Answer, Chooser, Fixed, Question, Value};
pub use definitions::definitions;
pub use directives::apply_directives;
pub use error::{Error, Problem};
pub use import::read_text;
pub use library::library_names;
pub use primitives::primitive_names;
pub use regions::{Function, Regions};

use crate::ir::Span;
use crate::machine::Machine;
use crate::transform::Draft;
use session::{Origin, Session};
use translation::Translation;

/// A recipe whose syntax is sound.
#[derive(Debug, Clone)]
pub struct Recipe {
    /// What messages call it: its path, or the name of a variant.
    pub name: String,
    /// Its text. The spans of errors are offsets in this.
    pub text: String,
    /// The parts of a file that it is for, if it says.
    pub regions: Regions,
    /// What it does.
    pub script: Script,
}

/// A recipe in its language.
#[derive(Debug, Clone)]
pub enum Script {
    /// Our own.
    Rhai(AST),
    /// Loopy's, which is the same Rhai for any source.
    Loopy(Translation),
    /// CHiLL's.
    Chill(chill::Script),
}

/// What a recipe runs against.
#[derive(Clone)]
pub struct Setup {
    /// A fresh draft of each region.
    pub drafts: Vec<Draft>,
    /// What `machine()` describes.
    pub machine: Machine,
    /// The parameters that the user has set.
    pub fixed: Fixed,
    /// The names of the regions that have no draft, as they were refused.
    pub refused: Vec<String>,
}

/// One run of a recipe.
pub struct Run {
    /// Every choice that was reached, in order.
    pub answers: Vec<Answer>,
    /// For each of them, how many steps had been taken when it was made.
    pub steps_before: Vec<usize>,
    /// What the steps made, if the recipe ran to its end.
    pub outcome: Result<Proposal, Error>,
}

/// Drafts whose legality is still open.
pub struct Proposal {
    drafts: Vec<Draft>,
    /// For each draft, where the recipe gives each of its steps, and by which call.
    calls: Vec<Vec<(Option<Span>, Option<String>)>>,
}

impl Recipe {
    /// Checks the syntax of Rhai.
    pub fn parse(name: &str, text: &str) -> Result<Self, Error> {
        let script = engine::compile(text)?;
        let (regions, script) = (Regions::of(&script, text)?, Script::Rhai(script));
        Ok(Self { name: name.to_owned(), text: text.to_owned(), regions, script })
    }

    /// Checks the syntax of a file, in the language that its name ends in.
    pub fn of_file(name: &str, text: &str) -> Result<Self, Error> {
        engine::check_length(text)?;
        let (regions, script) = match Path::new(name).extension().and_then(|it| it.to_str()) {
            Some("script" | "chill" | "py") => {
                let script = chill::Script::parse(text)?;
                (script.regions.clone(), Script::Chill(script))
            }
            Some("t" | "loopy") => {
                loopy::translate(text).map(|(rhai, regions)| (regions, Script::Loopy(rhai)))?
            }
            Some("lua") => {
                let message = format!(
                    "{name} is in Lua, as CHiLL's scripts for CUDA are, and Tilewright writes code for CPUs"
                );
                return Err(Error { problem: Problem::Script(message), span: None });
            }
            _ => return Self::parse(name, text),
        };
        Ok(Self { name: name.to_owned(), text: text.to_owned(), regions, script })
    }

    /// Runs the recipe at the point that `chooser` picks. Legality is left to [`Proposal::verify`].
    pub fn run(&self, setup: &Setup, chooser: impl Chooser + 'static) -> Run {
        self.run_boxed(setup, Box::new(chooser))
    }

    fn run_boxed(&self, setup: &Setup, chooser: Box<dyn Chooser>) -> Run {
        match &self.script {
            Script::Rhai(script) => self.run_rhai(script, setup, chooser),
            Script::Loopy(rhai) => rhai.run(&self.name, setup, chooser),
            Script::Chill(script) => {
                let translated = script.translate(&self.text, setup);
                translated.map_or_else(Run::failed, |rhai| rhai.run(&self.name, setup, chooser))
            }
        }
    }

    fn run_rhai(&self, script: &AST, setup: &Setup, chooser: Box<dyn Chooser>) -> Run {
        let session = Rc::new(RefCell::new(Session::new(setup.clone(), chooser)));
        let ended = engine::bound_to(&session, &self.name).run_ast(script);
        let mut session = session.borrow_mut();
        let outcome = ended.map_err(|cause| Error::of_run(&cause, &self.text)).map(|()| {
            let spans = |calls: &Vec<Origin>| {
                calls
                    .iter()
                    .map(|each| (error::span_at(each.position, &self.text), each.call.clone()))
                    .collect()
            };
            let calls = session.calls.iter().map(spans).collect();
            Proposal { drafts: std::mem::take(&mut session.setup.drafts), calls }
        });
        let steps_before = std::mem::take(&mut session.steps_before);
        Run { answers: std::mem::take(&mut session.answers), steps_before, outcome }
    }

    /// Runs the recipe with each open parameter at its default, and verifies the result.
    pub fn apply(&self, setup: &Setup) -> Result<Vec<Draft>, Error> {
        let run = self.run(setup, |question: &Question| question.default);
        run.check_names(&setup.fixed)?;
        run.outcome?.verify()
    }
}

impl Run {
    fn failed(error: Error) -> Self {
        Self { answers: Vec::new(), steps_before: Vec::new(), outcome: Err(error) }
    }

    /// Fails if the recipe ran to its end and never asked for one of the `fixed` parameters.
    pub fn check_names(&self, fixed: &Fixed) -> Result<(), Error> {
        let asked = self.answers.iter().map(|answer| &answer.question.name).collect_vec();
        match fixed.keys().find(|name| !asked.contains(name)) {
            Some(name) if self.outcome.is_ok() => {
                let known = error::choices("parameters", asked);
                let problem =
                    Problem::Setting(format!("the recipe has no parameter `{name}`; {known}"));
                Err(Error { problem, span: None })
            }
            _ => Ok(()),
        }
    }
}

impl Proposal {
    /// The drafts as the steps left them.
    pub fn drafts(&self) -> &[Draft] {
        &self.drafts
    }

    /// The drafts, if each computes what its region does.
    pub fn verify(self) -> Result<Vec<Draft>, Error> {
        for (draft, calls) in self.drafts.iter().zip(&self.calls) {
            draft.verify().map_err(|mut illegal| {
                let (span, call) = calls[illegal.step].clone();
                let primitive = draft.steps()[illegal.step].primitive.name();
                let call = call.as_deref().unwrap_or(primitive);
                illegal.message = illegal.message.replacen(primitive, call, 1);
                Error { span, problem: Problem::Illegal(Box::new(illegal)) }
            })?;
        }
        Ok(self.drafts)
    }
}

/// A recipe that takes the regions of one file to these drafts.
pub fn transcript(drafts: &[Draft]) -> String {
    let mut recipe = String::new();
    for draft in drafts.iter().filter(|draft| !draft.steps().is_empty()) {
        if drafts.len() > 1 {
            recipe += &format!("focus({:?});\n", draft.region().name);
        }
        recipe.extend(draft.steps().iter().map(|step| format!("{step}\n")));
    }
    recipe
}
