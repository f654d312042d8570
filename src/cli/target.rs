//! `--size` and `--threads`: what the code is made for.

use clap::Args;
use clap::builder::RangedU64ValueParser;
use itertools::Itertools;

use super::diagnostic::Diagnostic;
use super::options::assignment;
use super::project::Project;
use crate::ir::{Parameter, Point, Region};
use crate::model::Goal;

const MOST_THREADS: u64 = 4096;

// What the code is made for.
#[derive(Args, Clone)]
pub struct Target {
    /// The sizes to aim at, as in n=1000,m=500
    #[arg(long = "size", value_name = "NAME=N", value_delimiter = ',', value_parser = size)]
    pub sizes: Vec<(String, i64)>,
    /// How many OpenMP threads the code may use
    #[arg(long, value_name = "N", default_value_t = 1)]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..=MOST_THREADS))]
    pub threads: usize,
}

impl Target {
    /// Fails if no region has a size of a given name.
    pub fn check(&self, project: &Project) -> Result<(), Diagnostic> {
        let known = || project.drafts.iter().flat_map(|draft| &draft.region().parameters);
        let unknown =
            self.sizes.iter().find(|(name, _)| !known().any(|each| is_called(each, name)));
        let Some((name, _)) = unknown else { return Ok(()) };
        let help = match known().map(|each| &each.name).unique().join(", ") {
            none if none.is_empty() => "every bound in the source is a constant".to_owned(),
            names => format!("the sizes are {names}"),
        };
        let source = project.source.path.display();
        Err(Diagnostic::error(format!("no region of {source} has a size `{name}`")).help(help))
    }

    /// The sizes that are given for a region. Where a name comes again, another set starts.
    pub fn size_sets(&self, region: &Region) -> Vec<Point> {
        let (mut sets, mut names) = (vec![Point::default()], Vec::new());
        for (name, value) in &self.sizes {
            if names.contains(&name) {
                names.clear();
                sets.push(Point::default());
            }
            names.push(name);
            let number = region.parameters.iter().position(|each| is_called(each, name));
            let last = sets.len() - 1;
            sets[last].parameters.extend(number.map(|number| (number, *value)));
        }
        sets
    }

    /// What the model aims at in a region: the last size given, or else the one the source shows.
    pub fn goal(&self, region: &Region) -> Goal {
        let shown =
            region.parameters.iter().enumerate().filter_map(|(at, it)| Some((at, it.value?)));
        let given = self.size_sets(region).into_iter().flat_map(|set| set.parameters);
        let sizes = Point { parameters: shown.chain(given).collect(), levels: Vec::new() };
        Goal { sizes, threads: self.threads }
    }
}

fn is_called(parameter: &Parameter, name: &str) -> bool {
    parameter.name == name || parameter.spelling == name
}

/// Reads `name=integer`.
pub fn size(text: &str) -> Result<(String, i64), String> {
    let (name, value) = assignment(text)?;
    let limit = Parameter::LIMIT;
    let value = value.parse().ok().filter(|value| (-limit..=limit).contains(value));
    Ok((name, value.ok_or(format!("a size is an integer no further than {limit} from 0"))?))
}
