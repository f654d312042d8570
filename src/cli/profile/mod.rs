//! `tilewright profile`

mod profiler;
mod request;
mod sweep;

use std::env;
use std::path::PathBuf;

use clap::Args;
use itertools::Itertools;
use serde_json::json;

use super::cluster::Slurm;
use super::diagnostic::Diagnostic;
use super::options::{Input, Parameters, shell_line};
use super::project::Project;
use super::target::Target;
use super::{files, measuring, report};
use crate::machine::Machine;
use crate::measure::{Conditions, Event, Failure};
use crate::recipe::{Question, Recipe};
use crate::report::Profile;
use crate::search::Folder;
use crate::transform::Draft;
use profiler::Profiler;
pub use request::Request;
use sweep::Sweep;

const MODEL: &str = "Modelled misses are the cost model's estimates, and no measurement.";
const SIMULATION: &str = "Simulated misses are cachegrind's, for one run, with no prefetching and \
    without the C library's share. On x86-64 that code is built with -mno-avx512f, as valgrind \
    cannot run AVX-512: it has the same loops, with narrower instructions.";

/// Time and count the original beside what recipes make of it
#[derive(Args)]
pub struct Compare {
    /// A recipe to set beside the original; may be given several times
    #[arg(long = "recipe", value_name = "FILE")]
    recipes: Vec<PathBuf>,
    #[command(flatten)]
    parameters: Parameters,
    #[command(flatten)]
    target: Target,
    /// Run sizes through a range, as in m,n=100..1000:100; with no step they double
    #[arg(long, value_name = "NAMES=FROM..TO[:STEP]")]
    sweep: Option<Sweep>,
    /// What to count, by perf's names or raw codes [default: cycles, instructions, misses, faults]
    #[arg(long, value_name = "EVENT", value_delimiter = ',')]
    events: Vec<Event>,
    /// Also get cache misses from valgrind's cachegrind, which is slow
    #[arg(long)]
    simulate: bool,
    /// Empty the caches before each run
    #[arg(long)]
    cold: bool,
    /// Where the report and the table go [default: reports/NAME]
    #[arg(long, value_name = "FOLDER")]
    report: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    slurm: Slurm,
}

/// A recipe, and the draft of each region that it makes.
type Applied = (Recipe, Vec<Draft>);

impl Compare {
    pub fn run(mut self) -> Result<(), Diagnostic> {
        if let Some(sweep) = &self.sweep {
            self.target.sizes = sweep.sizes(&self.target.sizes);
        }
        if self.events.is_empty() {
            self.events = Event::usual();
        }
        self.events = self.events.into_iter().unique().collect();
        let recipes: Vec<_> =
            self.recipes.iter().unique().map(|path| files::read_recipe(path)).try_collect()?;
        self.input.aim_at(&recipes)?;
        let mut project = self.input.open()?;
        project.warn_of_refusals()?;
        self.target.check(&project)?;
        let mut applied = self.apply(&project, &recipes)?;
        let path = report::folder_for(self.report.as_deref(), &project.source.path);
        let folder = Folder::lock(&path)?;
        let stop = measuring::stop_on_signals()?;
        let needs = (self.target.threads, &self.events[..]);
        let cluster = self.slurm.connect(&mut self.input, &mut project, needs, &folder, &stop)?;
        if cluster.is_some() {
            applied = self.apply(&project, &recipes)?;
        }
        let mut profile = self.describe(&project, &applied)?;
        let profiler = Profiler {
            options: &self,
            project: &project,
            applied: &applied,
            folder: &folder,
            cluster,
            stop,
        };
        let ended = profiler.read_each(&mut profile);
        if profile.readings.is_empty() {
            return ended;
        }
        report::save_profile(&path, &profile)?;
        let names = [report::PROFILE_PAGE, report::READINGS];
        let [page, table] = names.map(|name| path.join(name).display().to_string());
        files::print(if self.json {
            let mut json = profile.to_json();
            json["files"] = json!({"report": page, "table": table});
            format!("{json:#}\n")
        } else {
            format!("{}report: {page}\ntable: {table}\n", profile.to_text())
        })?;
        ended?;
        // An entry test that fails is an answer, and no fault.
        let faulty = profile.readings.iter().flatten().find_map(|reading| {
            let fault = reading.timing.as_ref().err().filter(|it| **it != Failure::Declined)?;
            Some(Diagnostic::error(format!("the code for {} {fault}", reading.code)))
        });
        faulty.map_or(Ok(()), Err)
    }

    /// Each recipe takes the `--set` values that it asks for, and some recipe must ask for each.
    fn apply(&self, project: &Project, recipes: &[Recipe]) -> Result<Vec<Applied>, Diagnostic> {
        let (fixed, mut applied, mut asked) = (self.parameters.fixed(), Vec::new(), Vec::new());
        for recipe in recipes {
            let run = recipe.run(&project.setup(fixed.clone()), |it: &Question| it.default);
            asked.extend(run.answers.into_iter().map(|answer| answer.question.name));
            let drafts = run.outcome.and_then(|proposal| proposal.verify());
            let drafts = drafts.map_err(|error| project.explain(recipe, error))?;
            applied.push((recipe.clone(), drafts));
        }
        let Some(name) = fixed.keys().find(|name| !asked.contains(name)) else {
            return Ok(applied);
        };
        let known = asked.iter().unique().join(", ");
        let help = (!known.is_empty()).then(|| format!("they have {known}"));
        Err(Diagnostic::error(format!("no --recipe has a parameter `{name}`")).help_if_any(help))
    }

    fn conditions(&self) -> Conditions {
        let threads = Some(self.target.threads).filter(|&threads| threads > 1);
        Conditions {
            cold: self.cold,
            threads,
            reassociate: self.input.reassociate,
            objective: None,
        }
    }

    /// A profile with no readings yet.
    fn describe(&self, project: &Project, applied: &[Applied]) -> Result<Profile, Diagnostic> {
        let peaks = project.peaks();
        let failure = peaks.as_ref().err().map(|it| format!("Peaks were not measured: {it}"));
        let notes = [MODEL].into_iter().chain(self.simulate.then_some(SIMULATION));
        let nests = project.drafts.iter().map(Draft::region).map(|region| {
            let nest = String::from_utf8_lossy(&region.site.original);
            (format!("Original of {}", region.name), nest.into_owned())
        });
        let recipes = applied.iter().map(|(recipe, _)| (recipe.name.clone(), recipe.text.clone()));
        Ok(Profile {
            source: project.source.path.file_name().unwrap_or_default().display().to_string(),
            replay: shell_line(env::args_os().skip(1)),
            machine: Machine { peaks: peaks.ok(), ..project.host() },
            compiler: project.compiler()?,
            command: project.toolchain.words(),
            conditions: self.conditions(),
            events: self.events.iter().map(|event| event.name.clone()).collect(),
            absent: project.uncountable(&self.events),
            notes: notes.map(String::from).chain(failure).collect(),
            listings: nests.chain(recipes).collect(),
            readings: Vec::new(),
        })
    }
}
