//! What an x86 processor says about itself.

use itertools::Itertools;
use raw_cpuid::{CacheType, CpuId, DatType};

use super::{Cache, Tlb};

pub(super) const SOURCE: &str = "CPUID";

const PAGE_BYTES: usize = 4096;

/// The data caches, nearest first, each shared by a number of hardware threads.
pub(super) fn caches() -> Vec<Cache> {
    let levels = CpuId::new().get_cache_parameters().into_iter().flatten();
    levels
        .filter(|level| matches!(level.cache_type(), CacheType::Data | CacheType::Unified))
        .sorted_by_key(|level| level.level())
        .map(|level| {
            let way_bytes =
                level.sets() * level.physical_line_partitions() * level.coherency_line_size();
            Cache {
                bytes: level.associativity() * way_bytes,
                ways: level.associativity(),
                line_bytes: level.coherency_line_size(),
                shared_by: level.max_cores_for_cache(),
            }
        })
        .collect()
}

/// The data TLBs for small pages, nearest first.
pub(super) fn tlbs() -> Vec<Tlb> {
    let entries = amd_tlb_entries().unwrap_or_else(intel_tlb_entries);
    let present = entries.into_iter().filter(|&entries| entries > 0);
    present.map(|entries| Tlb { entries, page_bytes: PAGE_BYTES }).collect()
}

fn amd_tlb_entries() -> Option<Vec<usize>> {
    const ZEN_5: u8 = 0x1a;

    let processor = CpuId::new();
    let first = processor.get_l1_cache_and_tlb_info()?.dtlb_4k_size();
    let second = processor.get_l2_l3_cache_and_tlb_info()?.dtlb_4k_size();
    // From Zen 5 on the size is given in units of 32. Hypervisors hide the flag that says so, and
    // some put a plain size of their own in its place.
    let scaled = processor.get_feature_info()?.family_id() >= ZEN_5 && second < 512;
    Some(vec![first.into(), usize::from(second) * if scaled { 32 } else { 1 }])
}

fn intel_tlb_entries() -> Vec<usize> {
    let buffers = CpuId::new().get_deterministic_address_translation_info().into_iter().flatten();
    let for_loads = buffers.filter(|buffer| {
        buffer.has_4k_entries()
            && matches!(
                buffer.cache_type(),
                DatType::DataTLB | DatType::UnifiedTLB | DatType::LoadOnly
            )
    });
    let by_level = for_loads
        .map(|buffer| (buffer.cache_level(), usize::from(buffer.ways()) * buffer.sets() as usize))
        .into_grouping_map()
        .sum();
    by_level.into_iter().sorted().map(|(_, entries)| entries).collect()
}

/// The width and number of the vector registers that the operating system has enabled.
pub(super) fn vectors() -> (usize, usize) {
    if is_x86_feature_detected!("avx512f") {
        (64, 32)
    } else if is_x86_feature_detected!("avx") {
        (32, 16)
    } else {
        (16, 16)
    }
}
