//! What `tune` spends on itself, beside what its compiler spends.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use rustix::param::clock_ticks_per_second;
use serde::Serialize;
use tilewright::search::Journal;

use crate::harness::tilewright;
use crate::suite::Entry;

/// Notes the processor time of each build of a variant, in seconds.
const COMPILER: &str = r#"#!/bin/bash
[[ " $* " == *" -shared "* ]] || exec cc "$@"
LC_ALL=C TIMEFORMAT='%3U %3S'
{ time cc "$@" 2>&3; } 3>&2 2>>"$0.log"
"#;

/// One search: a row of the CSV file. Times are processor time.
#[derive(Serialize)]
pub struct Overhead {
    pub kernel: String,
    pub trials: usize,
    /// All that the `tune` process does, from reading the source to writing the report.
    pub own_seconds_per_trial: f64,
    pub compiler_seconds_per_trial: f64,
    /// The peak of that process once it has handed on the kernel's data.
    pub peak_megabytes: f64,
    pub peak_megabytes_with_data: f64,
}

/// Tunes a kernel, and watches the process through `/proc`.
pub fn measure(entry: &Entry, budget: Duration) -> Result<Overhead> {
    let scratch = tempfile::tempdir()?;
    let [compiler, compiles, log, report] =
        ["cc", "cc.log", "log", "report"].map(|name| scratch.path().join(name));
    fs::write(&compiler, COMPILER)?;
    fs::set_permissions(&compiler, Permissions::from_mode(0o755))?;
    let mut tune = tilewright("tune", &entry.path);
    tune.args(entry.size_option()).arg(format!("--budget={}ms", budget.as_millis()));
    tune.arg("--cc").arg(&compiler).arg("--report").arg(&report);
    let mut child = tune.stdout(Stdio::null()).stderr(File::create(&log)?).spawn()?;

    let process = Path::new("/proc").join(child.id().to_string());
    let (mut before, mut after) = (0.0, None);
    while let Some(peak) = peak_megabytes(&process)? {
        if after.is_some() {
            after = Some(peak);
        } else if journal_in(&report).is_some() {
            // The inputs are made, and this starts the peak afresh.
            fs::write(process.join("clear_refs"), "5")?;
            (before, after) = (peak, Some(0.0));
        }
        sleep(Duration::from_millis(20));
    }
    let own = processor_seconds(&process)?;
    ensure!(child.wait()?.success(), "{}", fs::read_to_string(log)?);

    let journal = fs::read(journal_in(&report).context("it left no journal")?)?;
    let trials = Journal::read(&journal)?.1.trials.len();
    ensure!(trials > 0, "it built no variant");
    let compiles = fs::read_to_string(compiles)?;
    let compiling: f64 =
        compiles.split_whitespace().map(str::parse::<f64>).sum::<Result<_, _>>()?;
    let peak_megabytes = after.context("it ended unobserved")?;
    Ok(Overhead {
        kernel: entry.name.clone(),
        trials,
        own_seconds_per_trial: own / trials as f64,
        compiler_seconds_per_trial: compiling / trials as f64,
        peak_megabytes,
        peak_megabytes_with_data: peak_megabytes.max(before),
    })
}

fn journal_in(report: &Path) -> Option<PathBuf> {
    let mut files = fs::read_dir(report).ok()?.flatten().map(|file| file.path());
    files.find(|path| path.extension().is_some_and(|extension| extension == "jsonl"))
}

/// The most that a process has had resident, unless it has ended.
fn peak_megabytes(process: &Path) -> Result<Option<f64>> {
    let status = fs::read_to_string(process.join("status"))?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    let kibibytes = peak.map(|peak| peak.trim().parse::<f64>()).transpose()?;
    Ok(kibibytes.map(|kibibytes| kibibytes * 1024.0 / 1e6))
}

/// `utime` and `stime` of proc(5), which leave out the children.
fn processor_seconds(process: &Path) -> Result<f64> {
    let stat = fs::read_to_string(process.join("stat"))?;
    let from_state = stat.rsplit(')').next().unwrap_or_default().split_whitespace();
    let ticks: Vec<f64> = from_state.skip(11).take(2).map(str::parse).try_collect()?;
    Ok(ticks.iter().sum::<f64>() / clock_ticks_per_second() as f64)
}
