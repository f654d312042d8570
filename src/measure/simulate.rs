//! Cache misses from valgrind's cachegrind.

use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use tempfile::NamedTempFile;

use super::plan::Plan;
use super::workshop::{Purpose, SOURCES};
use super::{Error, Failure, Inputs, Outcome, Workshop};
use crate::ir::{Region, Routine};
use crate::machine::Cache;

/// Runs code on simulated caches.
pub struct Simulator {
    workshop: Workshop,
    caches: Vec<Cache>,
}

impl Simulator {
    /// Builds as `like` does, but for instructions that valgrind knows. `worker` is a `tilewright`
    /// executable.
    pub fn new(like: &Workshop, worker: PathBuf, caches: Vec<Cache>) -> Result<Self, Error> {
        Command::new("valgrind").arg("--version").output().map_err(|_| Error::NoValgrind)?;
        let mut toolchain = like.toolchain().clone();
        // Counts are told apart by source file, and valgrind reads only part of DWARF 5.
        toolchain.flags.push("-gdwarf-4".into());
        toolchain.flags.extend(cfg!(target_arch = "x86_64").then(|| "-mno-avx512f".into()));
        let mut workshop = Workshop::new(toolchain, like.conditions(), worker, like.folder())?;
        workshop.stop = like.stop.clone();
        workshop.events.clear();
        Ok(Self { workshop, caches })
    }

    /// The data misses of one run at each level of cache.
    pub fn misses(
        &mut self,
        region: &Region,
        code: &Routine,
        inputs: &Inputs,
    ) -> Result<Outcome<Vec<u64>>, Error> {
        let building = self.workshop.start(region, code, Purpose::Timing(&inputs.constants))?;
        let built = match self.workshop.finish(building)? {
            Ok(built) => built,
            Err(failure) => return Ok(Err(failure)),
        };
        let mut misses = Vec::new();
        // Cachegrind has two levels, so each further one takes a run of its own.
        for last in &self.caches[1.min(self.caches.len() - 1)..] {
            let counts = NamedTempFile::new_in(self.workshop.folder())?.into_temp_path();
            let mut destination = OsString::from("--cachegrind-out-file=");
            destination.push(counts.to_string_lossy().replace('%', "%%"));
            let caches = [("D1", &self.caches[0]), ("LL", last)];
            let caches = caches.map(|(level, cache)| format!("--{level}={}", shape(cache)).into());
            let tool = ["valgrind", "-q", "--tool=cachegrind", "--cache-sim=yes"].map(Into::into);
            self.workshop.launcher = tool.into_iter().chain(caches).chain([destination]).collect();
            if let Err(failure) = self.workshop.run(&built, inputs, Plan::default())? {
                return Ok(Err(failure));
            }
            let Some([first, last]) = kernel_misses(&String::from_utf8_lossy(&fs::read(&counts)?))
            else {
                return Ok(Err(Failure::Crash("cachegrind saw none of its code".to_owned())));
            };
            misses.extend(misses.is_empty().then_some(first));
            misses.push(last);
        }
        misses.truncate(self.caches.len());
        Ok(Ok(misses))
    }
}

/// A cache as cachegrind takes it: the number of sets must be a power of two.
fn shape(cache: &Cache) -> String {
    let lines = cache.bytes / cache.line_bytes;
    let sets = 1 << (lines / cache.ways).ilog2();
    let ways = lines / sets;
    format!("{},{ways},{}", sets * ways * cache.line_bytes, cache.line_bytes)
}

/// The first and last level's data misses on the lines of the kernel's source.
fn kernel_misses(profile: &str) -> Option<[u64; 2]> {
    let events = profile.lines().find_map(|line| line.strip_prefix("events:"))?;
    let (mut in_kernel, mut total) = (false, None);
    for line in profile.lines() {
        if let Some(file) = line.strip_prefix("fl=") {
            in_kernel = SOURCES.iter().any(|name| file.ends_with(name));
        } else if in_kernel && line.starts_with(|first: char| first.is_ascii_digit()) {
            let [first, last] = total.get_or_insert([0, 0]);
            for (event, count) in events.split_whitespace().zip(line.split(' ').skip(1)) {
                match event {
                    "D1mr" | "D1mw" => *first += count.parse::<u64>().ok()?,
                    "DLmr" | "DLmw" => *last += count.parse::<u64>().ok()?,
                    _ => {}
                }
            }
        }
    }
    total
}
