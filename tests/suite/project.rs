//! `tune` inside a project's own build.

use std::fs;
use std::path::PathBuf;
use std::thread::sleep;
use std::time::Duration;

use predicates::str::contains;
use serde_json::{Value, json};
use walkdir::WalkDir;

use crate::support::Scratch;

const MAKEFILE: &str = "
solver: src/main.o src/add.o src/scale.o
\tgcc -o $@ $^
%.o: %.c include/factor.h
\tcd src && gcc -O2 -MMD -I ../include -DOFFSET=2 -c $(notdir $<)
include/factor.h:
\tmkdir include && echo '#define FACTOR 0.5' >$@
";
const MAIN: &str = r#"
#include <stdio.h>
#include <stdlib.h>
void add(int, void *), halve(int, void *), twice(int, void *);
int main(int count, char **words) {
  int n = atoi(words[1]);
  double *A = calloc(n * n, sizeof *A);
  add(n, A), halve(n, A), twice(n, A);
  printf("%g\n", A[n]);
}
"#;

/// A function whose loops are in the wrong order.
fn kernel(name: &str, value: &str) -> String {
    format!(
        "void {name}(int n, double A[n][n]) {{
#pragma scop
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) A[i][j] = {value};
#pragma endscop
}}
"
    )
}

/// It has a generated header, flags of its own, and three regions in two files.
fn project() -> Scratch {
    let scratch = Scratch::new();
    fs::create_dir(scratch.path("src")).unwrap();
    scratch.write("Makefile", MAKEFILE);
    scratch.write("src/main.c", MAIN);
    scratch.write("src/add.c", kernel("add", "A[i][j] + OFFSET"));
    let scale = kernel("halve", "A[i][j] * FACTOR") + kernel("twice", "A[i][j] / FACTOR").as_str();
    scratch.write("src/scale.c", format!("#include <factor.h>\n{scale}"));
    scratch
}

/// Every file outside the reports, with its contents.
fn tree(scratch: &Scratch) -> Vec<(PathBuf, Option<Vec<u8>>)> {
    let entries = WalkDir::new(scratch.path("")).sort_by_file_name().into_iter();
    let own = entries.filter_entry(|entry| entry.file_name() != "reports").map(Result::unwrap);
    own.map(|entry| (entry.path().to_owned(), fs::read(entry.path()).ok())).collect()
}

#[test]
fn several_files_are_tuned_with_the_projects_flags_and_its_tree_survives_a_kill() {
    let scratch = project();
    let before = tree(&scratch);
    let arguments = "tune src/add.c src/scale.c --budget 1h --trials 1 --json --build make --run";
    let mut killed = scratch.spawn(&format!("{arguments} true"));
    while !scratch.path("reports/project/.tilewright-scratch/original/tree/include").exists() {
        assert_eq!(killed.try_wait().unwrap(), None);
        sleep(Duration::from_millis(2));
    }
    killed.kill().unwrap();
    killed.wait().unwrap();
    assert_eq!(tree(&scratch), before);

    let run = scratch.tilewright(arguments).arg("./solver 512").assert().success();
    let run = run.stderr(contains("src/add.c is compiled by gcc -O2 -I"));
    let summary: Value = serde_json::from_slice(&run.get_output().stdout).unwrap();
    let [add, scale] = [0, 1].map(|at| &summary["sources"][at]);
    let regions = [&add["regions"][0], &scale["regions"][0], &scale["regions"][1]];
    assert_eq!(regions.map(|it| &it["region"]), ["add", "halve", "twice"]);
    assert!(regions.iter().all(|it| it["sizes"] == json!({"n": 512})));
    assert_eq!(scale["files"]["source"], "reports/project/src-scale-c/scale.tuned.c");
    let has_winner = regions.iter().any(|region| !region["winner"].is_null());
    assert_eq!(summary["program"]["same_output"], json!(has_winner.then_some(true)));
    assert_eq!(tree(&scratch), before);
}
