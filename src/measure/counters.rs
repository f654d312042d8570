//! perf-event counts of the calling thread and those that it starts later.

use std::collections::BTreeMap;

use perf_event::Counter;

use super::Event;

/// The counters that this machine and its `perf_event_paranoid` let us open.
pub(super) struct Counters(Vec<(String, Counter)>);

impl Counters {
    pub fn open(events: &[Event]) -> Self {
        Self(events.iter().filter_map(|it| Some((it.name.clone(), it.open().ok()?))).collect())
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
            whole.then(|| (name.clone(), after.count - before.count))
        });
        (result, counts.collect())
    }
}
