//! The files that `tune` leaves.

use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;

use itertools::Itertools;

use super::region::{Case, Tuned};
use super::{Tune, summary};
use crate::cli::diagnostic::Diagnostic;
use crate::cli::files::write_atomically;
use crate::cli::project::Project;
use crate::cli::report::{TRIALS, TUNING_PAGE};
use crate::codegen::{self};
use crate::ir::{Region, Routine};
use crate::recipe::{Fixed, Recipe, Regions, Setup};
use crate::search::Folder;
use crate::transform::Draft;

/// Where the results go.
#[derive(serde::Serialize)]
pub struct Results<'a> {
    #[serde(skip)]
    project: &'a Project,
    /// Those that the user's recipe names. The winner's recipe names them too.
    #[serde(skip)]
    regions: Regions,
    /// The user's file, with each winner in its region's place.
    pub source: PathBuf,
    /// The steps of the winners.
    pub recipe: PathBuf,
    /// The table of trials.
    pub trials: PathBuf,
    /// The page with the plots.
    pub report: PathBuf,
}

impl<'a> Results<'a> {
    /// Fails now, and not after the search, if a result has nowhere to go.
    pub fn new(options: &Tune, project: &'a Project, folder: &Folder) -> Result<Self, Diagnostic> {
        let input = &project.source.path;
        let named = |extension: &OsString| {
            let mut name = input.file_stem().unwrap_or_default().to_owned();
            name.extend([".tuned.".as_ref(), extension.as_os_str()]);
            folder.file(name)
        };
        let beside = || named(&input.extension().unwrap_or("c".as_ref()).to_owned());
        let source = options.output.clone().unwrap_or_else(beside);
        let recipe = named(&"rhai".into());

        let real = |path: &PathBuf| fs::canonicalize(path).ok();
        if real(&recipe).is_some() && real(&recipe) == options.recipe.as_ref().and_then(real) {
            let message = format!("the winner's recipe would replace {}", recipe.display());
            return Err(Diagnostic::error(message).help("name another folder with --report"));
        }
        let parent = std::path::absolute(&source)?.with_file_name("");
        if source.is_dir() || !parent.is_dir() {
            let cause = if source.is_dir() { "it is a folder" } else { "there is no such folder" };
            return Err(Diagnostic::error(format!("cannot write {}: {cause}", source.display())));
        }
        let [trials, report] = [TRIALS, TUNING_PAGE].map(|name| folder.file(name));
        let regions = options.input.regions.clone();
        Ok(Self { project, regions, source, recipe, trials, report })
    }

    /// Writes the source and the recipe.
    pub fn write(&self, tuned: &[Tuned]) -> Result<(), Diagnostic> {
        let mut kernels = Vec::new();
        for cases in tuned.chunk_by(|a, b| a.case.position == b.case.position) {
            kernels.extend(self.kernel_of(cases)?.map(|kernel| (cases[0].case.region, kernel)));
        }
        write_atomically(&self.source, codegen::splice(&self.project.source.text, &kernels))?;
        let winners = tuned.iter().map(|it| self.recipe_of(it)).join("\n");
        write_atomically(&self.recipe, format!("{}{winners}", self.regions))
    }

    /// One region's winner, or code that picks among its winners at run time.
    fn kernel_of(&self, cases: &[Tuned]) -> Result<Option<Routine>, Diagnostic> {
        if cases.len() == 1 || cases.iter().all(|it| it.kernel.is_none()) {
            return Ok(cases[0].kernel.clone());
        }
        let mut choices = Vec::new();
        for tuned in cases {
            let kernel = tuned
                .kernel
                .as_ref()
                .and(tuned.winner())
                .map(|trial| self.under_own_name(&tuned.case, &trial.recipe));
            choices.push((tuned.case.sizes.clone(), kernel.transpose()?));
        }
        Ok(Some(codegen::dispatch(cases[0].case.region, &choices)))
    }

    /// The code for these steps, in functions that can stand beside those of the other cases.
    fn under_own_name(&self, case: &Case, steps: &str) -> Result<Routine, Diagnostic> {
        let region = Region { name: case.name().replace('.', "_case_"), ..case.region.clone() };
        let draft = Draft::new(region.into(), self.project.drafts[case.position].settings());
        let setup = Setup { drafts: vec![draft], ..self.project.setup(Fixed::new()) };
        let draft = Recipe::parse(&case.name(), steps)?.apply(&setup)?.remove(0);
        Ok(codegen::generate(draft.dependences(), draft.schedule())?)
    }

    fn recipe_of(&self, tuned: &Tuned) -> String {
        let (machine, inputs) = (&tuned.setting.host.name, summary::inputs(&tuned.setting));
        let mut remarks = vec![summary::headline(tuned), format!("Timed on {machine}, {inputs}.")];
        remarks.extend(tuned.winner().map(|trial| summary::point(&tuned.setting, trial)));
        remarks.extend(tuned.winner().and_then(summary::command));
        let remarks = remarks.iter().flat_map(|remark| remark.lines());
        let remarks = remarks.map(|line| format!("// {line}\n")).join("");
        let Some(winner) = tuned.winner() else { return remarks };
        let mut steps = winner.recipe.clone();
        if self.project.source.regions.len() > 1 {
            steps.insert_str(0, &format!("focus({:?});\n", tuned.case.region.name));
        }
        match tuned.case.number {
            Some(number) => {
                let steps = steps.lines().format("\n    ");
                format!("{remarks}if param(\"case\", 1) == {number} {{\n    {steps}\n}}\n")
            }
            None => remarks + steps.as_str(),
        }
    }
}
