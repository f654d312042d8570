//! The programs and recipes in `tests/cases`, whose README says how to add one.

use std::fs;
use std::path::{Path, PathBuf};

use tilewright::recipe::{library_names, primitive_names};
use tilewright::toolchain::Language;

use crate::support::*;

const FALLBACK: &str = "if (.not. tw_done) then";
const SUFFIXES: [&str; 5] = ["c", "f90", "F90", "f", "F"];

#[test]
fn each_recipe_keeps_the_result_or_is_refused_with_its_reason() {
    check_files(files(&repository("tests/cases"), "rhai"), |recipe| Case::of(recipe).check());
}

#[test]
fn optimize_keeps_the_result_of_each_program() {
    let mut sources = SUFFIXES.map(|suffix| files(&repository("tests/cases"), suffix)).concat();
    sources.retain(|source| Case::of(&source.with_extension("rhai")).entries("optimize") != ["no"]);
    check_files(sources, |source| {
        let case = Case::of(&source.with_extension("rhai"));
        let output = case.file("optimized");
        succeed("optimize", &mut case.command("optimize", &output))?;
        let unchanged = fs::read(&output).unwrap() == fs::read(source).unwrap();
        if unchanged { Ok(()) } else { case.compare(output) }
    });
}

#[test]
fn each_primitive_and_library_function_has_a_refusal() {
    let cases = files(&repository("tests/cases"), "rhai").into_iter().map(|it| Case::of(&it));
    let refusals: Vec<_> = cases.filter(|case| case.entries("expect") == ["refuse"]).collect();
    for name in primitive_names().map(str::to_owned).chain(library_names()) {
        let calls =
            |line: &str| line.trim_start_matches("unchecked(|| ").starts_with(&format!("{name}("));
        assert!(
            refusals.iter().any(|case| case.header.lines().last().is_some_and(calls)),
            "{name}"
        );
    }
}

/// A recipe, or another system's script, with its program.
pub struct Case {
    recipe: PathBuf,
    pub source: PathBuf,
    header: String,
    pub scratch: Scratch,
}

impl Case {
    pub fn of(recipe: &Path) -> Self {
        let sources = SUFFIXES.map(|suffix| recipe.with_extension("").with_extension(suffix));
        let source = sources.into_iter().find(|it| it.exists()).expect("a recipe has a program");
        let header = text(&fs::read(recipe).unwrap());
        Self { recipe: recipe.to_owned(), source, header, scratch: Scratch::new() }
    }

    /// A place for a source file in the program's language.
    fn file(&self, stem: &str) -> PathBuf {
        self.scratch.path(stem).with_extension(self.source.extension().unwrap())
    }

    /// What follows `// KEY:` or `# KEY:` on each line that has it.
    pub fn entries(&self, key: &str) -> Vec<&str> {
        let keys = ["//", "#"].map(|comment| format!("{comment} {key}: "));
        let entry = |line| keys.iter().find_map(|key| Some(str::split_once(line, key)?.1.trim()));
        self.header.lines().filter_map(entry).collect()
    }

    pub fn command(&self, name: &str, output: &Path) -> assert_cmd::Command {
        let mut command = tilewright();
        command.arg(name).arg(&self.source).arg("-o").arg(output);
        command.args(self.entries("options").join(" ").split_whitespace());
        command.env("CPATH", repository("tests/cases"));
        command
    }

    pub fn check(&self) -> Verdict {
        let output = self.file("applied");
        let run =
            self.command("apply", &output).arg("--recipe").arg(&self.recipe).output().unwrap();
        let (message, reasons) = (text(&run.stderr), self.entries("says"));
        if let Some(missing) = reasons.iter().find(|reason| !message.contains(*reason)) {
            return Err(format!("`{missing}` is not in this message:\n{message}"));
        }
        match (&self.entries("expect")[..], run.status.code()) {
            (["accept"], Some(0)) => {
                let written = text(&fs::read(&output).unwrap());
                if let Some(missing) =
                    self.entries("writes").iter().find(|it| !written.contains(*it))
                {
                    return Err(format!("`{missing}` is not in this output:\n{written}"));
                }
                self.count_entries(&output).and_then(|()| self.compare(output))
            }
            (["refuse"], Some(1)) if reasons.is_empty() => {
                Err(format!("add a `// says:` line for this refusal:\n{message}"))
            }
            (["refuse"], Some(1)) if !output.exists() => Ok(()),
            (expected, _) => Err(format!("expected {expected:?}, got {}\n{message}", run.status)),
        }
    }

    /// A fallback gives the right result too, so this checks how often the new code runs.
    fn count_entries(&self, output: &Path) -> Verdict {
        let [expected] = self.entries("enters")[..] else { return Ok(()) };
        let (output, counting) = (text(&fs::read(output).unwrap()), self.file("counting"));
        let counted = match Language::of(&counting) {
            Language::C => output.replace("  return 1;", "  return fputc('+', stderr);"),
            Language::Fortran => output
                .replace("pure ", "")
                .replace(FALLBACK, &format!("if (tw_done) call fputc(0, '+')\n      {FALLBACK}")),
        };
        fs::write(&counting, counted).unwrap();
        let run = build_and_run(&counting, "")?;
        let count = run.stderr.len().to_string();
        if count == expected { Ok(()) } else { Err(format!("the new code ran {count} times")) }
    }

    fn compare(&self, output: PathBuf) -> Verdict {
        let (before, after) = (fs::read(&self.source).unwrap(), fs::read(&output).unwrap());
        if before == after {
            return Err("the output is the input".into());
        }
        let mark = b"endscop";
        let tail = before.windows(mark.len()).rposition(|it| it.eq_ignore_ascii_case(mark));
        if tail.is_some_and(|at| !after.ends_with(&before[at + mark.len()..])) {
            return Err("the text after the region changed".into());
        }
        // A program with warnings of its own still has them in the output.
        warning_free(&output)
            .or_else(|warned| warning_free(&self.source).err().ok_or(warned).map(drop))?;
        let outputs = [output];
        let mut builds = [""].into_iter().chain(self.entries("rebuild"));
        builds.try_for_each(|flags| same_results(&self.source, &outputs, &format!("-O1 {flags}")))
    }
}
