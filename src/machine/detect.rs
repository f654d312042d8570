//! Describes the machine that this program runs on.

use sysinfo::{CpuRefreshKind, MemoryRefreshKind, RefreshKind, System};

#[cfg(target_arch = "x86_64")]
use super::cpuid as processor;
#[cfg(not(target_arch = "x86_64"))]
use super::sysfs as processor;
use super::{Cache, Machine};

/// Stands in where a hypervisor hides the caches. Few current cores have less.
const MODEST_CACHES: [Cache; 2] = [
    Cache { bytes: 32 << 10, ways: 4, line_bytes: 64, shared_by: 1 },
    Cache { bytes: 512 << 10, ways: 8, line_bytes: 64, shared_by: 1 },
];

impl Machine {
    /// This machine. [`Machine::source`] says if anything had to be assumed.
    pub fn detect() -> Self {
        let wanted = RefreshKind::nothing()
            .with_cpu(CpuRefreshKind::nothing())
            .with_memory(MemoryRefreshKind::nothing().with_ram());
        let system = System::new_with_specifics(wanted).ok();
        let cpus = system.as_ref().map_or(&[][..], System::cpus);
        let cores = System::physical_core_count().unwrap_or(cpus.len()).max(1);
        let name = cpus.first().map(|cpu| cpu.brand().trim());

        let mut source = format!("detected through {}", processor::SOURCE);
        let mut caches = processor::caches();
        if caches.is_empty() {
            source.push_str(", which shows no caches: their figures are assumed");
            caches = MODEST_CACHES.into();
        }
        // Both sources count hardware threads, and the threads of one core share its first cache.
        let threads_per_core = caches[0].shared_by;
        for cache in &mut caches {
            cache.shared_by = (cache.shared_by / threads_per_core).clamp(1, cores);
        }

        let (vector_bytes, vector_registers) = processor::vectors();
        Self {
            name: name.unwrap_or(std::env::consts::ARCH).to_owned(),
            source,
            peaks: None,
            cores,
            memory_bytes: system.as_ref().map_or(0, System::total_memory),
            vector_bytes,
            vector_registers,
            caches,
            tlbs: processor::tlbs(),
        }
    }
}
