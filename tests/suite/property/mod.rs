//! Random regions under random recipes: every verdict agrees with brute force, and every output
//! with its original.
//!
//! `PROGRAMS` says how many to try and `SEED` which is the first. One batch in seven is in Fortran,
//! or with `FORTRAN=1` all. A failure is made small and saved in the form of `tests/cases`.

mod fortran;
mod oracle;
mod points;
mod program;
mod regions;
mod steps;
mod trial;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Mutex;
use std::{env, fs};

use fastrand::Rng;
use itertools::Itertools;
use tilewright::recipe::primitive_names;

use crate::support::*;
use trial::{Batch, Trial};

/// How many programs share a run of the compiler.
const BATCH: u64 = 20;
const QUICK_RUN: u64 = 140;

fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())].clone()
}

fn setting(name: &str, default: u64) -> u64 {
    env::var(name).map_or(default, |text| text.parse().expect("a count or a seed"))
}

/// How often each thing happened, so that a run shows what it has covered.
#[derive(Default)]
struct Tally(Mutex<BTreeMap<String, usize>>);

impl Tally {
    fn add(&self, event: impl Into<String>, times: usize) {
        *self.0.lock().unwrap().entry(event.into()).or_default() += times;
    }

    fn count(&self, event: &str) -> usize {
        self.0.lock().unwrap().get(event).copied().unwrap_or(0)
    }
}

impl Drop for Tally {
    fn drop(&mut self) {
        self.0.get_mut().unwrap().iter().for_each(|(event, count)| println!("{count:8} {event}"));
    }
}

#[test]
fn random_recipes_keep_the_results_of_random_regions() {
    let (first, count) = (setting("SEED", 0), setting("PROGRAMS", QUICK_RUN));
    let seeds = (first..first + count).chunk_by(|seed| seed / BATCH);
    let batches = seeds.into_iter().map(|(_, seeds)| seeds.collect_vec()).collect();
    let tally = Tally::default();
    check_each(batches, |seeds| {
        let batch = seeds[0] / BATCH;
        let is_fortran = batch % 7 == 6 || setting("FORTRAN", 0) == 1;
        let suffix = if is_fortran { ["f90", "f"][batch as usize % 2] } else { "c" };
        let programs = seeds.into_iter().map(|seed| regions::program(seed, suffix)).collect_vec();
        let faults = Batch::read(&programs)?.explore(&tally);
        let reports = faults.into_iter().map(|(trial, fault)| save(trial, fault)).join("\n\n");
        if reports.is_empty() { Ok(()) } else { Err(reports) }
    });
    if count >= QUICK_RUN {
        let unchecked = [
            "pragma",
            "ignore_dependences",
            "ignore_between",
            "replace_statement",
            "repeat",
            "relayout",
        ];
        let checked = primitive_names().filter(|name| !unchecked.contains(name));
        let unused = checked.filter(|name| tally.count(&format!("ran {name}")) == 0);
        assert_eq!(unused.collect_vec(), [""; 0], "some primitives were never run");
        assert!(tally.count("programs compared") as u64 * 5 >= count * 4, "too many were refused");
        assert!(tally.count("real counterexamples") > 0);
        assert!(tally.count("calls left to the original") * 4 < tally.count("calls"));
    }
}

/// Drops steps and lines for as long as the fault stays of its kind, and writes what is left.
fn save(mut trial: Trial, mut fault: String) -> String {
    let kind = |fault: &str| fault.lines().next().map(str::to_owned);
    while let Some(smaller) = trial.smaller().into_iter().find_map(|smaller| {
        let found = smaller.fault().filter(|found| kind(found) == kind(&fault))?;
        Some((smaller, found))
    }) {
        (trial, fault) = smaller;
    }
    let name = trial.program.file_name(&format!("seed{}", trial.program.seed));
    let case = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let recipe = trial.steps.iter().join("\n");
    let (found, flags) = (kind(&fault).unwrap_or_default(), trial.optimization());
    let header = format!("// Once gave: {found}\n// expect: accept\n// rebuild: {flags}\n");
    fs::write(&case, program::file(&[&trial.program])).unwrap();
    fs::write(case.with_extension("rhai"), format!("{header}{recipe}\n")).unwrap();
    format!("{}: {fault}\n{recipe}", case.display())
}
