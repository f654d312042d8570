//! Runs every command that the documentation shows, and the examples of `--help`.
//!
//! The `sh` blocks of a page run in order, in a copy of the checkout with `docs/files` at its root.
//! `shorten.sh` cuts down their work, and `cargo.sh` spares them release builds.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{env, fs};

use assert_cmd::Command;
use itertools::Itertools;
use tempfile::TempDir;
use tilewright::search::digest;
use walkdir::{DirEntry, WalkDir};

use crate::slurm::Cluster;
use crate::support::*;

/// Commands that would start this test again.
const OURSELVES: [&str; 2] = ["./test", ".ci/run"];
const FAILS: &str = "# fails";

/// Text with code blocks.
struct Page {
    name: String,
    text: String,
}

impl Page {
    /// Every Markdown file.
    fn all() -> Vec<Self> {
        let paths = checkout().into_iter().filter(|it| it.extension().is_some_and(|it| it == "md"));
        let read = |path: PathBuf| Self {
            text: fs::read_to_string(repository(&path)).unwrap(),
            name: path.display().to_string(),
        };
        paths.map(read).collect()
    }

    /// The code blocks in a language.
    fn blocks(&self, language: &str) -> Vec<&str> {
        let blocks = self.text.split("```").skip(1).step_by(2);
        blocks.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
    }

    fn run(&self) -> Verdict {
        let blocks = self.blocks("sh");
        let cluster = blocks.iter().any(|it| it.contains("--slurm")).then(|| Cluster::start(""));
        let sandbox = Sandbox::new(self);
        for block in blocks {
            let mut shell = sandbox.shell(&script(block));
            shell.envs(cluster.as_ref().map(|cluster| ("SLURM_CONF", cluster.configuration())));
            let output = shell.output().unwrap();
            if !output.status.success() {
                let said = text(&output.stderr);
                return Err(format!("{}:\n{}", self.name, said.lines().tail(25).join("\n")));
            }
            if block.contains("cargo install") {
                sandbox.try_installed().map_err(|fault| format!("{block}{fault}"))?;
            }
        }
        Ok(())
    }
}

/// A block as a script that stops at the first command that does not end as the page says.
fn script(block: &str) -> String {
    let lines = block.lines().filter(|line| !OURSELVES.iter().any(|it| line.starts_with(it)));
    let checked = |line: &str| match line.strip_suffix(FAILS) {
        Some(command) => format!("if {command}; then exit 1; fi"),
        None => line.to_owned(),
    };
    lines.map(checked).join("\n")
}

/// The files of the repository, which need not be a clone, less what builds and runs leave in it.
fn checkout() -> Vec<PathBuf> {
    let root = repository("");
    let inside = |entry: &DirEntry| entry.path().strip_prefix(&root).unwrap().to_owned();
    let is_source = |entry: &DirEntry| {
        let path = inside(entry);
        let is_run = path.parent() == Some("reports".as_ref()) && !path.ends_with("sample");
        !(is_run || path == Path::new(".git") || path == Path::new("target"))
    };
    let entries = WalkDir::new(&root).into_iter().filter_entry(is_source).map(Result::unwrap);
    entries.filter(|entry| entry.path().is_file()).map(|entry| inside(&entry)).collect()
}

/// A home folder with a copy of the checkout in it.
struct Sandbox(TempDir);

impl Sandbox {
    fn new(page: &Page) -> Self {
        // Under a new path each time, Cargo would keep a build for every run.
        let name = format!("tilewright-{:x}", digest((repository(""), &page.name)));
        let _ = fs::remove_dir_all(env::temp_dir().join(&name));
        let sandbox = Self(tempfile::Builder::new().prefix(&name).rand_bytes(0).tempdir().unwrap());
        let copy = sandbox.path("checkout");
        for file in checkout() {
            let target = copy.join(file.strip_prefix("docs/files").unwrap_or(&file));
            fs::create_dir_all(target.with_file_name("")).unwrap();
            fs::copy(repository(&file), target).unwrap();
        }
        fs::write(copy.join("my.rhai"), page.blocks("rhai").concat()).unwrap();
        fs::create_dir(sandbox.path("shims")).unwrap();
        for (name, script) in [("cargo", "cargo.sh"), ("tilewright", "shorten.sh")] {
            let script = repository("tests/suite/pages").join(script);
            symlink(script, sandbox.path("shims").join(name)).unwrap();
        }
        let commit =
            "git init -q && git add . && git -c user.name=test -c user.email= commit -qm copy";
        succeed("committing", &mut sandbox.shell(commit)).unwrap();
        sandbox
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn shell(&self, script: &str) -> Command {
        let mut shell = Command::new("bash");
        shell.args(["-exo", "pipefail", "-c", script]).current_dir(self.path("checkout"));
        let path = env::var_os("PATH").unwrap();
        let path = [self.path("shims")].into_iter().chain(env::split_paths(&path));
        let home = env::home_dir().unwrap();
        for (variable, usual) in [("CARGO_HOME", ".cargo"), ("RUSTUP_HOME", ".rustup")] {
            shell.env(variable, env::var_os(variable).unwrap_or(home.join(usual).into()));
        }
        for variable in COMPILER_SETTINGS {
            shell.env_remove(variable);
        }
        shell.env("PATH", env::join_paths(path).unwrap()).env("HOME", self.0.path());
        shell.env("TILEWRIGHT", env!("CARGO_BIN_EXE_tilewright")).env("REAL_CARGO", env!("CARGO"));
        shell.env("REPOSITORY", repository("")).env("CARGO_INSTALL_ROOT", self.path("installed"));
        shell.env("BUILDS", Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name(""));
        shell.timeout(2 * PATIENCE);
        shell
    }

    /// With the checkout out of the way, has the installed command tune a file in an empty folder.
    fn try_installed(&self) -> Verdict {
        let [checkout, hidden, installed] =
            ["checkout", "hidden", "installed"].map(|it| self.path(it));
        fs::rename(&checkout, &hidden).unwrap();
        let empty = Scratch::new();
        let source = empty.write("gemm.c", fs::read(hidden.join("gemm.c")).unwrap());
        let mut tune = Command::new(installed.join("bin/tilewright"));
        tune.args("tune gemm.c --trials 2 --machine intel-core-i7-1370p".split(' '));
        tune.env_clear().env("PATH", env::var_os("PATH").unwrap()).current_dir(empty.path(""));
        succeed("tuning", &mut tune)?;
        let tuned = empty.path("reports/gemm/gemm.tuned.c");
        assert_ne!(fs::read(&tuned).unwrap(), fs::read(&source).unwrap());
        assert!(empty.path("reports/gemm/report.html").exists());
        fs::rename(hidden, checkout).and_then(|()| fs::remove_dir_all(installed)).unwrap();
        same_results(&source, &[tuned], "-O1")
    }
}

/// Runs the pages that do, or do not, install Tilewright; of those, the ones that `$ONLY` picks.
fn run_pages(installing: bool) {
    let only = env::var("ONLY").unwrap_or_default();
    let mut pages = Page::all();
    pages.retain(|page| page.name.contains(&only) && !page.blocks("sh").is_empty());
    pages.retain(|page| page.blocks("sh").concat().contains("cargo install") == installing);
    check_each(pages, |page| page.run());
}

#[test]
fn every_command_in_the_manual_works() {
    run_pages(false);
}

#[test]
fn each_way_to_install_leads_to_a_tuned_kernel() {
    run_pages(true);
}

#[test]
fn no_command_stands_where_it_would_not_be_run() {
    check_each(Page::all(), |page| {
        let is_run = |piece: &&str| piece.starts_with("sh\n") || piece.starts_with("make\n");
        let unrun = page.text.split("```").filter(|piece| !is_run(piece));
        let is_command = |line: &&str| {
            let mut words =
                line.split_whitespace().skip_while(|word| word.contains('=') || *word == "$");
            words
                .next()
                .is_some_and(|word| ["tilewright", "cargo", "make", "cmake"].contains(&word))
        };
        let stray = unrun.flat_map(|piece| piece.lines().skip(1)).filter(is_command).join("\n");
        if stray.is_empty() {
            Ok(())
        } else {
            Err(format!("{} needs an sh block for\n{stray}", page.name))
        }
    });
}

#[test]
fn the_examples_in_each_command_s_help_work() {
    let help = |command: &str| {
        text(&succeed(command, tilewright().args(["help", command])).unwrap().stdout)
    };
    let overview = text(&succeed("help", tilewright().arg("--help")).unwrap().stdout);
    let commands = overview.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands = commands.map_while(|line| line.split_whitespace().next());
    let examples = commands.filter(|command| *command != "help").map(|command| {
        let examples = help(command).split_once("Examples:\n").unwrap().1.to_owned();
        assert!(examples.contains(&format!("tilewright {command} ")), "{command} has no example");
        examples
    });
    let text = format!("```sh\n{}```", examples.format(""));
    Page { name: "help".into(), text }.run().unwrap_or_else(|fault| panic!("{fault}"));
}

#[test]
fn a_missing_libisl_is_explained_with_the_package_to_install() {
    let text = r#"```sh
        printf '#!/bin/sh\ncase $1 in -print-file-name=*) echo "${1#*=}" ;; *) exec gcc "$@" ;; esac' >~/shims/cc
        chmod +x ~/shims/cc
        ISL_NO_PKG_CONFIG=1 cargo build 2>said # fails
        grep 'Install libisl-dev' said || { cat said >&2; false; }
    ```"#;
    Page { name: "isl".into(), text: text.into() }.run().unwrap_or_else(|fault| panic!("{fault}"));
}
