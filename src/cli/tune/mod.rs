//! `tilewright tune`

mod findings;
mod progress;
mod region;
mod results;
mod spaces;
mod summary;

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use super::cluster::{self, Slurm};

use super::diagnostic::Diagnostic;
use super::options::{Input, Parameters};
use super::project::Project;
use super::target::Target;
use super::{files, measuring, report};
use crate::search::{self, Folder, Kind};
use region::Tuner;
use results::Results;
use spaces::Spaces;

const LONGEST_BUDGET: Duration = Duration::from_secs(365 * 24 * 3600);

/// Search the model's variants, or a recipe's space, by timing them, and write the fastest
#[derive(Args)]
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
    /// Take inputs from a project: the shell command that builds a copy of the current folder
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
    #[command(flatten)]
    slurm: Slurm,
    /// How many trials a job gets
    #[arg(long, value_name = "N", requires = "slurm", default_value_t = 8)]
    #[arg(value_parser = cluster::count())]
    batch: usize,
}

impl Tune {
    pub fn run(mut self) -> Result<(), Diagnostic> {
        let mut project = self.input.open()?;
        project.warn_of_refusals()?;
        self.target.check(&project)?;
        let spaces = Spaces::new(&self, &project)?;
        if self.dry_run {
            return self.count_points(&project, &spaces);
        }
        let path = report::folder_for(self.report.as_deref(), &project.source.path);
        let folder = Folder::lock(&path)?;
        // What is wrong with the command is told before any wait in a queue.
        Results::new(&self, &project, &folder)?;
        let stop = measuring::stop_on_signals()?;
        let needs = (self.target.threads, &[][..]);
        let cluster = self.slurm.connect(&mut self.input, &mut project, needs, &folder, &stop)?;
        let results = Results::new(&self, &project, &folder)?;
        let spaces = Spaces::new(&self, &project)?;
        let tuner =
            Tuner { options: &self, project: &project, spaces, folder: &folder, cluster, stop };
        let (tuned, failure) = tuner.tune_each();
        if !tuned.is_empty() {
            results.write(&tuned)?;
            let searches = findings::searches(&self, &project, &tuned, &results.recipe);
            report::save_searches(&path, searches)?;
            files::print(match self.json {
                true => summary::as_json(&tuned, &results)?,
                false => summary::as_text(&tuned, &results),
            })?;
        }
        failure.or_else(|| summary::wrong_results(&tuned)).map_or(Ok(()), Err)
    }

    fn count_points(&self, project: &Project, spaces: &Spaces) -> Result<(), Diagnostic> {
        let mut counts = Vec::new();
        for (position, draft) in project.drafts.iter().enumerate() {
            let space = spaces.of(position, &self.target.goal(draft.region()))?;
            counts.push((&*draft.region().name, search::census(&*space.points, self.seed)));
        }
        files::print(summary::of_spaces(&counts, self.json)?)
    }
}

fn budget(text: &str) -> Result<Duration, String> {
    let budget = humantime::parse_duration(text).ok();
    let sensible = budget.filter(|budget| !budget.is_zero() && *budget <= LONGEST_BUDGET);
    sensible.ok_or_else(|| "write a time with its unit, such as 90s, 5m or 2h".to_owned())
}
