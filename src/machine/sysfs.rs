//! What Linux says about a processor that has no CPUID.

use std::fs;
use std::path::Path;

use itertools::Itertools;

use super::{Cache, Tlb};

pub(super) const SOURCE: &str = "sysfs";

/// The data caches, nearest first, each shared by a number of hardware threads.
pub(super) fn caches() -> Vec<Cache> {
    let entries = fs::read_dir("/sys/devices/system/cpu/cpu0/cache").into_iter().flatten();
    let levels = entries.flatten().filter_map(|entry| data_cache(&entry.path()));
    levels.sorted_by_key(|&(level, _)| level).map(|(_, cache)| cache).collect()
}

fn data_cache(folder: &Path) -> Option<(usize, Cache)> {
    let text = |name| fs::read_to_string(folder.join(name)).ok();
    let number = |name| text(name)?.trim().trim_end_matches('K').parse().ok().filter(|&n| n > 0);
    let sharers = text("shared_cpu_map")?.chars().filter_map(|c| c.to_digit(16)).collect_vec();
    let cache = Cache {
        bytes: number("size")? << 10,
        ways: number("ways_of_associativity")?,
        line_bytes: number("coherency_line_size")?,
        shared_by: sharers.iter().map(|bits| bits.count_ones() as usize).sum::<usize>().max(1),
    };
    (text("type")?.trim() != "Instruction").then_some((number("level")?, cache))
}

/// None: sysfs does not describe TLBs.
pub(super) fn tlbs() -> Vec<Tlb> {
    Vec::new()
}

/// The width and number of the vector registers of NEON, which other 64-bit processors match.
pub(super) fn vectors() -> (usize, usize) {
    (16, 32)
}
