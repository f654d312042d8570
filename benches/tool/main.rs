//! Measures Tilewright's own time and memory. See `docs/benchmarks.md`.

#[path = "../common/harness.rs"]
mod harness;
#[path = "../common/suite.rs"]
mod suite;

mod generated;
mod tuning;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clap::Parser;
use itertools::Itertools;
use rustix::process::{Pid, Resource, Rlimit, prlimit};
use serde::Serialize;
use tilewright::machine::Machine;
use tilewright::measure::format_seconds;
use tilewright::toolchain::Language;
use wait4::Wait4;

use harness::tilewright;
use suite::Entry;
use tuning::Overhead;

/// A command that takes longer than this many seconds runs once.
const LONG_RUN: f64 = 1.0;
/// The seconds of processor time after which a command is killed.
const CPU_LIMIT: u64 = 60;
/// How much larger the second of two generated inputs is.
const GROWTH: usize = 10;

/// Measure Tilewright's own time and peak memory
#[derive(Parser)]
struct Options {
    /// Kernel files, or folders of them. The recipes beside a kernel are applied to it
    #[arg(default_value = "recipes")]
    kernels: Vec<PathBuf>,
    /// Take only the kernels with these names
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    only: Vec<String>,
    /// The statements in the smaller generated region
    #[arg(long, value_name = "N", default_value_t = 50)]
    statements: usize,
    /// The lines in the smaller generated file
    #[arg(long, value_name = "N", default_value_t = 2000)]
    lines: usize,
    /// The most runs of each command
    #[arg(long, value_name = "N", default_value_t = 3)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// How long `tune` has for each kernel; with 0 it is left out
    #[arg(long, value_name = "TIME", default_value = "10s")]
    #[arg(value_parser = humantime::parse_duration)]
    budget: Duration,
    /// Where results.csv and tune/results.csv go
    #[arg(long, value_name = "FOLDER", default_value = "reports/tool")]
    report: PathBuf,
}

/// What one command took on one input: a row of the CSV file.
#[derive(Serialize)]
struct Cost {
    command: &'static str,
    input: String,
    seconds: f64,
    peak_megabytes: f64,
}

/// Runs commands, and records their costs.
struct Meter {
    runs: u32,
    csv: csv::Writer<File>,
    /// The commands that failed, with what they said.
    failures: Vec<String>,
}

fn main() -> Result<()> {
    let options: Options = harness::options();
    let entries = suite::select(Entry::find(&options.kernels, Language::C)?, &options.only)?;
    let csv = harness::results_in(&options.report)?;
    let mut meter = Meter { runs: options.runs, csv, failures: Vec::new() };
    println!("machine: {}\n", Machine::detect().name);
    over_the_suite(&entries, &mut meter)?;
    println!();
    as_inputs_grow(&options, &mut meter)?;
    if !options.budget.is_zero() {
        println!();
        while_tuning(&entries, &options, &mut meter.failures)?;
    }
    ensure!(meter.failures.is_empty(), "the tables lack\n{}", meter.failures.join("\n"));
    Ok(())
}

fn over_the_suite(entries: &[Entry], meter: &mut Meter) -> Result<()> {
    let (mut show, mut optimize, mut apply) = (Vec::new(), Vec::new(), Vec::new());
    for entry @ Entry { name, path, .. } in entries {
        show.extend(meter.measure("show", name, path, |command| command)?);
        optimize.extend(meter.measure("optimize", name, path, |it| it.args(entry.size_option()))?);
        for recipe in recipes_beside(path)? {
            let name = format!("{name}/{}", recipe.file_name().unwrap_or_default().display());
            apply.extend(meter.measure("apply", &name, path, |it| it.arg("--recipe").arg(recipe))?);
        }
    }
    println!("| command | inputs | median time | worst time | median memory | worst memory |");
    println!("|---|--:|--:|--:|--:|--:|");
    for costs in [show, optimize, apply].iter().filter(|costs| !costs.is_empty()) {
        let time = median_and_worst(costs.iter().map(|it| (it.seconds, &it.input)), format_seconds);
        let memory = costs.iter().map(|it| (it.peak_megabytes, &it.input));
        let memory = median_and_worst(memory, format_megabytes);
        println!("| {} | {} | {time} | {memory} |", costs[0].command, costs.len());
    }
    Ok(())
}

fn as_inputs_grow(options: &Options, meter: &mut Meter) -> Result<()> {
    println!("| command | input | time | memory | {GROWTH} times the input: time | memory |");
    println!("|---|---|--:|--:|--:|--:|");
    let scratch = tempfile::tempdir()?;
    let path = scratch.path().join("generated.c");
    let kinds = [
        ("statements in one nest", options.statements, generated::one_nest as fn(usize) -> String),
        ("statements in a row of nests", options.statements, generated::row_of_nests),
        ("lines around a small region", options.lines, generated::long_file),
    ];
    for ((what, count, write), command) in kinds.into_iter().cartesian_product(["show", "optimize"])
    {
        let mut cells = Vec::new();
        for count in [count, GROWTH * count] {
            fs::write(&path, write(count))?;
            cells.push(
                match meter.measure(command, &format!("{count} {what}"), &path, |it| it)? {
                    Some(Cost { seconds, peak_megabytes, .. }) => {
                        format!(
                            "{} | {}",
                            format_seconds(seconds),
                            format_megabytes(peak_megabytes)
                        )
                    }
                    None => "- | -".into(),
                },
            );
        }
        println!("| {command} | {count} {what} | {} |", cells.join(" | "));
    }
    Ok(())
}

fn while_tuning(entries: &[Entry], options: &Options, failures: &mut Vec<String>) -> Result<()> {
    let (mut csv, mut searches) = (harness::results_in(&options.report.join("tune"))?, Vec::new());
    for entry in entries {
        match tuning::measure(entry, options.budget) {
            Ok(search) => {
                csv.serialize(&search)?;
                csv.flush()?;
                searches.push(search);
            }
            Err(cause) => failures.push(format!("tune of {}: {cause}", entry.name)),
        }
    }
    if searches.is_empty() {
        return Ok(());
    }
    let row = |title: &str, value: fn(&Overhead) -> f64, format| {
        let cells = median_and_worst(searches.iter().map(|it| (value(it), &it.kernel)), format);
        println!("| {title} | {cells} |");
    };
    println!("| tune, on {} kernels | median | greatest |\n|---|--:|--:|", searches.len());
    row("own work per trial", |it| it.own_seconds_per_trial, format_seconds as fn(f64) -> String);
    row("the compiler's", |it| it.compiler_seconds_per_trial, format_seconds);
    let share = |it: &Overhead| it.own_seconds_per_trial / it.compiler_seconds_per_trial;
    row("own over the compiler's", share, |share| format!("{share:.2}"));
    row("memory, kernel data apart", |it| it.peak_megabytes, format_megabytes);
    row("memory with that data", |it| it.peak_megabytes_with_data, format_megabytes);
    Ok(())
}

impl Meter {
    /// The cost of the median run, unless the command fails.
    fn measure(
        &mut self,
        command: &'static str,
        input: &str,
        source: &Path,
        arguments: impl FnOnce(&mut Command) -> &mut Command,
    ) -> Result<Option<Cost>> {
        let mut process = tilewright(command, source);
        arguments(&mut process).stdout(Stdio::null());
        let mut costs: Vec<Cost> = Vec::new();
        while costs.len() < self.runs as usize && costs.iter().all(|it| it.seconds < LONG_RUN) {
            let log = tempfile::NamedTempFile::new()?;
            let started = Instant::now();
            let child = process.stderr(log.reopen()?).spawn()?;
            let limit = Rlimit { current: Some(CPU_LIMIT), maximum: Some(CPU_LIMIT) };
            prlimit(Some(Pid::from_child(&child)), Resource::Cpu, limit)?;
            let ended = child.wait4()?;
            let seconds = started.elapsed().as_secs_f64();
            if !ended.status.success() {
                let (status, said) = (ended.status, fs::read_to_string(log)?);
                let time = format_seconds(seconds);
                self.failures.push(format!("{command} of {input}: {status} after {time}\n{said}"));
                return Ok(None);
            }
            let peak_megabytes = ended.rusage.maxrss as f64 / 1e6;
            costs.push(Cost { command, input: input.into(), seconds, peak_megabytes });
        }
        costs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        let median = costs.swap_remove(costs.len() / 2);
        self.csv.serialize(&median)?;
        self.csv.flush()?;
        Ok(Some(median))
    }
}

fn recipes_beside(source: &Path) -> Result<Vec<PathBuf>> {
    let files = fs::read_dir(Path::new(".").join(source).with_file_name(""))?;
    let paths: Vec<_> = files.map_ok(|file| file.path()).try_collect()?;
    let is_recipe = |path: &PathBuf| path.extension().is_some_and(|extension| extension == "rhai");
    Ok(paths.into_iter().filter(is_recipe).sorted().collect())
}

/// Two cells of a table, of which the second names its input.
fn median_and_worst<'a>(
    figures: impl Iterator<Item = (f64, &'a String)>,
    format: fn(f64) -> String,
) -> String {
    let sorted = figures.sorted_by(|a, b| a.0.total_cmp(&b.0)).collect_vec();
    let ((median, _), (worst, input)) = (sorted[sorted.len() / 2], sorted[sorted.len() - 1]);
    format!("{} | {} ({input})", format(median), format(worst))
}

fn format_megabytes(megabytes: f64) -> String {
    format!("{megabytes:.0} MB")
}
