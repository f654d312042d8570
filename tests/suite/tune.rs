//! `tune` from end to end. Which variant wins depends on the clock, so no test asks.

use std::fs::{self, Permissions};
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::process::Child;
use std::thread::sleep;
use std::time::Duration;

use itertools::Itertools;
use predicates::str::contains;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use tilewright::measure::Event;
use tilewright::search::Journal;

use crate::support::{Scratch, same_results, text};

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
fn a_change_to_an_imported_file_starts_a_new_journal() {
    let scratch = project(COLUMNS);
    scratch.write("space.rhai", r#"import "outer";"#);
    scratch.write("outer.rhai", r#"import "inner";"#);
    for factor in [2, 3] {
        scratch.write("inner.rhai", format!(r#"unroll(region(), "i", {factor});"#));
        tune(&scratch, "--recipe space.rhai --size n=16");
        let trials = journalled_trials(&scratch);
        assert!(trials.len() == 1 && trials[0].contains(&format!("{factor});")), "{trials:?}");
    }
}

#[test]
fn the_models_variants_and_tree_search_need_no_recipe() {
    for strategy in ["surrogate", "tree", "mcts"] {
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
fn compilers_and_flags_can_be_choices() {
    let scratch = project(COLUMNS);
    let choices = "--try-cc clang --try-flags -funroll-loops --strategy exhaustive";
    let summary =
        tune(&scratch, &format!("--recipe space.rhai --set factor=2 --size n=64 {choices}"));
    assert_eq!(summary["ending"], "exhausted");
    let commands = journalled_trials(&scratch)
        .into_iter()
        .map(|trial| serde_json::from_str::<Value>(&trial).unwrap()["trial"]["command"].take());
    let expected = [
        json!(null),
        json!(["cc", "-O3", "-march=native", "-funroll-loops"]),
        json!(["clang", "-O3", "-march=native"]),
        json!(["clang", "-O3", "-march=native", "-funroll-loops"]),
    ];
    assert_eq!(commands.collect_vec(), expected);
}

#[test]
fn a_trial_names_its_variant_where_flags_are_choices_too() {
    let scratch = project(COLUMNS);
    tune(&scratch, "--size n=64 --trials 2 --try-flags -funroll-loops");
    let journal = read(&scratch, "columns.journal.jsonl");
    let (setting, history) = Journal::read(journal.as_bytes()).unwrap();
    let recipes = history.trials.iter().map(|trial| setting.recipe_of(trial).unwrap());
    assert_eq!(recipes.unique().count(), 2);
}

#[test]
fn an_event_is_the_objective_if_it_can_be_counted() {
    for name in ["page-faults", "cycles"] {
        let scratch = project(COLUMNS);
        let arguments = format!("--recipe space.rhai --trials 1 --size n=64 --objective {name}");
        if let Some(why) = name.parse::<Event>().unwrap().obstacle() {
            scratch
                .tilewright(&format!("tune kernel.c {arguments}"))
                .assert()
                .code(1)
                .stderr(contains(why));
            continue;
        }
        let summary = tune(&scratch, &arguments);
        assert_eq!(summary["objective"], name);
        assert!(summary["count"].is_f64() && journalled_trials(&scratch)[0].contains("scores"));
    }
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
    let mut run = scratch.spawn(&format!("tune kernel.c --budget 1h {LONG_SEARCH}"));
    while journalled_trials(scratch).len() == before {
        assert_eq!(run.try_wait().unwrap(), None);
        sleep(Duration::from_millis(5));
    }
    run
}

#[test]
fn an_interrupt_leaves_the_best_so_far_and_a_second_run_is_kept_out() {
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
}

/// Spoils each variant whose tile size ends in 1, 2 or 3.
const SABOTEUR: &str = r#"#!/bin/sh
for word; do
  case $word in *variant.c)
    for fault in '1 __builtin_trap();' '2 for (;;) __asm__ volatile("");' '3 return 1;'; do
      grep -q "70${fault%% *} \* " "$word" && sed -i "/^int tilewright_run/a ${fault#* }" "$word"
    done
  esac
done
exec cc "$@"
"#;

#[test]
fn kills_at_random_points_lose_no_trial_and_faulty_variants_never_win() {
    let scratch = project(COLUMNS);
    let compiler = scratch.write("saboteur", SABOTEUR);
    fs::set_permissions(compiler, Permissions::from_mode(0o755)).unwrap();
    scratch.write(
        "faulty.rhai",
        r#"permute(region(), ["i", "j"]); tile(region(), "i", param("size", 701, 701..=706));"#,
    );
    let arguments = "tune kernel.c --budget 1h --recipe faulty.rhai --size n=256 --cc ./saboteur";
    let mut finished = Vec::new();
    for _ in 0..4 {
        let (mut run, pause) = (scratch.spawn(arguments), fastrand::u64(..1000));
        sleep(Duration::from_millis(pause));
        run.kill().unwrap();
        run.wait().unwrap();
        let now = journalled_trials(&scratch);
        assert!(now.starts_with(&finished), "after {pause} ms");
        finished = now;
    }
    let run = scratch.tilewright(&format!("{arguments} --json")).assert();
    let run = run.code(1).stderr(contains("gave a wrong result"));
    assert!(journalled_trials(&scratch).starts_with(&finished));
    let summary: Value = serde_json::from_slice(&run.get_output().stdout).unwrap();
    let points = &summary["regions"][0]["points"];
    assert_eq!([&points["crashed"], &points["wrong"]], [1, 1]);
    assert!(points["stopped early"].is_u64() && journalled_trials(&scratch).len() == 6);
    let size = summary["regions"][0]["winner"]["choices"]["size"].as_i64();
    assert!(size.is_none_or(|size| size > 703));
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
        ("--try-flags -Ofast", "-Ofast lets the compiler change results"),
        ("--size n=9 --try-flags -fnonsense", "`-fnonsense` does not work with cc"),
        ("--size n=9 --try-cc nonesuch", "cannot run the compiler `nonesuch`"),
        ("--build false --run true", "the project did not build"),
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
