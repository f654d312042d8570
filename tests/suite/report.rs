//! Reports, as Chromium shows them.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use assert_cmd::Command;
use itertools::Itertools;
use predicates::str::contains;
use serde::Deserialize;
use tilewright::measure::{Failure, format_seconds};
use tilewright::search::{Entry, Journal, Trial, Verdict as Decision};

use crate::support::*;

/// Walks its matrix by columns, so that any sound variant wins.
pub const COLUMNS: &str = "void scale(int n, double A[n][n], double B[n][n]) {
#pragma scop
  for (int j = 0; j < n; j++) /* </pre><img src=x> */
    for (int i = 0; i < n; i++)
      A[i][j] = 2 * B[i][j] + 1;
#pragma endscop
}";

const SPACE: &str = r#"// L1: a row of <B>.
permute(0, ["i", "j"]);
let label = param("<img src=x>", "=1+1", ["=1+1", "</text></svg><script>a long, long value</script>"]);
unroll(0, "j", param("copies", 1, [1, 2, 3]) * if label == "=1+1" { 1 } else { 4 });"#;

/// What `inspector.html` saw.
#[derive(Deserialize)]
pub struct Shown {
    faults: Vec<String>,
    pub verdicts: Vec<String>,
    pub text: String,
    pub plots: HashMap<String, Plot>,
    pub rows: Vec<Vec<String>>,
    rising: Vec<Vec<String>>,
    falling: Vec<Vec<String>>,
}

#[derive(Deserialize)]
pub struct Plot {
    pub labels: Vec<String>,
    /// The centres of its round dots, the legend's first.
    pub dots: Vec<(f64, f64)>,
}

/// Opens a page, which must have no clipped or overlapping label at either width.
pub fn open(page: &Path) -> Shown {
    let profile = Scratch::new();
    let flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync \
                 --disable-background-networking --disable-component-update \
                 --allow-file-access-from-files --dump-dom";
    let mut browser = Command::new("chromium");
    browser
        .args(flags.split(' '))
        .args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
    browser.arg(format!("--user-data-dir={}", profile.path("user").display()));
    let inspector = repository("tests/suite/inspector.html");
    browser.arg(format!("file://{}#{}", inspector.display(), page.display()));
    let document = text(&succeed("chromium", browser.timeout(PATIENCE)).unwrap().stdout);
    let json = document.split_once("<output>").unwrap().1.split_once("</output>").unwrap().0;
    let shown: Shown = serde_json::from_str(json).unwrap();
    assert_eq!(shown.faults, [""; 0], "in {}", page.display());
    shown
}

/// The rows of a CSV file, by the names of its columns.
pub fn table(path: &Path) -> Vec<HashMap<String, String>> {
    csv::Reader::from_path(path).unwrap().deserialize().try_collect().unwrap()
}

/// Checks that `values` give `pixels` on some linear axis.
pub fn assert_plotted(values: &[f64], pixels: &[f64]) {
    assert_eq!(values.len(), pixels.len());
    let (low, high) = values.iter().copied().position_minmax().into_option().unwrap();
    let slope = (pixels[high] - pixels[low]) / (values[high] - values[low]);
    for (value, pixel) in values.iter().zip(pixels) {
        let expected = pixels[low] + slope * (value - values[low]);
        assert!((expected - pixel).abs() <= 2.0, "{values:?} are drawn at {pixels:?}");
    }
}

fn tuned(arguments: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("it's.c", COLUMNS);
    scratch.write("space.rhai", SPACE);
    scratch
        .tilewright(&format!("tune it's.c --budget 10m --report run {arguments}"))
        .assert()
        .success();
    scratch
}

#[test]
fn a_report_shows_what_the_table_holds_and_its_command_replays_the_winner() {
    let scratch = tuned("--size n=512 --recipe space.rhai");
    let (page, rows) = (scratch.path("run/report.html"), table(&scratch.path("run/trials.csv")));
    let shown = open(&page);
    assert!(shown.verdicts[0].contains("speed-up, from"), "{}", shown.verdicts[0]);
    for kind in "progress ranking roofline misses predictions importance pair effect".split(' ') {
        assert!(shown.plots.contains_key(kind), "there is no {kind} plot");
    }
    for text in ["/* </pre><img src=x> */", "a row of <B>.", "Effect of <img src=x>"] {
        assert!(shown.text.contains(text), "{text} is lost");
    }

    let column =
        |name: &str| rows.iter().filter_map(|it| it[name].parse().ok()).collect::<Vec<f64>>();
    assert_eq!(shown.rows.len(), 7);
    for (cells, row) in shown.rows.iter().zip(&rows) {
        assert_eq!([&cells[0], &cells[1]], [&row["trial"], &row["status"]]);
        if let Ok(gain) = row["speedup"].parse::<f64>() {
            assert!((cells[4].trim_end_matches('×').parse::<f64>().unwrap() - gain).abs() < 0.006);
        }
    }
    let heights = shown.plots["progress"].dots[1..].iter().map(|dot| dot.1).collect_vec();
    assert_plotted(&column("speedup")[1..], &heights);
    let seconds = |sorted: &[Vec<String>]| {
        let each = sorted.iter().map(|cells| &rows[cells[0].parse::<usize>().unwrap()]["seconds"]);
        each.filter_map(|it| it.parse().ok()).collect::<Vec<f64>>()
    };
    assert!(seconds(&shown.rising).is_sorted() && seconds(&shown.falling).iter().rev().is_sorted());

    let command = shown.text.split_once("The command that replays it").unwrap().1.lines().next();
    let mut replay = scratch.tilewright("");
    replay.args(&shlex::split(command.unwrap()).unwrap()[1..]);
    replay.assert().success().stdout(fs::read(scratch.path("run/it's.tuned.c")).unwrap());

    let first = fs::read_to_string(&page).unwrap();
    fs::remove_file(&page).unwrap();
    scratch.tilewright("report run --plot roofline").assert().success();
    assert_eq!(fs::read_to_string(&page).unwrap().lines().count(), first.lines().count());
    assert!(fs::read_to_string(scratch.path("run/roofline.svg")).unwrap().starts_with("<svg"));
}

#[test]
fn a_tree_search_at_two_sizes_shows_its_tree_and_speed_against_size() {
    let scratch = tuned("--size n=64 --size n=256 --strategy tree --trials 4");
    let shown = open(&scratch.path("run/report.html"));
    assert_eq!(shown.verdicts.len(), 2);
    assert!(shown.plots.contains_key("tree"));
    assert!(shown.plots["sizes"].labels.contains(&"size n".to_owned()));
}

#[test]
fn no_trial_one_trial_only_failures_and_ten_thousand_each_give_a_report() {
    let scratch = tuned("--size n=64 --recipe space.rhai --trials 1");
    let path = scratch.path("run/scale.journal.jsonl");
    let journal = fs::read_to_string(&path).unwrap();
    let (_, history) = Journal::read(journal.as_bytes()).unwrap();
    let verdict = Decision { winner: None, ties: Vec::new(), ..history.verdict.unwrap() };
    let report = |count: usize, change: &dyn Fn(&mut Trial), ended: bool| {
        let trials = (1..=count).map(|number| {
            let mut trial = Trial { number, elapsed: number as f64, ..history.trials[0].clone() };
            change(&mut trial);
            Entry::Trial(trial)
        });
        let entries = [Entry::Baseline(history.baseline.clone())].into_iter().chain(trials);
        let entries = entries.chain(ended.then(|| Entry::Verdict(verdict.clone())));
        let lines = entries.map(|entry| serde_json::to_string(&entry).unwrap()).join("\n");
        fs::write(&path, format!("{}\n{lines}\n", journal.lines().next().unwrap())).unwrap();
        scratch.tilewright("report run").assert().success();
        scratch.path("run/report.html")
    };

    assert!(open(&scratch.path("run/report.html")).plots.contains_key("progress"));
    let none = open(&report(0, &|_| {}, true));
    assert!(none.verdicts[0].contains("there was no variant to try") && none.rows.len() == 1);
    assert!(none.verdicts[0].contains(&format_seconds(verdict.original.seconds())));
    let failed = open(&report(3, &|it| it.outcome = Err(Failure::Build("<img>".into())), true));
    assert!(failed.verdicts[0].contains("every trial failed"));
    assert_eq!(failed.rows[3].last().unwrap(), "did not build: <img>");

    let vary = |trial: &mut Trial| {
        (trial.answers[0].choice, trial.answers[1].choice) = (trial.number % 2, trial.number % 3);
        trial.outcome.as_mut().unwrap().timing.samples =
            vec![1e-6 * (1 + trial.number % 97) as f64];
    };
    let many = fs::read_to_string(report(10_000, &vary, false)).unwrap();
    assert!(many.contains("the search has not ended"));
    assert_eq!(many.matches("<tr>").count(), 10_002);
    assert!(many.matches("<circle").count() < 10_000, "dots that coincide are drawn once");
}

#[test]
fn a_folder_with_no_run_is_refused() {
    let scratch = Scratch::new();
    scratch.tilewright("report .").assert().code(1).stderr(contains("holds no run"));
    scratch.tilewright("report absent").assert().code(1).stderr(contains("cannot read absent"));
    scratch.write("a.journal.jsonl", "{");
    scratch.tilewright("report .").assert().code(1).stderr(contains("a.journal.jsonl"));
}

#[test]
fn an_iteration_space_is_drawn_before_and_after() {
    let scratch = Scratch::new();
    scratch
        .write("a.c", COLUMNS.replace("int i = 0", "int i = 1").replace("B[i][j]", "A[i - 1][j]"));
    scratch.write("a.rhai", r#"tile(0, ["j", "i"], [4, 4]);"#);
    scratch.tilewright("show a.c --plot --recipe a.rhai --size n=6 -o a.html").assert().success();
    assert!(open(&scratch.path("a.html")).plots["iterations"].labels.contains(&"flow".to_owned()));
    let page = fs::read_to_string(scratch.path("a.html")).unwrap();
    let [before, after] = page.split("<svg").skip(1).collect_array().unwrap();
    let shaded = |plot: &str| plot.matches(r#"opacity="0.25""#).count();
    assert_eq!((shaded(before), shaded(after)), (0, 30));
    // Four arrows in each of six rows, and one in the legend.
    assert_eq!(before.matches(r##"stroke="#0072B2""##).count(), 25);

    let refusal = |arguments| scratch.tilewright(arguments).assert().code(1);
    refusal("show a.c --plot --size n=100000").stderr(contains("too many iterations"));
    refusal("show a.c --plot --loops i,k").stderr(contains("its loops are j, i"));
}
