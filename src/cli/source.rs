//! Reading the regions that the options and a recipe ask for.

use std::path::Path;

use itertools::Itertools;

use super::diagnostic::Diagnostic;
use crate::frontend::{self, Error, Refusal, Source};
use crate::ir::Region;
use crate::recipe::{Function, Recipe, Regions};
use crate::toolchain::Toolchain;

/// Why a file gave no regions.
#[derive(Debug, thiserror::Error)]
pub enum Unread {
    #[error(transparent)]
    Frontend(#[from] Error),
    /// The recipe singles out none of these functions.
    #[error("{reason}")]
    Unclear { reason: String, functions: Vec<String> },
}

impl Unread {
    /// With its remedy.
    pub fn explain(self) -> Diagnostic {
        let Self::Unclear { reason, functions } = &self else { return self.into() };
        let functions = functions.join(", ");
        Diagnostic::error(reason)
            .help(format!("name one with --function; those with loops are {functions}"))
    }
}

/// What the recipes say of the regions. Those that say anything must agree.
pub fn wanted_by<'a>(recipes: impl IntoIterator<Item = &'a Recipe>) -> Result<Regions, Diagnostic> {
    let mut naming = recipes.into_iter().filter(|recipe| recipe.regions != Regions::default());
    let Some(first) = naming.next() else { return Ok(Regions::default()) };
    match naming.find(|other| {
        (&other.regions.function, &other.regions.loops)
            != (&first.regions.function, &first.regions.loops)
    }) {
        Some(other) => Err(Diagnostic::error(format!(
            "{} and {} are for different loops",
            first.name, other.name
        ))),
        None => Ok(first.regions.clone()),
    }
}

/// `function` is the one that `--function` names. It comes before the recipe's.
pub fn read(
    path: &Path,
    toolchain: &Toolchain,
    function: Option<&str>,
    wanted: &Regions,
) -> Result<Source, Unread> {
    let read =
        |function: Option<&str>| frontend::read_nests(path, toolchain, function, &wanted.loops);
    let (named, number) = match &wanted.function {
        Some(Function::Named(name)) => (Some(name.as_str()), None),
        Some(Function::Number(number)) => (None, Some(*number)),
        None => (None, None),
    };
    let has_label = |region: &Result<Region, Refusal>| {
        let mut statements = region.iter().flat_map(|region| &region.statements);
        statements
            .any(|statement| wanted.label.iter().any(|label| statement.labels.contains(label)))
    };
    let mut source = match read(function.or(named)) {
        Err(Error::NoRegion { functions, .. })
            if *wanted != Regions::default() && !functions.is_empty() =>
        {
            let holder = || {
                functions
                    .iter()
                    .find(|name| read(Some(name)).is_ok_and(|it| it.regions.iter().any(has_label)))
            };
            let chosen = match number {
                Some(number) => functions.get(number),
                None => functions.iter().exactly_one().ok().or_else(holder),
            };
            read(Some(chosen.ok_or_else(|| unclear(path, wanted, &functions))?))?
        }
        other => other?,
    };
    if source.regions.iter().any(has_label) {
        source.regions.retain(has_label);
    }
    Ok(source)
}

fn unclear(path: &Path, wanted: &Regions, functions: &[String]) -> Unread {
    let path = path.display();
    let reason = match (&wanted.function, &wanted.label) {
        (Some(Function::Number(number)), _) => format!("{path} has no procedure {number}"),
        (_, Some(label)) => format!("no loop that can be read in {path} has the label {label}"),
        _ => format!("the recipe does not say which function of {path} it is for"),
    };
    Unread::Unclear { reason, functions: functions.to_vec() }
}
