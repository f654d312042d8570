//! Which parts of a file a recipe is for. This is known before the file is read, so the file needs
//! no pragmas.

use std::fmt::{self, Display, Formatter};
use std::ops::RangeInclusive;

use itertools::Itertools;
use rhai::{AST, Dynamic, Map};
use serde::{Deserialize, Serialize};

use super::arguments::Argument;
use super::error::{Error, Problem};

const CONSTANT: &str = "REGIONS";

/// What a recipe says of its regions. It prints as the Rhai constant that says so, if anything.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Regions {
    /// The function that holds them.
    pub function: Option<Function>,
    /// Runs of the function's outermost loops, by number from 0. They rise and do not overlap.
    pub loops: Vec<RangeInclusive<usize>>,
    /// A label in the only region.
    pub label: Option<String>,
}

/// A function of the user's.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Function {
    /// By its name.
    Named(String),
    /// By its position, from 0, among those that have loops.
    Number(usize),
}

impl Function {
    pub(super) fn read(value: &Dynamic) -> Option<Self> {
        let number = || i64::read(value)?.try_into().ok().map(Self::Number);
        String::read(value).map(Self::Named).or_else(number)
    }
}

impl Regions {
    /// What a Rhai script's constant says.
    pub(super) fn of(script: &AST, text: &str) -> Result<Self, Error> {
        let mut constants = script.iter_literal_variables(true, false);
        let Some((.., value)) = constants.find(|(name, ..)| *name == CONSTANT) else {
            return Ok(Self::default());
        };
        Self::read(&value).ok_or_else(|| Error {
            problem: Problem::Script(format!(
                r#"{CONSTANT} must be a map such as #{{ function: "f", loops: [[0, 1], [2, 2]] }} or #{{ label: "L" }}, and name no loop twice"#
            )),
            span: text.find(CONSTANT).map(|at| at..at + CONSTANT.len()),
        })
    }

    fn read(value: &Dynamic) -> Option<Self> {
        let mut regions = Self::default();
        for (key, value) in Map::read(value)? {
            match key.as_str() {
                "function" => regions.function = Some(Function::read(&value)?),
                "label" => regions.label = Some(String::read(&value)?),
                "loops" => {
                    for ends in Vec::<Vec<i64>>::read(&value)? {
                        let (first, last) = ends.into_iter().collect_tuple()?;
                        regions.add_loops(first, last).ok()?;
                    }
                }
                _ => return None,
            }
        }
        Some(regions)
    }

    /// Makes a region of the loops from `first` to `last`.
    pub(super) fn add_loops(&mut self, first: i64, last: i64) -> Result<(), Problem> {
        if !(0..=last).contains(&first) {
            let message = format!("loops count up from 0, so {first} to {last} names none");
            return Err(Problem::Script(message));
        }
        let new = first as usize..=last as usize;
        let at = self.loops.partition_point(|other| other.end() < new.start());
        if let Some(other) = self.loops.get(at).filter(|other| other.start() <= new.end()) {
            let twice = other.start().max(new.start());
            return Err(Problem::Script(format!("loop {twice} has been chosen before")));
        }
        self.loops.insert(at, new);
        Ok(())
    }
}

impl Display for Regions {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let function = self.function.as_ref().map(|function| match function {
            Function::Named(name) => format!("function: {name:?}"),
            Function::Number(number) => format!("function: {number}"),
        });
        let ends = self.loops.iter().map(|each| [each.start(), each.end()]).collect_vec();
        let loops = (!ends.is_empty()).then(|| format!("loops: {ends:?}"));
        let label = self.label.as_ref().map(|label| format!("label: {label:?}"));
        match [function, loops, label].into_iter().flatten().join(", ") {
            none if none.is_empty() => Ok(()),
            entries => writeln!(f, "const {CONSTANT} = #{{ {entries} }};"),
        }
    }
}
