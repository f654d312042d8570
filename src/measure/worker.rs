//! The process that calls one kernel, so that a crash or a hang costs one trial.

use std::collections::BTreeMap;
use std::ffi::c_int;
use std::hint::black_box;
use std::os::unix::process::parent_id;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use std::{fs, io, process, thread};

use libloading::Library;
use rustix::thread::{CpuSet, sched_getcpu, sched_setaffinity};
use rustix::time::{ClockId, clock_gettime};
use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_64;

use super::code::WRAPPER;
use super::compare::{Difference, difference};
use super::counters::Counters;
use super::image::Image;
use super::inputs::Layout;
use super::plan::Plan;
use super::{Event, Failure, Outcome, Timing};

/// A first run that is shorter than this is only a warm-up.
const WARM_UP_SECONDS: f64 = 0.15;
/// After one shorter than this, so is the second: `malloc` maps a kernel's buffers on the first run
/// and grows the heap for them on the second, and both fault pages in.
const SECOND_WARM_UP_SECONDS: f64 = 0.03;
/// Runs are batched until a sample has taken this long.
const BATCH: Duration = Duration::from_millis(1);

/// What a worker is to do.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Job {
    pub library: PathBuf,
    pub image: PathBuf,
    pub layout: Layout,
    /// Whether to stay on one core.
    pub pin: bool,
    /// How much other memory to walk through before each run.
    pub flush_bytes: usize,
    pub events: Vec<Event>,
    /// The name of the event whose count is kept for every sample.
    pub objective: Option<String>,
    pub plan: Plan,
    /// The process that wants the reply.
    pub parent: u32,
    /// Where an [`Outcome`] of a [`Report`] goes.
    pub reply: PathBuf,
}

/// What a worker found.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Report {
    pub timing: Timing,
    /// A hash of the results.
    pub digest: u64,
    pub difference: Option<Difference>,
}

type Wrapper = unsafe extern "C" fn(*const i64, *const *mut u8) -> c_int;

/// Does the job in this file, and writes the reply where the job says.
pub fn serve(job: &Path) -> io::Result<()> {
    let job: Arc<Job> = Arc::new(serde_json::from_slice(&fs::read(job)?)?);
    let running_since = Arc::new(Mutex::new(None));
    let watched = (Arc::clone(&job), Arc::clone(&running_since));
    thread::spawn(move || watch(&watched.0, &watched.1));
    if job.pin {
        let mut here = CpuSet::new();
        here.set(sched_getcpu());
        // Where a sandbox forbids it, timings are merely noisier.
        let _ = sched_setaffinity(None, &here);
    }
    let counters = Counters::open(&job.events);
    let outcome = match load(&job.library) {
        Err(error) => Err(Failure::Build(error.to_string())),
        Ok(wrapper) => {
            let image = Image::load(&job.image, &job.layout)?;
            let flush = vec![1; job.flush_bytes];
            Runner { job: &job, wrapper, image, counters, flush, running_since: &running_since }
                .measure()?
        }
    };
    reply(&job, &outcome)
}

fn reply(job: &Job, outcome: &Outcome<Report>) -> io::Result<()> {
    fs::write(&job.reply, serde_json::to_vec(outcome)?)
}

/// Ends the process when a run outlasts its limit, or nobody is left to read the reply.
fn watch(job: &Job, running_since: &Mutex<Option<Instant>>) {
    while parent_id() == job.parent {
        let since = running_since.lock().expect("no holder panics");
        if let Some((since, limit)) = since.zip(job.plan.limit)
            && since.elapsed().as_secs_f64() > limit
        {
            process::exit(reply(job, &Err(Failure::Slow(limit))).map_or(1, |()| 0));
        }
        drop(since);
        thread::sleep(Duration::from_millis(20));
    }
    process::exit(1);
}

#[allow(unsafe_code, reason = "loads compiled C")]
fn load(path: &Path) -> Result<Wrapper, libloading::Error> {
    // SAFETY: the library is one of our wrappers, which exports this function with this type. It is
    // never unloaded, as OpenMP's threads would be left without their code.
    unsafe { Ok(*Box::leak(Box::new(Library::new(path)?)).get(WRAPPER)?) }
}

struct Runner<'a> {
    job: &'a Job,
    wrapper: Wrapper,
    image: Image<'a>,
    counters: Counters,
    flush: Vec<u8>,
    running_since: &'a Mutex<Option<Instant>>,
}

impl Runner<'_> {
    fn measure(mut self) -> io::Result<Outcome<Report>> {
        let plan = &self.job.plan;
        let scores = self.job.objective.as_ref().map(|_| Vec::new());
        let mut timing = Timing { scores, ..Timing::default() };
        let Some(first) = self.run(Some(&mut timing.counts)) else {
            return Ok(Err(Failure::Declined));
        };
        let results = self.image.results();
        if let Some(path) = &plan.keep {
            fs::write(path, &results)?;
        }
        let digest = XxHash3_64::oneshot(&results);
        let expect = plan.expect.as_ref().filter(|_| !plan.familiar.contains(&digest));
        let expected = expect.map(fs::read).transpose()?;
        let difference =
            expected.and_then(|expected| difference(&self.job.layout.written, &results, &expected));

        let hopeless = plan.rival.is_some_and(|rival| first > 0.05 + 2.0 * rival);
        if first >= WARM_UP_SECONDS || hopeless || plan.allowance.is_none() {
            self.add_sample(&mut timing, first);
        } else if first < SECOND_WARM_UP_SECONDS {
            self.run(None);
        }
        let (started, overhead) = (Instant::now(), clock_overhead());
        while !plan.is_met(&timing, first + started.elapsed().as_secs_f64()) {
            let batch = Instant::now();
            let mut runs = Vec::from_iter(self.run(Some(&mut timing.counts)));
            while batch.elapsed() < BATCH {
                runs.extend(self.run(None));
            }
            let mean = runs.iter().sum::<f64>() / runs.len() as f64;
            self.add_sample(&mut timing, (mean - overhead).max(1e-9));
        }
        Ok(Ok(Report { timing, digest, difference }))
    }

    fn add_sample(&self, timing: &mut Timing, seconds: f64) {
        timing.samples.push(seconds);
        if let Some((scores, name)) = timing.scores.as_mut().zip(self.job.objective.as_ref()) {
            scores.extend(timing.counts.get(name).map(|&count| count as f64));
        }
    }

    /// The seconds that one run on fresh inputs takes, unless the entry test fails.
    #[allow(unsafe_code, reason = "calls compiled C")]
    fn run(&mut self, counts: Option<&mut BTreeMap<String, u64>>) -> Option<f64> {
        self.image.restore();
        black_box(self.flush.iter().step_by(64).fold(0, |sum, byte| sum ^ byte));
        let (sizes, arguments) = (self.job.layout.sizes.as_ptr(), self.image.arguments());
        let call = || {
            let (on_core, start) = (seconds_on_core(), Instant::now());
            // SAFETY: the image holds every cell that the region touches. Code that strays from
            // them harms only this process, which exists for that reason.
            let ran = unsafe { (self.wrapper)(sizes, arguments.as_ptr()) };
            let seconds = start.elapsed().as_secs_f64();
            // Time that other programs took from a lone thread is not the kernel's.
            let at_most = if self.job.pin { seconds_on_core() - on_core } else { seconds };
            (ran != 0).then_some(seconds.min(at_most))
        };
        let set_running = |since| *self.running_since.lock().expect("no holder panics") = since;
        set_running(Some(Instant::now()));
        let seconds;
        match counts {
            Some(counts) => (seconds, *counts) = self.counters.count(call),
            None => seconds = call(),
        }
        set_running(None);
        seconds
    }
}

fn seconds_on_core() -> f64 {
    let time = clock_gettime(ClockId::ThreadCPUTime);
    time.tv_sec as f64 + time.tv_nsec as f64 * 1e-9
}

/// What the clock reads when nothing runs between start and end.
fn clock_overhead() -> f64 {
    (0..100).map(|_| Instant::now().elapsed()).min().unwrap_or_default().as_secs_f64()
}
