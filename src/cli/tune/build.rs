//! `--build` and `--run`: a project's own build says how its files are compiled, and has the last
//! word on the winners.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use itertools::Itertools;
use serde::Serialize;

use crate::cli::diagnostic::Diagnostic;
use crate::cli::options::Input;
use crate::cli::project::Project;
use crate::measure::{self, Call, Checkout, Stop, format_seconds};
use crate::search::Folder;
use crate::toolchain::Toolchain;

/// A copy of the project, built as it is.
pub struct Build<'a> {
    commands: Commands<'a>,
    original: Checkout,
    calls: Vec<Call>,
    scratch: PathBuf,
    stop: Stop,
}

/// Shell commands.
#[derive(Clone, Copy)]
pub struct Commands<'a> {
    pub build: &'a str,
    pub run: &'a str,
}

/// One run of the whole program without the winners, and one with them.
#[derive(Serialize)]
pub struct WholeRuns {
    /// Each is absent if the run outlasted the budget.
    original_seconds: Option<f64>,
    seconds: Option<f64>,
    same_output: Option<bool>,
}

impl<'a> Build<'a> {
    /// Builds a copy in which these sources are new, and so must be compiled.
    pub fn new(
        commands: Commands<'a>,
        sources: &[&Path],
        folder: &Folder,
        stop: &Stop,
    ) -> Result<Self, Diagnostic> {
        let scratch = folder.scratch();
        let files = sources.iter().map(|&source| (source, source)).collect_vec();
        let original = checkout(&scratch.join("original"), &files, stop)?;
        Diagnostic::note("building a copy of the project").emit();
        let calls = original.build(commands.build, stop)?;
        let calls = calls.map_err(|how| failure("the project did not build", &how))?;
        Ok(Self { commands, original, calls, scratch, stop: stop.clone() })
    }

    /// Reads a source with the compiler and flags that the build gave it, and then those of `input`.
    /// These come to stand in `input`, as they would be in the user's tree.
    pub fn open(&self, input: &mut Input) -> Result<Project, Diagnostic> {
        if input.compile_commands.is_some() {
            return input.open();
        }
        let (name, tree) = (input.source.display().to_string(), self.original.tree());
        let copy = tree.join(Checkout::place_of(&input.source)?);
        let Some(seen) = self.calls.iter().find_map(|call| call.toolchain_for(&copy)) else {
            Diagnostic::warning(format!("the build gave {name} to no compiler on the PATH"))
                .help("give its compiler and flags with -p, or with --cc and after `--`")
                .emit();
            return input.open();
        };
        let given = Toolchain::new(OsString::new(), input.flags.clone()).flags;
        let given = given.into_iter().filter(|flag| input.flags.contains(flag));
        let flags = seen.flags.iter().cloned().chain(given).collect();
        let toolchain =
            Toolchain { compiler: input.cc.clone().unwrap_or(seen.compiler), flags, ..seen };

        let [tree, here] =
            [tree.to_owned(), env::current_dir()?].map(|it| it.display().to_string());
        let words =
            toolchain.words().into_iter().map(|word| word.replace(&tree, &here)).collect_vec();
        Diagnostic::note(format!("{name} is compiled by {}", words.join(" "))).emit();
        if !words.iter().any(|word| word.starts_with("-O")) {
            Diagnostic::warning(format!("the project compiles {name} without optimisation"))
                .help("tune the build that you ship, such as CMake's -DCMAKE_BUILD_TYPE=Release")
                .emit();
        }
        input.cc = Some(toolchain.compiler.clone());
        input.flags = words.into_iter().skip(1).map(OsString::from).collect();
        input.open_with(toolchain)
    }

    /// Builds a copy with each source replaced by its winner, and runs it and the original.
    pub fn try_winners(
        &self,
        winners: &[(&Path, &Path)],
        limit: Duration,
    ) -> Result<WholeRuns, Diagnostic> {
        let Self { commands, stop, .. } = self;
        Diagnostic::note("building and running the project with the winners").emit();
        let tuned = checkout(&self.scratch.join("tuned"), winners, stop)?;
        let built = tuned.build(commands.build, stop)?;
        built.map_err(|how| failure("the project does not build with the winners", &how))?;
        let before = self.original.run(commands.run, limit, stop)?.transpose();
        let before = before.map_err(|how| {
            failure("the project fails without the winners, so they have had no run in it", &how)
        })?;
        let after = tuned.run(commands.run, limit, stop)?.transpose();
        let after = after.map_err(|how| failure("the project fails with the winners", &how))?;
        Ok(WholeRuns {
            same_output: before.as_ref().zip(after.as_ref()).map(|(a, b)| a.output == b.output),
            original_seconds: before.map(|ran| ran.seconds),
            seconds: after.map(|ran| ran.seconds),
        })
    }
}

impl WholeRuns {
    /// In one line.
    pub fn as_text(&self) -> String {
        let [before, after] = [self.original_seconds, self.seconds]
            .map(|seconds| seconds.map_or("more than the budget".to_owned(), format_seconds));
        let output = match self.same_output {
            Some(true) => "; its output is the same",
            Some(false) => "; its output differs, as printed times and fused roundings make it",
            None => "",
        };
        format!("whole program: {after} with the winners, {before} without{output}\n")
    }
}

/// A copy in which the first of each pair of files has the text of the second.
fn checkout(folder: &Path, files: &[(&Path, &Path)], stop: &Stop) -> Result<Checkout, Diagnostic> {
    let read = |path: &Path| {
        fs::read(path)
            .map_err(|cause| Diagnostic::error(format!("cannot read {}: {cause}", path.display())))
    };
    let texts: Vec<_> = files.iter().map(|(_, from)| read(from)).try_collect()?;
    let changes = files.iter().zip(&texts).map(|((source, _), text)| (*source, &text[..]));
    Checkout::new(folder, &changes.collect_vec(), stop).map_err(measure::Error::into)
}

fn failure(what: &str, how: &str) -> Diagnostic {
    Diagnostic::error(what).detail(how)
}
