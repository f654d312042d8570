//! What the report of `tune` needs beyond the journal.

use std::iter;
use std::path::Path;

use itertools::Itertools;

use super::Tune;
use super::region::Tuned;
use crate::analysis::Work;
use crate::cli::project::Project;
use crate::machine::Peaks;
use crate::model::{self, Goal};
use crate::recipe::{Fixed, Question, Recipe, Setup};
use crate::report::{Findings, Search};
use crate::search::{Ending, Trial};

/// The steps of a trial must be taken again for the model to judge it, so only some are.
const MOST_PREDICTIONS: usize = 12;

/// `recipe` is the file that holds the winners' steps.
pub fn searches(options: &Tune, project: &Project, tuned: &[Tuned], recipe: &Path) -> Vec<Search> {
    let hurried = tuned.iter().any(|it| it.verdict.ending == Ending::Interrupted);
    // The report can do without its roofline.
    let peaks = if hurried { None } else { project.peaks().ok() };
    let each = tuned.iter().map(|it| Search {
        name: it.case.name(),
        setting: it.setting.clone(),
        history: it.history.clone(),
        findings: findings(options, project, it, recipe, peaks.clone()),
    });
    each.collect()
}

fn findings(
    options: &Tune,
    project: &Project,
    tuned: &Tuned,
    recipe: &Path,
    peaks: Option<Peaks>,
) -> Findings {
    let Tuned { case, setting, history, kernel, .. } = tuned;
    let fresh = &project.drafts[case.position];
    let goal = Goal { sizes: case.sizes.clone(), threads: options.target.threads };
    let setup = Setup { drafts: vec![fresh.clone()], ..project.setup(Fixed::new()) };
    let redone = |trial: &Trial| {
        let recipe = Recipe::parse(&setting.region, &trial.recipe).ok()?;
        let run = recipe.run(&setup, |question: &Question| question.default);
        Some((trial.number, run.outcome.ok()?.drafts()[0].clone()))
    };
    let ranking = history.ranking();
    let spread = ranking.iter().step_by(ranking.len().div_ceil(MOST_PREDICTIONS).max(1));
    let judged = spread.map(|(trial, _)| *trial).chain(tuned.winner()).unique_by(|it| it.number);
    let drafts = iter::once((0, fresh.clone())).chain(judged.filter_map(redone));
    let predictions = drafts.map(|(number, draft)| {
        let prediction = model::predict(&draft, &setting.host, &goal);
        (number, (prediction.cycles, prediction.misses))
    });

    let mut words = vec!["--recipe".into(), recipe.as_os_str().to_owned()];
    words.extend(case.number.map(|number| format!("--set=case={number}").into()));
    Findings {
        replay: Some(options.input.command("apply", words)),
        code: kernel.as_ref().map(|kernel| kernel.definitions.clone()),
        work: Work::of(case.region, &case.sizes),
        peaks,
        predictions: predictions.collect(),
        ..Findings::default()
    }
}
