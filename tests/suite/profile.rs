//! `profile`, and `machine --measure`.

use assert_cmd::Command;
use itertools::Itertools;
use predicates::str::contains;
use serde_json::Value;
use tilewright::machine::Machine;

use crate::report::{COLUMNS, assert_plotted, open, table};
use crate::support::*;

fn with_source(source: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("a.c", source);
    scratch.write("=rows.rhai", r#"permute(0, ["i", "j"]);"#);
    scratch
}

fn profile(scratch: &Scratch, arguments: &str) -> Value {
    let done = scratch.tilewright(&format!("profile a.c --json {arguments}")).assert().success();
    serde_json::from_slice(&done.get_output().stdout).unwrap()
}

#[test]
fn a_sweep_gives_the_same_figures_in_json_csv_and_the_report() {
    let scratch = with_source(COLUMNS);
    let found = profile(&scratch, "--recipe =rows.rhai --sweep n=40..160");
    let rows = table(&scratch.path("reports/a/profile.csv"));
    assert_eq!((rows.len(), &*rows[1]["code"]), (6, "'=rows.rhai"));
    for (json, csv) in found["rows"].as_array().unwrap().iter().zip(&rows) {
        let cells = json["sizes"]["n"].as_f64().unwrap().powi(2);
        assert_eq!([&json["flops"], &json["bytes"]], [2.0 * cells, 16.0 * cells]);
        let rate = 2e-9 * cells / csv["seconds"].parse::<f64>().unwrap();
        assert!((json["gflops"].as_f64().unwrap() / rate - 1.0).abs() < 1e-9);
        for event in ["cycles", "cache-misses", "page-faults"] {
            assert_eq!(json[event].is_null(), found["absent"][event].is_string(), "{event}");
            assert_eq!(json[event].is_null(), csv[event].is_empty(), "{event}");
        }
    }

    scratch.tilewright("report reports/a").assert().success();
    let shown = open(&scratch.path("reports/a/profile.html"));
    assert!(shown.verdicts[0].starts_with("scale at n=160: ") && shown.rows.len() == 6);
    assert!(shown.plots.contains_key("roofline") && shown.text.contains("L1 misses, modelled"));
    let speeds =
        rows.iter().skip(1).step_by(2).map(|it| it["gflops"].parse().unwrap()).collect_vec();
    assert_plotted(&speeds, &shown.plots["sizes"].dots[1..].iter().map(|dot| dot.1).collect_vec());
}

#[test]
fn work_is_exact_for_triangles_and_absent_where_data_decides() {
    let scratch = with_source(
        "void triangle(int n, double a, double L[n][n], double x[n], double y[n]) {
#pragma scop
           for (int i = 0; i < n; i++) for (int j = 0; j <= i; j++) y[i] += a * x[j] * L[i][j];
#pragma endscop
         }
         void clip(int n, double x[n]) {
#pragma scop
           for (int i = 0; i < n; i++) if (x[i] > 1) x[i] = x[i] / 2;
#pragma endscop
         }",
    );
    let rows = &profile(&scratch, "--size n=10")["rows"];
    assert_eq!([&rows[0]["flops"], &rows[0]["bytes"]], [2.0 * 55.0 + 10.0, 8.0 * (55.0 + 30.0)]);
    assert!(rows[1]["flops"].is_null() && rows[1]["gflops"].is_null());
}

#[test]
fn counts_agree_with_perf_stat_or_are_explained_where_it_has_none() {
    let scratch = with_source(
        "#include <stdlib.h>
         double x = 1;
         __attribute__((noinline)) void chain(int n) {
#pragma scop
           for (int i = 0; i < n; i++) x = x * 0.5 + 1;
#pragma endscop
         }
         int main(int argc, char **argv) { chain(20000000 * argc); return x < 0; }",
    );
    let [source, program] = ["a.c", "a"].map(|name| scratch.path(name));
    let mut build = Command::new("cc");
    build.args(["-O3", "-march=native", "-o"]).args([&program, &source]).assert().success();
    let perf = |event| {
        let said = Command::new("perf").args(["stat", "-x,", "-e", event]).arg(&program).output();
        text(&said.unwrap().stderr).lines().find_map(|it| it.split(',').next()?.parse::<f64>().ok())
    };
    let found = profile(&scratch, "--events instructions,task-clock,minor-faults,major-faults");
    let row = &found["rows"][0];
    match perf("instructions:u") {
        Some(count) => assert!((row["instructions"].as_f64().unwrap() / count - 1.0).abs() < 0.05),
        None => {
            assert!(row["instructions"].is_null() && found["absent"]["instructions"].is_string())
        }
    }
    for event in ["task-clock", "minor-faults", "major-faults"] {
        assert_eq!(row[event].is_number(), perf(event).is_some(), "{event}");
    }
    // Loading the program faults, and the kernel does not.
    assert!(row["minor-faults"].as_f64().is_none_or(|faults| faults < 10.0));
}

#[test]
fn simulated_misses_are_the_kernels_own() {
    let scratch = with_source(COLUMNS);
    let rows = &profile(&scratch, "--size n=512 --recipe =rows.rhai --simulate")["rows"];
    let lines = 2.0 * 512.0 * 512.0 * 8.0 / Machine::detect().caches[0].line_bytes as f64;
    let misses = |at: usize| rows[at]["L1_misses_simulated"].as_f64().unwrap() / lines;
    assert!(misses(0) > 2.0 && (0.95..1.05).contains(&misses(1)), "{rows:#}");
}

#[test]
fn bad_options_are_refused_with_the_choices() {
    let scratch = with_source(COLUMNS);
    let run = |arguments| scratch.tilewright(&format!("profile a.c {arguments}")).assert();
    run("--events cicles").code(2).stderr(contains("the events are cycles"));
    run("--sweep n=9..1").code(2).stderr(contains("NAME=FROM..TO"));
    run("--sweep m=1..9").code(1).stderr(contains("the sizes are n"));
    run("--set a=1").code(1).stderr(contains("no --recipe has a parameter `a`"));
}

#[test]
fn measured_peaks_go_in_the_machine_file() {
    let scratch = Scratch::new();
    scratch.tilewright("machine --measure -o here.toml").assert().success();
    let machine = Machine::read(&scratch.path("here.toml")).unwrap();
    assert_eq!(machine.peaks.unwrap().gigabytes_per_second.len(), machine.caches.len() + 1);
}
