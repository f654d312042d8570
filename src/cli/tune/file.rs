//! Tunes one source file, and writes its results.

use std::path::{Path, PathBuf};

use super::region::Tuner;
use super::results::Results;
use super::spaces::Spaces;
use super::{Tune, findings, summary};
use crate::cli::diagnostic::Diagnostic;
use crate::cli::project::Project;
use crate::cli::{files, report};
use crate::measure::Stop;
use crate::search::{self, Census, Folder};

/// The file in the report folder that describes what a project's flags aim at.
const MACHINE: &str = "machine.toml";

/// A source that has been read, and the options as they apply to it.
pub struct File {
    pub options: Tune,
    pub project: Project,
}

/// What became of a file.
pub struct Outcome {
    pub summary: serde_json::Value,
    /// The new source, unless it is the old one.
    pub winner: Option<PathBuf>,
    pub failure: Option<Diagnostic>,
}

impl File {
    /// Fails on whatever is wrong with the command, before any variant is built.
    pub fn new(options: Tune, project: Project) -> Result<Self, Diagnostic> {
        project.warn_of_refusals()?;
        options.target.check(&project)?;
        Spaces::new(&options, &project)?;
        let spared = project.drafts.iter().filter_map(|draft| project.reason_to_spare(draft));
        spared.filter(|_| options.recipe.is_none()).for_each(Diagnostic::emit);
        Ok(Self { options, project })
    }

    /// The size of each region's space.
    pub fn count_points(&self) -> Result<Vec<(String, Census)>, Diagnostic> {
        let spaces = Spaces::new(&self.options, &self.project)?;
        let each = self.project.drafts.iter().enumerate().map(|(position, draft)| {
            let space = spaces.of(position, &self.options.target.goal(draft.region()))?;
            Ok((draft.region().name.clone(), search::census(&space.points, self.options.seed)))
        });
        each.collect()
    }

    /// Searches, writes into `folder`, which is at `path`, and prints the verdict unless JSON is wanted.
    pub fn tune(self, folder: &Folder, path: &Path, stop: &Stop) -> Result<Outcome, Diagnostic> {
        let Self { mut options, mut project } = self;
        // What is wrong with the command is told before any wait in a queue.
        Results::new(&options, &project, folder)?;
        let objective = options.objective.as_slice();
        let needs = (options.target.threads, objective);
        let cluster =
            options.slurm.connect(&mut options.input, &mut project, needs, folder, stop)?;
        if let Some((name, why)) = project.uncountable(objective).pop_first() {
            let error = Diagnostic::error(format!("cannot count {name}: {why}"));
            return Err(error.help("without --objective, time is the objective"));
        }
        if options.build.is_some() && options.input.machine.is_none() {
            // A project may lack the -march=native that `apply` would assume.
            files::write_atomically(&folder.file(MACHINE), project.machine.to_toml())?;
            options.input.machine = Some(folder.file(MACHINE));
        }
        let compilers = match cluster {
            Some(_) => Vec::new(),
            None => options.alternatives.versions(&project.toolchain)?,
        };
        let (options, project, stop) = (&options, &project, stop.clone());
        let (results, spaces) =
            (Results::new(options, project, folder)?, Spaces::new(options, project)?);
        let (tuned, failure) =
            Tuner { options, project, spaces, compilers, folder, cluster, stop }.tune_each();
        if tuned.is_empty() {
            return Err(failure.expect("a file has a region"));
        }
        results.write(&tuned)?;
        report::save_searches(path, findings::searches(options, project, &tuned, &results.recipe))?;
        if !options.json {
            files::print(summary::as_text(&tuned, &results))?;
        }
        Ok(Outcome {
            summary: summary::as_json(&tuned, &results),
            winner: tuned.iter().any(|it| it.kernel.is_some()).then_some(results.source),
            failure: failure.or_else(|| summary::wrong_results(&tuned)),
        })
    }
}
