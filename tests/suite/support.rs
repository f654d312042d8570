//! Running Tilewright, and building and running C and Fortran.

use std::fs;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::{Child, Output, Stdio};
use std::sync::Mutex;
use std::thread;
use std::time::Duration;

use assert_cmd::Command;
use itertools::Itertools;
use tempfile::TempDir;
use tilewright::toolchain::Language;

/// The flags under which original and output must agree bit for bit, with no fault on the way.
const CHECKED: &str = "-march=native -ffp-contract=off -fopenmp -fsanitize=address,undefined -fno-sanitize-recover=all";
const WARNINGS: &str = "-fsyntax-only -march=native -fopenmp -Wall -Wextra -Wno-unknown-pragmas -Wno-unused-label -Werror";
const FORTRAN_WARNINGS: &str = "-fsyntax-only -fopenmp -Wall -Werror";
/// Ends a program that would never end. Nothing that works comes near it.
pub const PATIENCE: Duration = Duration::from_secs(600);

/// The variables that choose a compiler and its flags.
pub const COMPILER_SETTINGS: [&str; 4] = ["CC", "CFLAGS", "FC", "FFLAGS"];

/// Nothing, or what a check found wrong.
pub type Verdict<T = ()> = Result<T, String>;

/// A path in the repository.
pub fn repository(path: impl AsRef<Path>) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// What a folder holds, in order of name.
pub fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).sorted().collect()
}

/// The files in a folder that have this extension.
pub fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let mut found = entries(folder);
    found.retain(|path| path.extension().is_some_and(|each| each == extension));
    found
}

/// The command under test, cut off from the compiler settings of whoever runs the tests.
pub fn tilewright() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tilewright"));
    for variable in COMPILER_SETTINGS {
        command.env_remove(variable);
    }
    command.env("NO_COLOR", "1").timeout(PATIENCE);
    command
}

/// A folder that lasts as long as a test.
pub struct Scratch(TempDir);

impl Scratch {
    /// An empty one.
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// Where a file of this name would be.
    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Writes a file.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        fs::write(self.path(name), contents).unwrap();
        self.path(name)
    }

    /// A command that compiles Fortran, and leaves its modules in the folder.
    pub fn gfortran(&self, flags: &str, source: &Path) -> Command {
        let mut command = compiler("gfortran", flags, source);
        command.arg("-J").arg(self.0.path());
        command
    }

    /// The command under test with these blank-separated arguments, to be run in the folder.
    pub fn tilewright(&self, arguments: &str) -> Command {
        let mut command = tilewright();
        command.current_dir(&self.0).args(arguments.split_whitespace());
        command
    }

    /// Starts the same, with its standard error in a pipe.
    pub fn spawn(&self, arguments: &str) -> Child {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_tilewright"));
        command.args(arguments.split_whitespace()).env_remove("CC").env_remove("CFLAGS");
        command.current_dir(&self.0).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap()
    }
}

/// What a process wrote to one of its streams.
pub fn text(stream: &[u8]) -> String {
    String::from_utf8_lossy(stream).into_owned()
}

/// The output of a command that has to succeed.
pub fn succeed(what: &str, command: &mut Command) -> Verdict<Output> {
    let output = command.output().map_err(|cause| format!("{what}: {cause}"))?;
    if output.status.success() {
        return Ok(output);
    }
    Err(format!("{what}: {}\n{}", output.status, text(&output.stderr).lines().take(12).join("\n")))
}

fn compiler(name: &str, flags: &str, source: &Path) -> Command {
    let mut command = Command::new(name);
    command.args(flags.split_whitespace()).arg("-I").arg(repository("tests/cases")).arg(source);
    command
}

/// Builds a whole program under the sanitizers, with further `flags`, and runs it.
pub fn build_and_run(source: &Path, flags: &str) -> Verdict<Output> {
    let program = Scratch::new();
    let name = source.file_name().unwrap().display();
    let mut build = match Language::of(source) {
        Language::C => compiler("gcc", &format!("{CHECKED} {flags}"), source),
        Language::Fortran => program.gfortran(&format!("{CHECKED} -fcheck=do {flags}"), source),
    };
    succeed(&format!("building {name}"), build.args(["-lm", "-o"]).arg(program.path("program")))?;
    let mut run = Command::new(program.path("program"));
    // Fortran leaves the arrays of a main program allocated.
    run.envs(
        (Language::of(source) == Language::Fortran).then_some(("ASAN_OPTIONS", "detect_leaks=0")),
    );
    // Idle threads that spin would starve the other tests.
    run.env("OMP_NUM_THREADS", "3").env("OMP_WAIT_POLICY", "passive").timeout(PATIENCE);
    succeed(&format!("running {name}"), &mut run)
}

/// Checks that each of `outputs` prints what `original` does.
pub fn same_results(original: &Path, outputs: &[PathBuf], flags: &str) -> Verdict {
    let expected = text(&build_and_run(original, flags)?.stdout);
    for output in outputs {
        let printed = text(&build_and_run(output, flags)?.stdout);
        if printed != expected || printed.is_empty() {
            let line =
                printed.lines().zip(expected.lines()).take_while(|(a, b)| a == b).count() + 1;
            let name = output.file_name().unwrap().display();
            return Err(format!("wrong result from {name} with {flags}, first on line {line}"));
        }
    }
    Ok(())
}

/// A whole program that runs these lines, as a region, at each size.
pub fn program_around(nest: &str) -> String {
    format!(
        r#"#include "case.h"
void kernel(int n, double alpha, double (*A)[40], double (*B)[40], double (*C)[40], double *x, double *y) {{
#pragma scop
{nest}#pragma endscop
}}
int main(void) {{
  EACH_SIZE(n) {{
    void *data[5];
    for (int at = 0; at < 5; at++) data[at] = doubles(40 * 40, at);
    kernel(n, 1.5, data[0], data[1], data[2], data[3], data[4]);
    for (int at = 0; at < 5; at++) finish(data[at], sizeof(double[40][40]));
  }}
}}
"#
    )
}

/// Checks that neither gcc nor clang has a warning for the file, or else gfortran.
pub fn warning_free(source: &Path) -> Verdict {
    if Language::of(source) == Language::Fortran {
        return succeed("warnings", &mut Scratch::new().gfortran(FORTRAN_WARNINGS, source))
            .map(drop);
    }
    ["gcc", "clang"].into_iter().try_for_each(|name| {
        succeed(&format!("warnings of {name}"), &mut compiler(name, WARNINGS, source)).map(drop)
    })
}

/// Checks every item, on all cores, and fails with all that was found wrong.
pub fn check_each<T: Send>(items: Vec<T>, check: impl Fn(T) -> Verdict + Sync) {
    assert!(!items.is_empty(), "there is nothing to check");
    let (queue, failures) = (Mutex::new(items.into_iter()), Mutex::new(Vec::new()));
    let next = || queue.lock().unwrap().next();
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, NonZero::get) {
            scope.spawn(|| {
                for failure in std::iter::from_fn(next).filter_map(|item| check(item).err()) {
                    failures.lock().unwrap().push(failure);
                }
            });
        }
    });
    let failures = failures.into_inner().unwrap();
    assert!(failures.is_empty(), "{} failed:\n\n{}", failures.len(), failures.join("\n\n"));
}

/// Checks each file, or those whose path contains `$ONLY`.
pub fn check_files(mut paths: Vec<PathBuf>, check: impl Fn(&Path) -> Verdict + Sync) {
    let only = std::env::var("ONLY").unwrap_or_default();
    paths.retain(|path| path.to_string_lossy().contains(&only));
    check_each(paths, |path| check(&path).map_err(|fault| format!("{}: {fault}", path.display())));
}
