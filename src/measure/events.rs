//! perf's names for events, and why one cannot be counted.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::str::FromStr;

use itertools::Itertools;
use perf_event::events::{Hardware, Software};
use perf_event::{Builder, Counter};
use rustix::io::Errno;
use serde::{Deserialize, Serialize};

/// Values of `perf_event_attr.type`, from perf_event_open(2).
const HARDWARE: u32 = 0;
const SOFTWARE: u32 = 1;
const CACHE: u32 = 3;
const RAW: u32 = 4;

const NAMED: [(&str, u32, u64); 22] = [
    ("cycles", HARDWARE, Hardware::CPU_CYCLES as u64),
    ("cpu-cycles", HARDWARE, Hardware::CPU_CYCLES as u64),
    ("ref-cycles", HARDWARE, Hardware::REF_CPU_CYCLES as u64),
    ("bus-cycles", HARDWARE, Hardware::BUS_CYCLES as u64),
    ("instructions", HARDWARE, Hardware::INSTRUCTIONS as u64),
    ("cache-references", HARDWARE, Hardware::CACHE_REFERENCES as u64),
    ("cache-misses", HARDWARE, Hardware::CACHE_MISSES as u64),
    ("branches", HARDWARE, Hardware::BRANCH_INSTRUCTIONS as u64),
    ("branch-instructions", HARDWARE, Hardware::BRANCH_INSTRUCTIONS as u64),
    ("branch-misses", HARDWARE, Hardware::BRANCH_MISSES as u64),
    ("stalled-cycles-frontend", HARDWARE, Hardware::STALLED_CYCLES_FRONTEND as u64),
    ("stalled-cycles-backend", HARDWARE, Hardware::STALLED_CYCLES_BACKEND as u64),
    ("cpu-clock", SOFTWARE, Software::CPU_CLOCK as u64),
    ("task-clock", SOFTWARE, Software::TASK_CLOCK as u64),
    ("page-faults", SOFTWARE, Software::PAGE_FAULTS as u64),
    ("faults", SOFTWARE, Software::PAGE_FAULTS as u64),
    ("minor-faults", SOFTWARE, Software::PAGE_FAULTS_MIN as u64),
    ("major-faults", SOFTWARE, Software::PAGE_FAULTS_MAJ as u64),
    ("context-switches", SOFTWARE, Software::CONTEXT_SWITCHES as u64),
    ("cs", SOFTWARE, Software::CONTEXT_SWITCHES as u64),
    ("cpu-migrations", SOFTWARE, Software::CPU_MIGRATIONS as u64),
    ("migrations", SOFTWARE, Software::CPU_MIGRATIONS as u64),
];
/// In the order of `perf_hw_cache_id` and `perf_hw_cache_op_id`.
const CACHES: [&str; 7] = ["L1-dcache", "L1-icache", "LLC", "dTLB", "iTLB", "branch", "node"];
const OPERATIONS: [[&str; 2]; 3] =
    [["loads", "load-misses"], ["stores", "store-misses"], ["prefetches", "prefetch-misses"]];

/// Something that the processor or the kernel can count.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Event {
    /// What perf calls it.
    pub name: String,
    kind: u32,
    config: u64,
}

/// A name that is not an event's.
#[derive(Debug, thiserror::Error)]
#[error(
    "the events are {}; CACHE-OPERATION, with a cache of {} and an operation of {}; and raw codes such as r01c2",
    NAMED.iter().map(|named| named.0).join(", "),
    CACHES.join(", "),
    OPERATIONS.concat().join(", ")
)]
pub struct UnknownEvent;

impl FromStr for Event {
    type Err = UnknownEvent;

    fn from_str(name: &str) -> Result<Self, UnknownEvent> {
        let named = NAMED.iter().find(|it| it.0 == name).map(|&(_, kind, config)| (kind, config));
        let raw = || Some((RAW, u64::from_str_radix(name.strip_prefix('r')?, 16).ok()?));
        let of_cache = || {
            let (cache, rest) = (0..)
                .zip(CACHES)
                .find_map(|(id, it)| Some((id, name.strip_prefix(it)?.strip_prefix('-')?)))?;
            let at = OPERATIONS.concat().iter().position(|&it| it == rest)? as u64;
            Some((CACHE, cache | ((at / 2) << 8) | ((at % 2) << 16)))
        };
        let (kind, config) = named.or_else(of_cache).or_else(raw).ok_or(UnknownEvent)?;
        Ok(Self { name: name.to_owned(), kind, config })
    }
}

impl Event {
    /// What is counted unless the user chooses.
    pub fn usual() -> Vec<Self> {
        let names = "cycles instructions L1-dcache-load-misses cache-misses dTLB-load-misses \
                     branch-misses page-faults";
        names.split(' ').map(|name| name.parse().expect("each is an event")).collect()
    }

    /// The names of the events that this process cannot count, each with the reason.
    pub fn obstacles(events: &[Self]) -> BTreeMap<String, String> {
        events.iter().filter_map(|it| Some((it.name.clone(), it.obstacle()?))).collect()
    }

    /// Why this process cannot count it, if it cannot.
    pub fn obstacle(&self) -> Option<String> {
        let has_hardware = || Self::usual()[0].open().is_ok();
        self.open().err().map(|cause| self.explain(&cause, has_hardware()))
    }

    /// A counter, not yet enabled, for the calling thread and those that it starts later.
    pub(super) fn open(&self) -> io::Result<Counter> {
        let mut builder = Builder::new();
        builder.inherit(true).exclude_kernel(!self.happens_in_kernel());
        (builder.attrs_mut().type_, builder.attrs_mut().config) = (self.kind, self.config);
        builder.build()
    }

    /// Counted in user mode alone, such an event would always read zero.
    fn happens_in_kernel(&self) -> bool {
        let scheduling = [Software::CONTEXT_SWITCHES as u64, Software::CPU_MIGRATIONS as u64];
        self.kind == SOFTWARE && scheduling.contains(&self.config)
    }

    fn explain(&self, cause: &io::Error, has_hardware: bool) -> String {
        let unsupported = [Errno::NOENT, Errno::NODEV, Errno::OPNOTSUPP, Errno::INVAL];
        let unsupported = Errno::from_io_error(cause).is_some_and(|it| unsupported.contains(&it));
        if cause.kind() == ErrorKind::PermissionDenied {
            let level = if self.happens_in_kernel() { 1 } else { 2 };
            format!(
                "not permitted; `sysctl kernel.perf_event_paranoid={level}` allows it, and a \
                 container must also allow perf_event_open"
            )
        } else if !unsupported || self.kind == SOFTWARE {
            format!("perf_event_open failed: {cause}")
        } else if has_hardware {
            "this processor has no such event".to_owned()
        } else {
            "this machine exposes no hardware counters, as is usual in a virtual machine".to_owned()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::toolchain::Toolchain;

    fn event(name: &str) -> Event {
        name.parse().unwrap()
    }

    /// Each name with its type and its `config`, in the words of perf_event_open(2).
    fn by_the_manual() -> Vec<(String, &'static str, String)> {
        let pairs = |text: &'static str| text.split_whitespace().tuples::<(_, _)>();
        let hardware = "cycles CPU_CYCLES cpu-cycles CPU_CYCLES ref-cycles REF_CPU_CYCLES
            bus-cycles BUS_CYCLES instructions INSTRUCTIONS cache-references CACHE_REFERENCES
            cache-misses CACHE_MISSES branches BRANCH_INSTRUCTIONS branch-misses BRANCH_MISSES
            branch-instructions BRANCH_INSTRUCTIONS stalled-cycles-frontend STALLED_CYCLES_FRONTEND
            stalled-cycles-backend STALLED_CYCLES_BACKEND";
        let software = "cpu-clock CPU_CLOCK task-clock TASK_CLOCK page-faults PAGE_FAULTS
            faults PAGE_FAULTS minor-faults PAGE_FAULTS_MIN major-faults PAGE_FAULTS_MAJ
            context-switches CONTEXT_SWITCHES cs CONTEXT_SWITCHES cpu-migrations CPU_MIGRATIONS
            migrations CPU_MIGRATIONS";
        let caches = "L1-dcache L1D L1-icache L1I LLC LL dTLB DTLB iTLB ITLB branch BPU node NODE";
        let operations = "loads READ ACCESS load-misses READ MISS stores WRITE ACCESS
            store-misses WRITE MISS prefetches PREFETCH ACCESS prefetch-misses PREFETCH MISS";
        let mut all = vec![("r01c2".to_owned(), "RAW", "0x1c2".to_owned())];
        for (names, kind, prefix) in [(hardware, "HARDWARE", "HW"), (software, "SOFTWARE", "SW")] {
            let coded =
                |(name, id)| (String::from(name), kind, format!("PERF_COUNT_{prefix}_{id}"));
            all.extend(pairs(names).map(coded));
        }
        for (cache, id) in pairs(caches) {
            for (name, operation, result) in operations.split_whitespace().tuples() {
                let at = "PERF_COUNT_HW_CACHE";
                let config =
                    format!("{at}_{id} | {at}_OP_{operation} << 8 | {at}_RESULT_{result} << 16");
                all.push((format!("{cache}-{name}"), "HW_CACHE", config));
            }
        }
        all
    }

    #[test]
    fn names_have_the_codes_of_the_kernels_header() {
        let claims = by_the_manual().into_iter().map(|(name, kind, config)| {
            let ours = event(&name);
            let same =
                format!("PERF_TYPE_{kind} == {} && ({config}) == {}", ours.kind, ours.config);
            format!("_Static_assert({same}, {name:?});\n")
        });
        let source = tempfile::NamedTempFile::with_suffix(".c").unwrap();
        std::fs::write(&source, format!("#include <linux/perf_event.h>\n{}", claims.format("")))
            .unwrap();
        let checked = Toolchain::default().run(|it| it.arg("-fsyntax-only").arg(source.path()));
        assert_eq!(String::from_utf8_lossy(&checked.unwrap().stderr), "");
        assert!(["r", "rx", "LLC", ""].iter().all(|name| name.parse::<Event>().is_err()));
    }

    #[test]
    fn each_refusal_is_explained() {
        let why = |name, errno: Errno, hardware| event(name).explain(&errno.into(), hardware);
        assert!(why("cycles", Errno::NOENT, false).contains("exposes no hardware counters"));
        assert!(why("LLC-loads", Errno::NOENT, true).contains("no such event"));
        assert!(why("cycles", Errno::ACCESS, false).contains("perf_event_paranoid=2"));
        assert!(why("cs", Errno::ACCESS, true).contains("perf_event_paranoid=1"));
        assert!(why("cycles", Errno::MFILE, true).contains("Too many open files"));
    }
}
