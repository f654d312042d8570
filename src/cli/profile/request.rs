//! The measurements of `profile` at one set of sizes, which one machine takes.

use std::env;
use std::path::Path;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::cli::measuring::Experiment;
use crate::ir::{Point, Routine};
use crate::measure::{self, Bench, Event, Outcome, Simulator, Sizes, Stop, Timing};

/// The forms are timed in turns, so that a slow spell of the machine hits them all.
const ROUNDS: usize = 3;
const TURN_SECONDS: f64 = 0.1;
/// Few processors have fewer counters than this.
const EVENTS_AT_ONCE: usize = 3;

/// What to measure.
#[derive(Serialize, Deserialize)]
pub struct Request {
    pub experiment: Experiment,
    /// The code of each form, the original's first.
    pub forms: Vec<Routine>,
    pub events: Vec<Event>,
    pub simulate: bool,
}

/// What was measured.
#[derive(Serialize, Deserialize)]
pub struct Response {
    pub point: Point,
    pub sizes: Sizes,
    /// Each form's timing and its simulated misses, of which there may be none.
    pub forms: Vec<(Outcome<Timing>, Outcome<Vec<u64>>)>,
}

impl Request {
    /// Measures on this machine, with files in `scratch`.
    pub fn take(&self, scratch: &Path, stop: &Stop) -> Result<Response, measure::Error> {
        let (region, workshop) =
            (&self.experiment.region, self.experiment.workshop(scratch, stop)?);
        let caches = workshop.host().caches.clone();
        let simulator =
            self.simulate.then(|| Simulator::new(&workshop, env::current_exe()?, caches));
        let mut simulator = simulator.transpose()?;
        let inputs = self.experiment.inputs(&workshop)?;
        let mut bench = Bench::new(region.clone().into(), inputs, workshop)?;
        let timings = time_in_turns(&mut bench, &self.forms[1..], &self.events)?;
        let mut forms = Vec::new();
        for (code, timing) in self.forms.iter().zip(timings) {
            let misses = match &mut simulator {
                Some(simulator) if timing.is_ok() => {
                    simulator.misses(region, code, bench.inputs())?
                }
                _ => Ok(Vec::new()),
            };
            forms.push((timing, misses));
        }
        Ok(Response { point: bench.inputs().point(), sizes: bench.inputs().sizes(region), forms })
    }
}

/// The timing of the original, then that of each other form whose results are right.
fn time_in_turns(
    bench: &mut Bench,
    others: &[Routine],
    events: &[Event],
) -> Result<Vec<Outcome<Timing>>, measure::Error> {
    let mut field = vec![Ok((None, Timing::default()))];
    for code in others {
        field.push(match bench.build(code)? {
            Ok(built) => {
                bench.trial(&built, f64::INFINITY)?.map(|_| (Some(built), Timing::default()))
            }
            Err(failure) => Err(failure),
        });
    }
    // Counts are never scaled: an event that had to share its counter gets a run of its own.
    let batches = events.chunks(EVENTS_AT_ONCE).pad_using(ROUNDS, |_| &[]);
    for batch in batches.chain(events.chunks(1)) {
        bench.workshop.events = batch.to_vec();
        for runner in &mut field {
            let Ok((built, timing)) = runner else { continue };
            if !batch.is_empty() && batch.iter().all(|it| timing.counts.contains_key(&it.name)) {
                continue;
            }
            match bench.time(built.as_ref().unwrap_or(bench.original()), TURN_SECONDS)? {
                Ok(turn) => {
                    timing.samples.extend(turn.samples);
                    timing.counts.extend(turn.counts);
                }
                Err(failure) => *runner = Err(failure),
            }
        }
    }
    Ok(field.into_iter().map_ok(|(_, timing)| timing).collect())
}
