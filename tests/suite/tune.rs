//! `tune` from end to end. Which variant wins depends on the clock, so no test asks.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use itertools::Itertools;
use predicates::str::contains;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::support::{Scratch, entries, same_results, text};

const COLUMNS: &str = "
void columns(int n, double A[n][n], double B[n][n]) {
#pragma scop
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) A[i][j] = A[i][j] * 0.5 + B[i][j];
#pragma endscop
}
";
const MAIN: &str = "
#include <stdlib.h>
int main(int count, char **words) {
  int n = count > 1 ? atoi(words[1]) : 90;
  double *A = calloc(n * n, sizeof *A), *B = calloc(n * n, sizeof *B);
  columns(n, (void *)A, (void *)B);
  return 0;
}
";
const SPACE: &str = r#"
permute(region(), ["i", "j"]);
let factor = param("factor", 2, 1..=6);
require(factor != 5);
unroll(region(), "i", factor);
"#;

fn project(source: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("kernel.c", source);
    scratch.write("space.rhai", SPACE);
    scratch
}

/// What `tune` says of the first region.
fn tune(scratch: &Scratch, arguments: &str) -> Value {
    let run = scratch.tilewright(&format!("tune kernel.c --json --budget 1h {arguments}")).assert();
    let mut summary: Value = serde_json::from_slice(&run.success().get_output().stdout).unwrap();
    summary["regions"][0].take()
}

fn read(scratch: &Scratch, name: &str) -> String {
    text(&fs::read(scratch.path("reports/kernel").join(name)).unwrap_or_default())
}

fn journalled_trials(scratch: &Scratch) -> Vec<String> {
    let journal = read(scratch, "columns.journal.jsonl");
    let whole = journal.split_inclusive('\n').filter(|line| line.ends_with('\n'));
    whole.filter(|line| line.starts_with(r#"{"trial""#)).map(str::to_owned).collect()
}

#[test]
fn the_winning_recipe_replays_to_the_winning_source() {
    let scratch = project(COLUMNS);
    let summary = tune(&scratch, "--recipe space.rhai --set factor=3 --size n=256");
    assert_eq!((&summary["sizes"], &summary["captured"]), (&json!({"n": 256}), &json!(false)));
    let replay = "apply kernel.c --recipe reports/kernel/kernel.tuned.rhai";
    scratch.tilewright(replay).assert().success().stdout(read(&scratch, "kernel.tuned.c"));
    let table = read(&scratch, "trials.csv");
    assert!(table.starts_with("region,trial,elapsed,status,seconds,spread,speedup,samples,factor"));
    assert_eq!(table.lines().count(), 3);
}

#[test]
fn the_models_variants_and_tree_search_need_no_recipe() {
    for strategy in ["surrogate", "tree"] {
        let scratch = project(COLUMNS);
        tune(&scratch, &format!("--size n=200 --trials 2 --strategy {strategy}"));
        assert_ne!(journalled_trials(&scratch).len(), 0);
    }
}

#[test]
fn overlapping_inputs_are_captured_as_they_are_and_reported() {
    let scratch = project(&format!("{COLUMNS}{}", MAIN.replace("(void *)B", "(void *)A")));
    let summary = tune(&scratch, "--recipe space.rhai --trials 1");
    assert_eq!(
        (&summary["sizes"], &summary["points"]),
        (&json!({"n": 90}), &json!({"declined": 1}))
    );
    assert_eq!(
        read(&scratch, "kernel.tuned.c"),
        text(&fs::read(scratch.path("kernel.c")).unwrap())
    );
}

#[test]
fn rows_and_index_arrays_are_captured() {
    let scratch = project(
        "
#include <stdlib.h>
static double sums[50], weights[999];
static int places[40];
int main(void) {
  double **rows = malloc(50 * sizeof *rows);
  for (int i = 0; i < 50; i++) rows[i] = calloc(40, sizeof **rows), rows[i][3] = i;
  for (int j = 0; j < 40; j++) places[j] = j * j % 999, weights[places[j]] = j;
#pragma scop
  for (int j = 0; j < 40; j++)
    for (int i = 0; i < 50; i++) sums[i] += rows[i][j] * weights[places[j]];
#pragma endscop
  return sums[1] != 3;
}
",
    );
    let summary = tune(&scratch, "--recipe space.rhai --trials 1");
    assert_eq!(summary["points"], json!({"timed": 1}));
}

#[test]
fn a_project_is_built_in_a_copy() {
    let scratch = project(COLUMNS);
    scratch.write("main.c", format!("void columns(int, void *, void *);{MAIN}"));
    let mut command = scratch.tilewright("tune kernel.c --recipe space.rhai --trials 1");
    command.args(["--build", "gcc main.c kernel.c -o solver", "--run", "./solver 77"]);
    command.assert().success().stderr(contains("inputs from the program at n=77"));
    let names = ["kernel.c", "main.c", "reports", "space.rhai"].map(|name| scratch.path(name));
    assert_eq!(entries(&scratch.path("")), names);
    assert_eq!(text(&fs::read(scratch.path("kernel.c")).unwrap()), COLUMNS);
}

#[test]
fn each_set_of_sizes_gets_its_own_search_and_the_output_is_right_at_any_size() {
    let main = r#"
#include <stdio.h>
int main(void) {
  static double A[300 * 300], B[300 * 300];
  for (int n = 1; n < 300; n += 37) {
    double sum = 0;
    for (int i = 0; i < n * n; i++) B[i] = 1.0 / (i + n);
    columns(n, (void *)A, (void *)B);
    for (int i = 0; i < n * n; i++) sum += A[i];
    printf("%a\n", sum);
  }
}
"#;
    let scratch = project(&format!("{COLUMNS}{main}"));
    tune(&scratch, "--recipe space.rhai --trials 1 --size n=128 --size n=256");
    let table = read(&scratch, "trials.csv");
    let cases = table.lines().skip(1).map(|row| &row[..11]).collect_vec();
    assert_eq!(cases, ["columns.1,0", "columns.1,1", "columns.2,0", "columns.2,1"]);
    let output = scratch.path("reports/kernel/kernel.tuned.c");
    same_results(&scratch.path("kernel.c"), &[output], "").unwrap();
    let replay = "apply kernel.c --recipe reports/kernel/kernel.tuned.rhai --set case=2";
    scratch.tilewright(replay).assert().success();
}

#[test]
fn a_dry_run_counts_and_builds_nothing() {
    let scratch = project(COLUMNS);
    let run = scratch.tilewright("tune kernel.c --recipe space.rhai --dry-run").assert();
    run.success().stdout("columns: 6 points, of which 5 are legal\n");
    assert!(!scratch.path("reports").exists());
}

const LONG_SEARCH: &str = "--recipe endless.rhai --size n=64";

/// Starts a search that will not end, and returns once it has finished one more trial.
fn start(scratch: &Scratch) -> Child {
    let before = journalled_trials(scratch).len();
    let mut command = Command::new(env!("CARGO_BIN_EXE_tilewright"));
    command.args(["tune", "kernel.c", "--budget", "1h"]).args(LONG_SEARCH.split(' '));
    command.env_remove("CC").env_remove("CFLAGS").current_dir(scratch.path(""));
    let mut run = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    while journalled_trials(scratch).len() == before {
        assert_eq!(run.try_wait().unwrap(), None);
        sleep(Duration::from_millis(5));
    }
    run
}

#[test]
fn a_search_survives_interrupts_and_kills() {
    let scratch = project(COLUMNS);
    scratch.write("endless.rhai", r#"tile(region(), "i", param("size", 8, 2..=9999));"#);
    let mut run = start(&scratch);
    let second = scratch.tilewright(&format!("tune kernel.c {LONG_SEARCH}")).assert();
    second.code(1).stderr(contains("another run is using reports/kernel"));
    kill_process(Pid::from_child(&run), Signal::INT).unwrap();
    let said = BufReader::new(run.stderr.take().unwrap()).lines().map(Result::unwrap).join("\n");
    assert_eq!(run.wait().unwrap().code(), Some(1));
    assert!(said.contains("the same command resumes"));
    assert!(read(&scratch, "kernel.tuned.c").contains("void columns"));

    for pause in [0, 37] {
        let mut run = start(&scratch);
        sleep(Duration::from_millis(pause));
        run.kill().unwrap();
        run.wait().unwrap();
    }
    let finished = journalled_trials(&scratch);
    tune(&scratch, &format!("{LONG_SEARCH} --trials {}", finished.len() + 1));
    assert_eq!(journalled_trials(&scratch).split_last().unwrap().1, finished);
}

#[test]
fn bad_input_is_explained_before_anything_is_written() {
    let scratch =
        project(&format!("{COLUMNS}int missing(void); int main(void) {{ return missing(); }}"));
    scratch.write("typo.rhai", r#"tile(region(), "k", 8);"#);
    for (arguments, message) in [
        ("--recipe typo.rhai", "typo.rhai:1:1"),
        ("--recipe space.rhai --set fator=2", "the parameters are factor"),
        ("--recipe space.rhai --strategy tree", "takes no --recipe"),
        ("--size m=5", "the sizes are n"),
        ("--size n=2000000", "more than a quarter of this machine's memory"),
        ("--size n=9 -o nowhere/out.c", "there is no such folder"),
        ("", "cannot capture inputs, as the program did not build"),
        ("--build true --run true", "ended before it reached the region"),
    ] {
        scratch
            .tilewright(&format!("tune kernel.c {arguments}"))
            .assert()
            .code(1)
            .stderr(contains(message));
        assert_eq!(read(&scratch, "kernel.tuned.c"), "");
    }
    scratch
        .tilewright("tune kernel.c --budget 0s")
        .assert()
        .code(2)
        .stderr(contains("such as 90s"));
}

#[test]
fn the_machine_description_is_a_machine_file() {
    let scratch = project(COLUMNS);
    scratch.tilewright("machine -o here.toml").assert().success();
    let variants =
        |options| scratch.tilewright(&format!("variants kernel.c {options}")).unwrap().stdout;
    assert_eq!(variants("--machine here.toml"), variants(""));
}
