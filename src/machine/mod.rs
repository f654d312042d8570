//! What the model knows about a processor: caches, registers, vector width, cores.

#[cfg(target_arch = "x86_64")]
mod cpuid;
mod detect;
mod file;
#[cfg(not(target_arch = "x86_64"))]
mod sysfs;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

pub use file::Error;

/// A described machine. It is what a file in `models/` holds.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Machine {
    /// The processor's name.
    pub name: String,
    /// Where these figures come from.
    #[serde(default)]
    pub source: String,
    /// Physical cores.
    pub cores: usize,
    /// Main memory, or 0 if it is not known.
    #[serde(default)]
    pub memory_bytes: u64,
    /// The width of a vector register.
    pub vector_bytes: usize,
    /// How many vector registers a program can name.
    pub vector_registers: usize,
    /// Data caches, nearest first. There is at least one.
    pub caches: Vec<Cache>,
    /// Data TLBs, nearest first.
    #[serde(default)]
    pub tlbs: Vec<Tlb>,
    /// What one core can do, if that has been measured.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub peaks: Option<Peaks>,
}

/// The highest rates that one core was seen to reach.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Peaks {
    /// Multiplications and additions of doubles.
    pub gflops: f64,
    /// Reads from each cache, nearest first, and then from main memory.
    pub gigabytes_per_second: Vec<f64>,
}

/// One level of data cache.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cache {
    /// The capacity of one instance.
    pub bytes: usize,
    /// Its associativity.
    pub ways: usize,
    /// The size of a line.
    pub line_bytes: usize,
    /// How many cores share one instance.
    pub shared_by: usize,
}

/// One level of data TLB.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tlb {
    /// How many pages it maps.
    pub entries: usize,
    /// The size of those pages.
    pub page_bytes: usize,
}

/// The macro that a compiler defines for an instruction set, the width of that set's vector
/// registers, and their number. The widest come first.
const VECTOR_UNITS: [(&str, usize, usize); 4] =
    [("__AVX512F__", 64, 32), ("__AVX__", 32, 16), ("__SSE2__", 16, 16), ("__aarch64__", 16, 32)];

impl Machine {
    /// The cache at `level`, from 0, or the last one if there are fewer.
    pub fn cache(&self, level: usize) -> &Cache {
        &self.caches[level.min(self.caches.len() - 1)]
    }

    /// This machine with the vector registers of the instruction set that a compiler targets,
    /// going by the names of the macros that it predefines.
    pub fn targeting(self, macros: &BTreeSet<String>) -> Self {
        match VECTOR_UNITS.iter().find(|(name, ..)| macros.contains(*name)) {
            Some(&(_, vector_bytes, vector_registers)) => {
                Self { vector_bytes, vector_registers, ..self }
            }
            None => self,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn vectors_follow_the_widest_set_that_the_compiler_targets() {
        let macros = ["__SSE2__", "__AVX__", "__AVX2__"].map(String::from).into();
        let machine = Machine::detect().targeting(&macros);
        assert_eq!((machine.vector_bytes, machine.vector_registers), (32, 16));
    }
}
