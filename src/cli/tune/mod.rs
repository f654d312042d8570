//! `tilewright tune`

mod build;
mod compilers;
mod file;
mod findings;
mod progress;
mod region;
mod results;
mod spaces;
mod summary;

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use itertools::Itertools;
use serde_json::json;

use super::cluster::{self, Slurm};
use super::diagnostic::Diagnostic;
use super::options::{Input, Parameters};
use super::target::Target;
use super::{files, measuring, report};
use crate::measure::{Checkout, Event, Stop};
use crate::recipe::Recipe;
use crate::search::{Folder, Kind};
use build::{Build, Commands};
use compilers::Alternatives;
use file::{File, Outcome};

/// What the report folder of several files is named after.
const PROJECT: &str = "project";
const LONGEST_BUDGET: Duration = Duration::from_secs(365 * 24 * 3600);

/// Search the model's variants, or a recipe's space, by timing them, and write the fastest
#[derive(Args, Clone)]
#[command(mut_arg("source", |it| it.index(1)), mut_arg("flags", |it| it.index(3)))]
pub struct Tune {
    /// Search this recipe's parameters, in place of the model's variants
    #[arg(long, value_name = "FILE")]
    recipe: Option<PathBuf>,
    #[command(flatten)]
    parameters: Parameters,
    #[command(flatten)]
    target: Target,
    /// How long to search, as in 90s or 5m. Time in a resumed journal counts
    #[arg(long, value_name = "TIME", default_value = "60s", value_parser = budget)]
    budget: Duration,
    /// Build at most this many variants of each region
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    trials: Option<u32>,
    /// How to pick the next point
    #[arg(long, value_enum, default_value_t = Kind::Surrogate)]
    strategy: Kind,
    /// The seed of the strategy's random choices
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Empty the caches before each run
    #[arg(long)]
    cold: bool,
    /// Minimise the count of this perf event, such as cache-misses, in place of time
    #[arg(long, value_name = "EVENT")]
    objective: Option<Event>,
    #[command(flatten)]
    alternatives: Alternatives,
    /// Tune inside a project: the shell command that builds a copy of the current folder
    #[arg(long, value_name = "COMMAND", requires = "run", conflicts_with = "sizes")]
    build: Option<String>,
    /// The shell command that runs what --build has built
    #[arg(long, value_name = "COMMAND", requires = "build")]
    run: Option<String>,
    /// Print the size of the space, and build nothing
    #[arg(long, conflicts_with = "slurm")]
    dry_run: bool,
    /// Where the journal, the trials and the winner go [default: reports/NAME]
    #[arg(long, value_name = "FOLDER")]
    report: Option<PathBuf>,
    /// Where to write the winning source [default: the report folder]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: Input,
    /// Further files of the project to tune
    #[arg(index = 2, value_name = "MORE", requires = "build", conflicts_with = "output")]
    more: Vec<PathBuf>,
    #[command(flatten)]
    slurm: Slurm,
    /// How many trials a job gets
    #[arg(long, value_name = "N", requires = "slurm", default_value_t = 8)]
    #[arg(value_parser = cluster::count())]
    batch: usize,
}

impl Tune {
    pub fn run(mut self) -> Result<(), Diagnostic> {
        self.input.aim_at(&self.recipe()?)?;
        if !self.input.reassociate {
            self.alternatives.check_exactness()?;
        }
        let sources = [&self.input.source].into_iter().chain(&self.more).map(PathBuf::as_path);
        let sources = sources.unique_by(|it| it.canonicalize().unwrap_or(it.into())).collect_vec();
        let commands = self.build.as_deref().zip(self.run.as_deref());
        let commands = commands.filter(|_| !self.dry_run);
        let read = commands.is_none().then(|| self.open(&sources, None)).transpose()?;
        if self.dry_run {
            let counts = read.iter().flatten().map(File::count_points).flatten_ok();
            return files::print(summary::of_spaces(
                &counts.collect::<Result<Vec<_>, _>>()?,
                self.json,
            )?);
        }
        let named = if let [only] = sources[..] { only } else { Path::new(PROJECT) };
        let path = report::folder_for(self.report.as_deref(), named);
        let (folder, stop) = (Folder::lock(&path)?, measuring::stop_on_signals()?);
        let build = commands
            .map(|(build, run)| Build::new(Commands { build, run }, &sources, &folder, &stop));
        let build = build.transpose()?;
        let mut read = read.map_or_else(|| self.open(&sources, build.as_ref()), Ok)?;
        let outcomes = match read.len() {
            1 => vec![(sources[0], read.remove(0).tune(&folder, &path, &stop)?)],
            _ => self.tune_each(&sources, read, &path, &stop),
        };
        // A cluster's login node is no place to run the project.
        self.conclude(outcomes, build.filter(|_| !stop.is_interrupted() && !self.slurm.is_wanted()))
    }

    fn recipe(&self) -> Result<Option<Recipe>, Diagnostic> {
        self.recipe.as_deref().map(files::read_recipe).transpose()
    }

    fn open(&self, sources: &[&Path], build: Option<&Build>) -> Result<Vec<File>, Diagnostic> {
        let each = sources.iter().map(|&source| {
            let mut options = self.clone();
            options.input.source = source.to_owned();
            let project = match build {
                Some(build) => build.open(&mut options.input)?,
                None => options.input.open()?,
            };
            File::new(options, project)
        });
        each.collect()
    }

    /// Tunes several files, each in a folder of its own, with its regions' share of the budget.
    fn tune_each<'a>(
        &self,
        sources: &[&'a Path],
        read: Vec<File>,
        root: &Path,
        stop: &Stop,
    ) -> Vec<(&'a Path, Outcome)> {
        let regions: usize = read.iter().map(|file| file.project.drafts.len()).sum();
        let each = sources.iter().zip(read).take_while(|_| !stop.is_interrupted()).map(
            |(&source, mut file)| {
                file.options.budget =
                    self.budget * file.project.drafts.len() as u32 / regions as u32;
                let tuned =
                    Checkout::place_of(source).map_err(Diagnostic::from).and_then(|place| {
                        let path = root.join(place.to_string_lossy().replace(['/', '.'], "-"));
                        file.tune(&Folder::lock(&path)?, &path, stop)
                    });
                let failed =
                    |cause| Outcome { summary: json!(null), winner: None, failure: Some(cause) };
                (source, tuned.unwrap_or_else(failed))
            },
        );
        each.collect()
    }

    /// Tries the winners in their project, and prints what is left to say.
    fn conclude(
        &self,
        outcomes: Vec<(&Path, Outcome)>,
        build: Option<Build>,
    ) -> Result<(), Diagnostic> {
        let winners =
            outcomes.iter().filter_map(|(source, it)| Some((*source, it.winner.as_deref()?)));
        let winners = winners.collect_vec();
        let tried =
            build.filter(|_| !winners.is_empty()).map(|it| it.try_winners(&winners, self.budget));
        let runs = tried.as_ref().and_then(|tried| tried.as_ref().ok());
        if self.json {
            let mut summary = match &outcomes[..] {
                [(_, only)] if self.more.is_empty() => only.summary.clone(),
                _ => json!({"sources": outcomes.iter().map(|(_, it)| &it.summary).collect_vec()}),
            };
            summary["program"] = json!(runs);
            files::print(format!("{summary:#}\n"))?;
        } else if let Some(runs) = runs {
            files::print(runs.as_text())?;
        }
        let failures = outcomes.into_iter().filter_map(|(_, outcome)| outcome.failure);
        Diagnostic::fail_on(failures.chain(tried.and_then(Result::err)))
    }
}

fn budget(text: &str) -> Result<Duration, String> {
    let budget = humantime::parse_duration(text).ok();
    let sensible = budget.filter(|budget| !budget.is_zero() && *budget <= LONGEST_BUDGET);
    sensible.ok_or_else(|| "write a time with its unit, such as 90s, 5m or 2h".to_owned())
}
