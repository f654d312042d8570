//! perf-event counts of the calling thread and those that it starts later, in user mode.

use std::collections::BTreeMap;

use perf_event::events::{Cache, CacheOp, CacheResult, Event, Hardware, Software, WhichCache};
use perf_event::{Builder, Counter};

/// The counters that this machine and its `perf_event_paranoid` let us open.
pub(super) struct Counters(Vec<(&'static str, Counter)>);

impl Counters {
    pub fn open() -> Self {
        let load_misses = |which| {
            Event::from(Cache { which, operation: CacheOp::READ, result: CacheResult::MISS })
        };
        let events = [
            ("cycles", Hardware::CPU_CYCLES.into()),
            ("instructions", Hardware::INSTRUCTIONS.into()),
            ("L1-dcache-load-misses", load_misses(WhichCache::L1D)),
            ("cache-misses", Hardware::CACHE_MISSES.into()),
            ("dTLB-load-misses", load_misses(WhichCache::DTLB)),
            ("page-faults", Software::PAGE_FAULTS.into()),
        ];
        let opened = events.into_iter().filter_map(|(name, event)| {
            let mut builder = Builder::new().kind(event);
            builder.inherit(true);
            Some((name, builder.build().ok()?))
        });
        Self(opened.collect())
    }

    /// Counts what `work` does, under perf's names. A counter that had to share its hardware, and
    /// so missed some of the work, is left out.
    pub fn count<T>(&mut self, work: impl FnOnce() -> T) -> (T, BTreeMap<String, u64>) {
        let before: Vec<_> = self.0.iter_mut().map(|(_, it)| it.read_count_and_time()).collect();
        self.0.iter_mut().for_each(|(_, counter)| drop(counter.enable()));
        let result = work();
        self.0.iter_mut().for_each(|(_, counter)| drop(counter.disable()));
        let counts = self.0.iter_mut().zip(before).filter_map(|((name, counter), before)| {
            let (before, after) = (before.ok()?, counter.read_count_and_time().ok()?);
            let running = after.time_running - before.time_running;
            let whole = running > 0 && running == after.time_enabled - before.time_enabled;
            whole.then(|| ((*name).to_owned(), after.count - before.count))
        });
        (result, counts.collect())
    }
}
