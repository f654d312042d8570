//! The state of one run of a recipe.

use std::collections::BTreeMap;

use rhai::{NativeCallContext, Position};

use super::Setup;
use super::arguments::Selection;
use super::choice::{Answer, Chooser, Question, Value};
use super::error::{Problem, choices, in_file};
use crate::transform::{Created, Draft, Primitive, Step};

/// How many steps, legality checks and parameters one run may take together. Each can cost far more
/// than the one operation that Rhai counts for it.
const EFFORT: usize = 2000;

/// Where a recipe asked for a step.
#[derive(Clone, Default)]
pub struct Origin {
    /// In the recipe's own text. For a call in an imported file, that of the `import`.
    pub position: Position,
    /// What it called, and where if that was in an imported file.
    pub call: Option<String>,
}

/// The drafts so far, and how the recipe came by them.
pub struct Session {
    /// Its drafts take the steps.
    pub setup: Setup,
    /// For each draft, where the recipe gave each step.
    pub calls: Vec<Vec<Origin>>,
    /// The choices so far.
    pub answers: Vec<Answer>,
    /// For each of them, how many steps had been taken when it was made.
    pub steps_before: Vec<usize>,
    /// The draft that statement numbers, labels and `region()` refer to.
    pub focus: Option<usize>,
    /// The call of the library that is under way.
    pub library_call: Option<Origin>,
    /// Whether an `unchecked` block is running.
    pub is_unchecked: bool,
    /// Each imported file, with the place in the recipe that led to it.
    pub imports: BTreeMap<String, Position>,
    chooser: Box<dyn Chooser>,
    effort: usize,
}

impl Session {
    /// A run that is about to begin.
    pub fn new(setup: Setup, chooser: Box<dyn Chooser>) -> Self {
        let calls = setup.drafts.iter().map(|draft| vec![Origin::default(); draft.steps().len()]);
        let focus = (setup.drafts.len() == 1 && setup.refused.is_empty()).then_some(0);
        Self {
            calls: calls.collect(),
            focus,
            setup,
            answers: Vec::new(),
            steps_before: Vec::new(),
            library_call: None,
            is_unchecked: false,
            imports: BTreeMap::new(),
            chooser,
            effort: 0,
        }
    }

    /// Where a call of the function `name` comes from.
    pub fn origin(&self, context: &NativeCallContext, name: &str) -> Origin {
        let position = context.call_position();
        let imported = context.call_source().and_then(|file| self.imports.get_key_value(file));
        self.library_call.clone().unwrap_or_else(|| match imported {
            Some((file, &import)) => Origin {
                position: import,
                call: Some(format!("{name} {}", in_file(file, position))),
            },
            None => Origin { position, call: Some(name.to_owned()) },
        })
    }

    /// The name of each region.
    pub fn region_names(&self) -> impl Iterator<Item = &str> {
        self.setup.drafts.iter().map(|draft| draft.region().name.as_str())
    }

    /// The position of the region with this name.
    pub fn region_named(&self, name: &str) -> Result<usize, Problem> {
        if self.setup.refused.iter().any(|each| each == name) {
            return Err(Problem::Script(format!(
                "region `{name}` was refused, for the reason above"
            )));
        }
        self.region_names().position(|each| each == name).ok_or_else(|| {
            let valid = choices("regions", self.region_names());
            Problem::Script(format!("there is no region `{name}`; {valid}"))
        })
    }

    /// The position of the region that is `named`, or else in focus.
    pub fn region(&self, named: Option<usize>) -> Result<usize, Problem> {
        named.or(self.focus).ok_or_else(|| {
            let valid = choices("regions", self.region_names());
            Problem::Script(format!(
                r#"say which region, with region("name") or focus("name"); {valid}"#
            ))
        })
    }

    /// The draft that holds the selection.
    pub fn draft(&self, selection: &Selection) -> Result<&Draft, Problem> {
        Ok(&self.setup.drafts[self.region(selection.region)?])
    }

    /// Takes a step.
    pub fn apply(
        &mut self,
        Selection { region, statements }: Selection,
        primitive: Primitive,
        call: Origin,
    ) -> Result<Created, Problem> {
        self.spend()?;
        if primitive.is_unchecked() && !self.is_unchecked {
            return Err(Problem::Script(format!(
                "{} cannot be verified, so it runs only inside unchecked(|| {{ ... }})",
                primitive.name()
            )));
        }
        let region = self.region(region)?;
        let draft = &mut self.setup.drafts[region];
        let created = draft.apply(Step { statements, primitive })?;
        self.calls[region].push(call);
        Ok(created)
    }

    /// The value of a parameter: the one it was given before, the user's, or the chooser's.
    pub fn ask(&mut self, mut question: Question) -> Result<Value, Problem> {
        self.spend()?;
        let name = question.name.clone();
        if let Some(text) = self.setup.fixed.get(&name) {
            let default = &question.options[question.default];
            let value = default.parse_like(text).ok_or_else(|| {
                Problem::Setting(format!("`{name}` must be {}, not `{text}`", default.kind()))
            })?;
            question = Question { options: vec![value], default: 0, ..question };
        }
        match self.answers.iter().find(|answer| answer.question.name == name) {
            Some(earlier) if earlier.question == question => Ok(earlier.value().clone()),
            Some(_) => Err(Problem::Script(format!(
                "the parameter `{name}` is already declared with other options; give this one its own name"
            ))),
            None => {
                let open = question.options.len() > 1;
                let choice = if open { self.chooser.choose(&question) } else { 0 };
                let value = question.options[choice].clone();
                self.answers.push(Answer { question, choice });
                self.steps_before.push(self.calls.iter().map(Vec::len).sum());
                Ok(value)
            }
        }
    }

    /// Counts one costly call against the limit.
    pub fn spend(&mut self) -> Result<(), Problem> {
        self.effort += 1;
        if self.effort > EFFORT {
            return Err(Problem::Script(format!(
                "the recipe has not ended after {EFFORT} steps, checks and parameters"
            )));
        }
        Ok(())
    }
}
