//! CHiLL's scripts. Their numbers mean something only beside a nest, so the commands are tried on
//! its draft, and the steps that they come to are written down as Rhai.

mod commands;
mod copies;
mod grouping;
mod levels;
mod maps;
mod nest;
mod pieces;
mod syntax;
mod unroll;
mod values;

use itertools::Itertools;
use rhai::Dynamic;

use self::nest::Nest;
use self::syntax::{Expression, Kind, Line};
use self::values::{Value, Variables};
use super::Setup;
use super::arguments::{Argument, Arguments, argument};
use super::error::{Error, Problem};
use super::regions::{Function, Regions};
use super::translation::Translation;

type Result<T> = std::result::Result<T, Problem>;

/// The lines that are about files, and not about a nest.
const SETTINGS: [&str; 7] =
    ["source", "procedure", "loop", "dest", "destination", "format", "effort"];

argument!(Function, "a name or a number", |value| Function::read(value));

/// A script whose syntax is sound, and whose commands all exist.
#[derive(Debug, Clone)]
pub struct Script {
    lines: Vec<Line>,
    /// The file that it names.
    pub source: Option<String>,
    /// The loops that it names.
    pub regions: Regions,
}

impl Script {
    pub fn parse(text: &str) -> std::result::Result<Self, Error> {
        let mut lines = syntax::parse(text)?;
        lines.truncate(lines.iter().position(|line| line.name == "exit").unwrap_or(lines.len()));
        let mut script = Self { lines: Vec::new(), source: None, regions: Regions::default() };
        let mut variables = Variables::new();
        for line in &lines {
            script.note(line, &mut variables).map_err(|problem| line.error(problem))?;
        }
        Ok(Self { lines, ..script })
    }

    /// Takes in what a line says that must be known before the source is read.
    fn note(&mut self, line: &Line, variables: &mut Variables) -> Result<()> {
        let given = match &line.kind {
            Kind::Command(given) => given,
            Kind::Assignment(value) => {
                // One that has no value yet is refused in its turn, if it has none then.
                variables.value(value).into_iter().for_each(|it| variables.set(&line.name, it));
                return Ok(());
            }
        };
        match line.name.as_str() {
            "source" => self.source = Some(arguments("source(file)", given, variables)?.last()?),
            "procedure" if self.regions.function.is_some() => {
                return Err(Problem::Script("a script is for one procedure".into()));
            }
            "procedure" => {
                self.regions.function =
                    Some(arguments("procedure(name)", given, variables)?.last()?)
            }
            "loop" => {
                let (first, last) = loop_numbers(given, variables)?;
                self.regions.add_loops(first, last)?;
            }
            name if SETTINGS.contains(&name) => {}
            name => drop(commands::find(name)?),
        }
        Ok(())
    }

    /// The steps that the commands come to on these drafts. `text` is the script's own.
    pub fn translate(&self, text: &str, setup: &Setup) -> std::result::Result<Translation, Error> {
        let (mut rhai, mut variables, mut nest) = (Translation::default(), Variables::new(), None);
        rhai.text = self.regions.to_string();
        let mut is_assigning = false;
        for line in &self.lines {
            rhai.begin(&line.span, &line.name);
            let said = self.follow(line, setup, &mut variables, &mut nest);
            let said = said.map_err(|problem| line.error(problem))?;
            if !(said.is_empty() && SETTINGS.contains(&line.name.as_str())) {
                let was_assigning =
                    std::mem::replace(&mut is_assigning, matches!(line.kind, Kind::Assignment(_)));
                let gap = if was_assigning && is_assigning { "" } else { "\n" };
                rhai.line(format!(
                    "{gap}// {}",
                    text[line.span.clone()].split_whitespace().format(" ")
                ));
            }
            said.into_iter().for_each(|each| rhai.line(each));
        }
        Ok(rhai)
    }

    /// Does what a line says, and gives the Rhai for it.
    fn follow(
        &self,
        Line { name, kind, .. }: &Line,
        setup: &Setup,
        variables: &mut Variables,
        nest: &mut Option<Nest>,
    ) -> Result<Vec<String>> {
        variables.statements = nest.as_ref().map_or(0, |nest| nest.statements.len());
        let given = match kind {
            Kind::Command(given) => given,
            Kind::Assignment(value) => return assign(name, value, setup, variables),
        };
        if name == "loop" {
            let (first, _) = loop_numbers(given, variables)?;
            let at = self.regions.loops.iter().position(|each| *each.start() as i64 == first);
            let draft = at
                .filter(|_| setup.drafts.len() == self.regions.loops.len())
                .map(|at| &setup.drafts[at]);
            let draft = draft
                .ok_or(Problem::Script("not all of the script's loops could be read".into()))?;
            *nest = Some(Nest::new(draft.clone()));
            let focus =
                (setup.drafts.len() > 1).then(|| format!("focus({:?});", draft.region().name));
            return Ok(focus.into_iter().collect());
        }
        if SETTINGS.contains(&name.as_str()) {
            return Ok(Vec::new());
        }
        let nest = match (nest, &setup.drafts[..]) {
            (Some(nest), _) => nest,
            (none, [only]) if self.regions.loops.is_empty() => none.insert(Nest::new(only.clone())),
            _ => {
                return Err(Problem::Script(format!(
                    "say which loop is meant before {name}, as in loop(0)"
                )));
            }
        };
        variables.statements = nest.statements.len();
        let (usage, command) = commands::find(name)?;
        let mut arguments = arguments(usage, given, variables)?;
        command(nest, &mut arguments)?;
        arguments.finish()?;
        Ok(std::mem::take(&mut nest.rhai))
    }
}

impl Line {
    fn error(&self, problem: Problem) -> Error {
        Error { problem, span: Some(self.span.clone()) }
    }
}

fn arguments(
    usage: &'static str,
    given: &[Expression],
    variables: &Variables,
) -> Result<Arguments> {
    Ok(Arguments::new(usage, variables.values(given)?.into_iter().map(Value::into)))
}

fn loop_numbers(given: &[Expression], variables: &Variables) -> Result<(i64, i64)> {
    let mut arguments = arguments("loop(first, last)", given, variables)?;
    let first = arguments.required()?;
    let last = arguments.optional()?.unwrap_or(first);
    arguments.finish().map(|()| (first, last))
}

/// An integer variable is a parameter that `--set` can fix.
fn assign(
    name: &str,
    value: &Expression,
    setup: &Setup,
    variables: &mut Variables,
) -> Result<Vec<String>> {
    let (value, said) = match (variables.value(value)?, setup.fixed.get(name)) {
        (Value::Integer(_), Some(text)) => {
            let wrong = |_| Problem::Setting(format!("`{name}` must be an integer, not `{text}`"));
            (Value::Integer(text.parse().map_err(wrong)?), vec![format!("param({name:?}, 0);")])
        }
        (value, _) => (value, Vec::new()),
    };
    variables.set(name, value);
    Ok(said)
}
