//! `tune --slurm` and `profile --slurm`, against real daemons.

mod cluster;

use std::fs::{self, File};
use std::process::{Child, Command};

use itertools::Itertools;
use predicates::str::contains;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use tilewright::search::{Ending, History, Journal, Setting};

use crate::support::{Scratch, repository, same_results, text};
pub use cluster::Cluster;

/// It walks down columns, so every variant is many times as fast.
const KERNEL: &str = r#"#include "case.h"
void columns(int n, double A[n][n], double B[n][n]) {
#pragma scop
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) A[i][j] = A[i][j] * 0.5 + B[i][j];
#pragma endscop
}
int main(void) {
  int n = SIZE;
  double *A = doubles(n * n, 1), *B = doubles(n * n, 2);
  columns(n, (void *)A, (void *)B);
  finish(A, n * n * sizeof *A);
  finish(B, n * n * sizeof *B);
}
"#;
const SPACE: &str = r#"
permute(region(), ["i", "j"]);
unroll(region(), "j", param("factor", 2, 1..=9));
"#;
/// A compiler that differs on the node, as `-march=native` does. Once two trials are in the journal,
/// it holds one job for good.
const COMPILER: &str = r#"
[ "$SLURM_JOB_ID" ] || exec gcc -DSIZE=7 "$@"
if [ "$(cat reports/*/*.jsonl | grep -c '^{"trial"')" -ge 2 ] && mkdir held; then
    echo "${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID" >held/draft && mv held/draft held/job
    sleep 600
fi 2>/dev/null
exec gcc -DSIZE=512 "$@" $(uname -m | grep -q x86_64 && echo -mno-avx)
"#;
const TUNE: &str = "tune kernel.c --recipe space.rhai --budget 1h --slurm --batch 2";

struct Project<'a> {
    cluster: &'a Cluster,
    scratch: Scratch,
}

impl<'a> Project<'a> {
    fn new(cluster: &'a Cluster) -> Self {
        let scratch = Scratch::new();
        scratch.write("kernel.c", KERNEL);
        scratch.write("space.rhai", SPACE);
        scratch.write("compiler.sh", COMPILER);
        fs::copy(repository("tests/cases/case.h"), scratch.path("case.h")).unwrap();
        Self { cluster, scratch }
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tilewright"));
        command.args(arguments.split(' ')).current_dir(self.scratch.path(""));
        command.env("SLURM_CONF", self.cluster.configuration());
        command.env("PATH", format!("{}:/usr/bin:/bin", self.scratch.path("").display()));
        command.env("CC", "sh compiler.sh").env("CFLAGS", "-I .");
        // Filters like these are in many a user's profile.
        command.env("SQUEUE_NAMES", "other").env("SCANCEL_PARTITION", "other");
        command
    }

    /// Puts a script before the real command of this name.
    fn shim(&self, name: &str, script: &str) {
        self.scratch.write("draft", format!("#!/bin/sh\n{script}\n"));
        // A file that this process has written may still be open in another test's child.
        let [draft, shim] =
            ["draft", name].map(|name| self.scratch.path(name).display().to_string());
        self.cluster.run(&format!("install {draft} {shim}"));
    }

    fn assert(&self, arguments: &str) -> assert_cmd::assert::Assert {
        assert_cmd::Command::from_std(self.command(arguments)).assert()
    }

    /// Starts a search, and returns it with the job that the compiler holds halfway.
    fn hold(&self, arguments: &str) -> (Child, String) {
        let said = File::create(self.scratch.path("said")).unwrap();
        let mut command = self.command(arguments);
        let mut run = command.stdout(said.try_clone().unwrap()).stderr(said).spawn().unwrap();
        self.cluster.wait_until("a job is held", || {
            assert_eq!(run.try_wait().unwrap(), None, "{}", self.read("said"));
            self.scratch.path("held/job").exists()
        });
        (run, self.read("held/job").trim().to_owned())
    }

    fn read(&self, name: &str) -> String {
        text(&fs::read(self.scratch.path(name)).unwrap())
    }

    fn journal(&self) -> (Setting, History) {
        Journal::read(self.read("reports/kernel/columns.journal.jsonl").as_bytes()).unwrap()
    }
}

#[test]
fn a_search_that_loses_a_job_ends_with_a_whole_journal_and_a_right_winner() {
    let cluster = Cluster::start("MaxArraySize=2");
    let project = Project::new(&cluster);
    let (mut run, held) = project.hold(&format!("{TUNE} --jobs 3 --sbatch --comment=mine"));
    assert_eq!(cluster.run(&format!("squeue -h -j {held} -o %k")), "mine");
    cluster.run(&format!("scancel {held}"));
    let (status, said) = (run.wait().unwrap(), project.read("said"));
    assert!(status.success(), "{said}");
    assert!(said.contains(&format!("job {held} ended as CANCELLED; sending its work")), "{said}");
    assert!(!said.contains("sbatch"), "an array was over the limit: {said}");

    let (setting, history) = project.journal();
    let measurements = history.trials.iter().map(|trial| trial.outcome.clone().unwrap());
    let batches = measurements.map(|it| it.batch.unwrap()).collect_vec();
    assert_eq!(history.trials.iter().map(|trial| &trial.recipe).unique().count(), 9);
    assert_eq!(batches.len(), 9);
    assert!(batches.iter().all(|batch| batch.node == "node1" && batch.original > 0.0));
    assert!(batches.iter().counts_by(|batch| &batch.job).values().all(|&trials| trials <= 2));
    assert!(batches.iter().any(|batch| batch.job.ends_with("_1")));
    // The node's compiler decides the size and the vectors.
    assert_eq!((setting.sizes["n"], setting.target.vector_bytes), (512, 16));

    let verdict = history.verdict.unwrap();
    assert_eq!(verdict.ending, Ending::Exhausted);
    assert!(verdict.winner.is_some() && !verdict.checked_at.is_empty());
    let [original, tuned] = ["kernel.c", "reports/kernel/kernel.tuned.c"];
    same_results(&project.scratch.path(original), &[project.scratch.path(tuned)], "-DSIZE=61")
        .unwrap();
    let replay = "apply kernel.c --recipe reports/kernel/kernel.tuned.rhai \
                  --machine reports/kernel/node.toml";
    project.assert(replay).success().stdout(project.read(tuned));
}

#[test]
fn an_interrupt_cancels_our_jobs_alone_and_the_search_resumes() {
    let cluster = Cluster::start("");
    let project = Project::new(&cluster);
    let other = cluster.run("sbatch --parsable --hold --job-name=tilewright --wrap=true");
    let (mut run, _) = project.hold(&format!("{TUNE} --jobs 1"));
    kill_process(Pid::from_child(&run), Signal::INT).unwrap();
    assert_eq!(run.wait().unwrap().code(), Some(1));
    assert!(project.read("said").contains("the same command resumes"));
    cluster.wait_until("our jobs are gone", || cluster.run("squeue -h -o %i") == other);

    let before = project.journal().1;
    project.assert(&format!("{TUNE} --trials 3")).success().stderr(contains("after trial 2"));
    let after = project.journal().1;
    assert_eq!((&after.trials[..2], after.trials.len()), (&before.trials[..], 3));
    assert_eq!(after.baseline, before.baseline);
}

#[test]
fn a_sweep_is_profiled_in_order_under_a_quota_of_jobs() {
    let cluster = Cluster::start("");
    let project = Project::new(&cluster);
    // A real quota needs an accounting database.
    let quota =
        r#"case "$*" in *--array=0-2*) echo QOSMaxSubmitJobPerUserLimit >&2; exit 1 ;; esac"#;
    project.shim("sbatch", &format!("{quota}\nexec /usr/bin/sbatch \"$@\""));
    let profile = "profile kernel.c --recipe space.rhai --sweep n=16..64 --slurm --json";
    let run = project.assert(profile).success().stderr(contains("trying again with fewer jobs"));
    let printed: Value = serde_json::from_slice(&run.get_output().stdout).unwrap();
    let rows = printed["rows"].as_array().unwrap();
    assert_eq!(rows.iter().map(|row| &row["sizes"]["n"]).collect_vec(), [16, 16, 32, 32, 64, 64]);
    assert!(rows.iter().all(|row| row["seconds"].as_f64().unwrap() > 0.0));
}

#[test]
fn a_node_reads_the_loops_that_the_recipe_names() {
    let cluster = Cluster::start("");
    let project = Project::new(&cluster);
    let bare = KERNEL.lines().filter(|line| !line.starts_with("#pragma")).join("\n");
    project.scratch.write("kernel.c", bare);
    let recipe = format!(r#"const REGIONS = #{{ function: "columns" }};{SPACE}"#);
    project.scratch.write("space.rhai", recipe);
    let run = project.assert("profile kernel.c --recipe space.rhai --size n=16 --slurm");
    run.success().stdout(contains("columns at n=16"));
}

#[test]
fn a_project_gives_its_flags_and_runs_on_a_node_alone() {
    let cluster = Cluster::start("");
    let project = Project::new(&cluster);
    project.shim("build", "cc -O2 -DSIZE=33 kernel.c -o program");
    let runs = project.scratch.path("runs");
    project.shim("run", &format!("echo $SLURMD_NODENAME >>{}; ./program", runs.display()));
    project.assert(&format!("{TUNE} --trials 1 --build ./build --run ./run")).success();
    assert_eq!((project.journal().0.sizes["n"], &*project.read("runs")), (33, "node1\n"));
}

#[test]
fn what_goes_wrong_on_a_cluster_is_explained() {
    let cluster = Cluster::start("");
    let project = Project::new(&cluster);
    let fails = |options, code, message| {
        project.assert(&format!("{TUNE} {options}")).code(code).stderr(contains(message));
    };
    fails("--sbatch --partition=none", 1, "invalid partition");
    fails("--sbatch --array=1-3", 2, "leave out --array");
    project.scratch.write("compiler.sh", r#"exec gcc -DSIZE=${SLURM_JOB_ID:+*}7 "$@""#);
    fails("--jobs 1", 1, "on node1, kernel.c does not compile");
    let mut lonely = assert_cmd::Command::from_std(project.command(TUNE));
    project.shim("sh", r#"PATH=/usr/bin:/bin exec /bin/sh "$@""#);
    let run = lonely.env("PATH", project.scratch.path("")).assert();
    run.code(1).stderr(contains("--slurm needs Slurm's commands"));
}
