//! Takes the readings of `profile`: each region, at each set of sizes, in each of its forms.

use std::{env, iter};

use indicatif::{ProgressBar, ProgressFinish};
use itertools::Itertools;

use super::{Applied, Compare};
use crate::analysis::Work;
use crate::cli::diagnostic::Diagnostic;
use crate::cli::project::Project;
use crate::codegen::{self, Kernel};
use crate::ir::Point;
use crate::measure::{self, Bench, Code, Event, Outcome, Simulator, Stop, Timing, Workshop};
use crate::model::{self, Goal};
use crate::report::{Profile, Reading};
use crate::search::Folder;
use crate::transform::Draft;

/// The forms are timed in turns, so that a slow spell of the machine hits them all.
const ROUNDS: usize = 3;
const TURN_SECONDS: f64 = 0.1;
/// Few processors have fewer counters than this.
const EVENTS_AT_ONCE: usize = 3;

pub struct Profiler<'a> {
    pub options: &'a Compare,
    pub project: &'a Project,
    pub applied: &'a [Applied],
    pub folder: &'a Folder,
    pub stop: Stop,
}

/// A region as it is written, or as a recipe leaves it.
struct Form<'a> {
    name: &'a str,
    draft: &'a Draft,
    code: Code,
}

impl Profiler<'_> {
    /// Adds readings until all are taken, or one cannot be.
    pub fn read_each(&self, profile: &mut Profile) -> Result<(), Diagnostic> {
        let mut countable = self.options.events.clone();
        countable.retain(|event| !profile.absent.contains_key(&event.name));
        for (position, fresh) in self.project.drafts.iter().enumerate() {
            let (region, forms) = (fresh.region(), self.forms(position)?);
            for Form { name, code, .. } in &forms[1..] {
                let title = format!("Generated for {} by {name}", region.name);
                profile.listings.push((title, code.definitions.clone()));
            }
            let sets = self.options.target.size_sets(region).into_iter();
            let sets = sets.unique_by(|set| set.parameters.clone()).collect_vec();
            let bar = ProgressBar::new(sets.len() as u64).with_finish(ProgressFinish::AndClear);
            bar.tick();
            for sizes in bar.wrap_iter(sets.iter()) {
                let readings = self.read(&forms, sizes, &countable, &mut profile.notes);
                let explain = |cause| self.project.explain_failure(region, cause, true);
                profile.readings.push(readings.map_err(explain)?);
            }
        }
        let timings = profile.readings.iter().flatten().flat_map(|reading| &reading.timing);
        for (timing, event) in timings.cartesian_product(&countable) {
            if !timing.counts.contains_key(&event.name) {
                let reason = "the counter was not free for a whole run";
                profile.absent.insert(event.name.clone(), reason.to_owned());
            }
        }
        Ok(())
    }

    fn forms(&self, position: usize) -> Result<Vec<Form<'_>>, Diagnostic> {
        let draft = &self.project.drafts[position];
        let original = Form { name: "original", draft, code: Code::original(draft.region()) };
        let others = self.applied.iter().map(|(recipe, drafts)| {
            let draft = &drafts[position];
            let Kernel { entry, definitions } =
                codegen::generate(draft.dependences(), draft.schedule())
                    .map_err(|cause| self.project.at(draft.region(), cause.into()))?;
            Ok(Form { name: &recipe.name, draft, code: Code { entry, definitions } })
        });
        iter::once(Ok(original)).chain(others).collect()
    }

    fn read(
        &self,
        forms: &[Form],
        sizes: &Point,
        events: &[Event],
        notes: &mut Vec<String>,
    ) -> Result<Vec<Reading>, measure::Error> {
        let Self { options, project, .. } = self;
        let (region, worker) = (forms[0].draft.region(), env::current_exe()?);
        let (toolchain, scratch) = (project.toolchain.clone(), self.folder.scratch());
        let mut workshop =
            Workshop::new(toolchain, options.conditions(), worker.clone(), &scratch)?;
        workshop.stop = self.stop.clone();
        let host = workshop.host().clone();
        let mut simulator = Simulator::new(&workshop, worker, host.caches.clone())?;
        let inputs = project.inputs(region, sizes, project.program(&options.target), &workshop)?;
        let goal = Goal { sizes: inputs.point(), threads: options.target.threads };
        let (sizes, work) = (inputs.sizes(region), Work::of(region, &goal.sizes));
        let mut bench = Bench::new(region.clone().into(), inputs, workshop)?;

        let timings = time_in_turns(&mut bench, &forms[1..], events)?;
        let threads = options.conditions().threads.unwrap_or(host.cores).min(host.cores);
        let mut readings = Vec::new();
        for (Form { name, draft, code }, timing) in forms.iter().zip(timings) {
            let mut simulated = Vec::new();
            if options.simulate && timing.is_ok() {
                match simulator.misses(region, code, bench.inputs())? {
                    Ok(misses) => simulated = misses,
                    Err(failure) => notes.push(format!("Under valgrind, {name} {failure}")),
                }
            }
            readings.push(Reading {
                region: region.name.clone(),
                sizes: sizes.clone(),
                code: (*name).to_owned(),
                work,
                cores: if code.is_threaded() { threads } else { 1 },
                timing,
                modelled: model::predict(draft, &host, &goal).misses,
                simulated,
            });
        }
        Ok(readings)
    }
}

/// The timing of the original, then that of each other form whose results are right.
fn time_in_turns(
    bench: &mut Bench,
    others: &[Form],
    events: &[Event],
) -> Result<Vec<Outcome<Timing>>, measure::Error> {
    let mut field = vec![Ok((None, Timing::default()))];
    for form in others {
        field.push(match bench.build(&form.code)? {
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
