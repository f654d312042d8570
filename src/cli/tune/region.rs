//! Tunes the regions of a file one after another, each at every set of sizes.

use std::time::Duration;
use std::{env, fs, thread};

use itertools::Itertools;

use super::Tune;
use super::progress::Progress;
use super::spaces::{Space, Spaces};
use crate::cli::cluster::{Cluster, Remote};
use crate::cli::diagnostic::Diagnostic;
use crate::cli::measuring::Experiment;
use crate::cli::project::Project;
use crate::ir::{Point, Region, Routine};
use crate::measure::{self, Bench, Conditions, Inputs, Program, Stop};
use crate::model::Goal;
use crate::search::{
    self, Compilers, Ending, Executor, Folder, History, Journal, Limits, Search, Setting, Trial,
    Verdict,
};
use crate::toolchain::Toolchain;

/// More compiles at a time would leave the strategy choosing blind.
const MOST_COMPILES: usize = 8;
const LEAST_COMPILE_LIMIT: Duration = Duration::from_secs(30);

/// One run of `tune`.
pub struct Tuner<'a> {
    pub options: &'a Tune,
    pub project: &'a Project,
    pub spaces: Spaces<'a>,
    /// The versions of the compilers that may be chosen.
    pub compilers: Vec<String>,
    pub folder: &'a Folder,
    /// Where the trials run, unless here.
    pub cluster: Option<Cluster>,
    pub stop: Stop,
}

/// A region at one set of sizes.
#[derive(Clone)]
pub struct Case<'a> {
    pub region: &'a Region,
    /// The region's position among the project's drafts.
    pub position: usize,
    /// Which set of sizes, from 1, if the region has several.
    pub number: Option<usize>,
    /// The sizes, as far as they are known.
    pub sizes: Point,
}

impl Case<'_> {
    /// What messages and files call it.
    pub fn name(&self) -> String {
        let name = &self.region.name;
        self.number.map_or_else(|| name.clone(), |number| format!("{name}.{number}"))
    }
}

/// A case whose inputs are known, and whose journal is open.
struct Begun<'a> {
    case: Case<'a>,
    space: Space,
    setting: Setting,
    journal: Journal,
    progress: Progress,
}

/// A case whose search has ended.
pub struct Tuned<'a> {
    pub case: Case<'a>,
    pub setting: Setting,
    pub history: History,
    pub verdict: Verdict,
    /// The winner's code.
    pub kernel: Option<Routine>,
}

impl Tuned<'_> {
    /// The winning trial, unless none beats the original.
    pub fn winner(&self) -> Option<&Trial> {
        self.verdict.winner.map(|number| self.history.trial(number))
    }
}

impl<'a> Tuner<'a> {
    /// The cases that were tuned, and why the last of the others was not.
    pub fn tune_each(&self) -> (Vec<Tuned<'a>>, Option<Diagnostic>) {
        let (mut done, mut failure) = (Vec::new(), None);
        let (cases, mut left) = (self.cases(), self.options.budget);
        for (at, case) in cases.iter().enumerate() {
            let share = left / (cases.len() - at) as u32;
            let failed = match self.tune(case.clone(), share) {
                Ok(tuned) => {
                    // What a small space leaves unspent goes to the cases after it.
                    left -= match tuned.verdict.ending {
                        Ending::Budget => share,
                        _ => share.min(Duration::from_secs_f64(tuned.history.elapsed())),
                    };
                    done.push(tuned);
                    None
                }
                Err(failed) => Some(failed),
            };
            if self.stop.check().is_err() {
                let help = "the same command resumes the search";
                return (done, Some(Diagnostic::error("interrupted").help(help)));
            }
            if let Some(earlier) = failed.and_then(|failed| failure.replace(failed)) {
                earlier.emit();
            }
        }
        (done, failure)
    }

    fn cases(&self) -> Vec<Case<'a>> {
        let regions = self.project.drafts.iter().map(|draft| draft.region()).enumerate();
        let cases = regions.flat_map(|(position, region)| {
            let sets = self.options.target.size_sets(region).into_iter().zip(1..);
            let sets = sets.unique_by(|(set, _)| set.parameters.clone()).collect_vec();
            let several = sets.len() > 1;
            sets.into_iter().map(move |(sizes, number)| Case {
                region,
                position,
                number: several.then_some(number),
                sizes,
            })
        });
        cases.collect()
    }

    fn tune(&self, case: Case<'a>, budget: Duration) -> Result<Tuned<'a>, Diagnostic> {
        let (region, experiment) = (case.region, self.experiment(&case, budget));
        let explain = |cause| self.explain(region, cause);
        let progress = Progress::new(&case.name(), budget);
        if let Some(cluster) = &self.cluster {
            let mut remote =
                Remote::new(cluster, experiment, self.options.batch).map_err(explain)?;
            let begun = self.begin(case, remote.inputs(), progress)?;
            remote.resume(begun.journal.history());
            return self.search(begun, budget, remote.round_size(), remote);
        }
        let workshop = experiment.workshop(&self.folder.scratch(), &self.stop)?;
        let inputs = experiment.inputs(&workshop).map_err(explain)?;
        let begun = self.begin(case, &inputs, progress)?;
        let bench = Bench::new(region.clone().into(), inputs, workshop).map_err(explain)?;
        let compiles = thread::available_parallelism().map_or(1, usize::from).min(MOST_COMPILES);
        self.search(begun, budget, compiles, bench)
    }

    fn begin(
        &self,
        mut case: Case<'a>,
        inputs: &Inputs,
        progress: Progress,
    ) -> Result<Begun<'a>, Diagnostic> {
        case.sizes = inputs.point();
        let goal = Goal { sizes: case.sizes.clone(), threads: self.options.target.threads };
        let space = self.spaces.of(case.position, &goal)?;
        let setting = self.setting(case.region, inputs, &space)?;
        let path = self.folder.file(format!("{}.journal.jsonl", case.name()));
        let journal = Journal::open(&path, setting.clone())?;
        progress.begin(&setting, journal.history());
        Ok(Begun { case, space, setting, journal, progress })
    }

    /// Searches with so many compiles at a time.
    fn search(
        &self,
        begun: Begun<'a>,
        budget: Duration,
        compiles: usize,
        mut executor: impl Executor,
    ) -> Result<Tuned<'a>, Diagnostic> {
        let Begun { case, space, setting, mut journal, progress } = begun;
        progress.baseline(executor.baseline());
        let trials = self.options.trials.map_or(usize::MAX, |trials| trials as usize);
        let limits = Limits { budget, trials, compiles };
        let strategy = space.strategy.strategy(self.options.seed, &space.parts);
        let search = Search::new(&space.points, strategy, &mut executor, &mut journal, limits);
        let (verdict, winner) = search.run(|history| progress.trial(&setting, history))?;

        let history = journal.history().clone();
        if history.trials.is_empty() && verdict.ending != Ending::Interrupted {
            self.spaces.refusal().map_or(Ok(()), Err)?;
        }
        // The original itself may win, under another compiler.
        let kernel = winner.filter(|winner| !winner.recipe.is_empty()).map(|winner| winner.code);

        Ok(Tuned { case, setting, history, verdict, kernel })
    }

    fn experiment(&self, case: &Case, budget: Duration) -> Experiment {
        Experiment {
            project: self.project.clone(),
            region: case.region.clone(),
            sizes: case.sizes.clone(),
            program: self.program(),
            conditions: self.conditions(),
            compile_limit: LEAST_COMPILE_LIMIT.max(budget / 10),
        }
    }

    fn conditions(&self) -> Conditions {
        Conditions {
            cold: self.options.cold,
            threads: Some(self.options.target.threads).filter(|&threads| threads > 1),
            reassociate: self.options.input.reassociate,
            objective: self.options.objective.clone(),
        }
    }

    /// What gives the inputs, unless they are to be seeded.
    fn program(&self) -> Option<Program> {
        let Tune { build, run, target, .. } = self.options;
        let project =
            build.clone().zip(run.clone()).map(|(build, run)| Program::Project { build, run });
        project.or(self.project.program(target))
    }

    fn setting(
        &self,
        region: &Region,
        inputs: &Inputs,
        space: &Space,
    ) -> Result<Setting, Diagnostic> {
        let Project { source, toolchain, machine, .. } = self.project;
        let others = toolchain.sources.iter().map(|path| fs::read(path).ok()).collect_vec();
        let tool = fs::metadata(env::current_exe()?)?;
        let program = (&source.text, &region.site.reference, others, self.program());
        let Compilers { toolchains, switches } = &space.points.compilers;
        let choices =
            (toolchains.iter().map(Toolchain::words).collect_vec(), switches, &self.compilers);
        Ok(Setting {
            source: source.path.file_name().unwrap_or_default().display().to_string(),
            region: region.name.clone(),
            original: String::from_utf8_lossy(&region.site.original).into_owned(),
            digest: search::digest((
                program,
                &space.imports,
                choices,
                tool.len(),
                tool.modified()?,
            )),
            sizes: inputs.sizes(region),
            captured: inputs.captured,
            compiler: self.project.compiler()?,
            command: toolchain.words(),
            host: self.project.host(),
            target: machine.clone(),
            conditions: self.conditions(),
            recipes: space.recipes.clone(),
            fixed: self.options.parameters.fixed(),
        })
    }

    fn explain(&self, region: &Region, cause: measure::Error) -> Diagnostic {
        self.project.explain_failure(region, cause, self.options.build.is_none())
    }
}
