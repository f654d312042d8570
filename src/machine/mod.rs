//! What the model knows about a processor: caches, registers, vector width, cores.

use serde::{Deserialize, Serialize};

/// A described machine. It is what a file in `models/` holds.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Machine {
    /// The processor's name.
    pub name: String,
    /// Physical cores.
    pub cores: usize,
    /// Main memory.
    pub memory_bytes: u64,
    /// The width of a vector register.
    pub vector_bytes: usize,
    /// How many vector registers a program can name.
    pub vector_registers: usize,
    /// Data caches, nearest first. There is at least one.
    pub caches: Vec<Cache>,
    /// Data TLBs, nearest first.
    pub tlbs: Vec<Tlb>,
}

/// One level of data cache.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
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
pub struct Tlb {
    /// How many pages it maps.
    pub entries: usize,
    /// The size of those pages.
    pub page_bytes: usize,
}
