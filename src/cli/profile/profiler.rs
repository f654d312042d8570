//! Takes the readings of `profile`: each region, at each set of sizes, in each of its forms.

use std::iter;
use std::time::Duration;

use indicatif::ProgressFinish;
use itertools::Itertools;

use super::request::{Request, Response};
use super::{Applied, Compare};
use crate::analysis::Work;
use crate::cli::cluster::{Cluster, Order};
use crate::cli::diagnostic::{self, Diagnostic};
use crate::cli::measuring::Experiment;
use crate::cli::project::Project;
use crate::codegen::{self};
use crate::ir::Routine;
use crate::measure::{self, Stop};
use crate::model::{self, Goal};
use crate::report::{Profile, Reading};
use crate::search::Folder;
use crate::transform::Draft;

const COMPILE_LIMIT: Duration = Duration::from_secs(60);

pub struct Profiler<'a> {
    pub options: &'a Compare,
    pub project: &'a Project,
    pub applied: &'a [Applied],
    pub folder: &'a Folder,
    /// Where the code runs, unless here.
    pub cluster: Option<Cluster>,
    pub stop: Stop,
}

/// A region as it is written, or as a recipe leaves it.
struct Form<'a> {
    name: &'a str,
    draft: &'a Draft,
    code: Routine,
}

impl Profiler<'_> {
    /// Adds readings until all are taken, or one cannot be.
    pub fn read_each(&self, profile: &mut Profile) -> Result<(), Diagnostic> {
        let Self { options, project, .. } = self;
        let mut countable = options.events.clone();
        countable.retain(|event| !profile.absent.contains_key(&event.name));
        for (position, fresh) in project.drafts.iter().enumerate() {
            let (region, forms) = (fresh.region(), self.forms(position)?);
            for Form { name, code, .. } in &forms[1..] {
                let title = format!("Generated for {} by {name}", region.name);
                profile.listings.push((title, code.definitions.clone()));
            }
            let sets = options.target.size_sets(region).into_iter();
            let requests = sets.unique_by(|set| set.parameters.clone()).map(|sizes| Request {
                experiment: Experiment {
                    project: Project::clone(project),
                    region: region.clone(),
                    sizes,
                    program: project.program(&options.target),
                    conditions: options.conditions(),
                    compile_limit: COMPILE_LIMIT,
                },
                forms: forms.iter().map(|form| form.code.clone()).collect(),
                events: countable.clone(),
                simulate: options.simulate,
            });
            let mut responses = Vec::new();
            let ended = self.take_each(requests.collect(), &mut responses);
            for (_, response) in responses.into_iter().sorted_by_key(|(at, _)| *at) {
                profile.readings.push(self.readings(&forms, response, &mut profile.notes));
            }
            ended.map_err(|cause| project.explain_failure(region, cause, true))?;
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
        let original = Form { name: "original", draft, code: Routine::original(draft.region()) };
        let others = self.applied.iter().map(|(recipe, drafts)| {
            let draft = &drafts[position];
            let code = codegen::generate(draft.dependences(), draft.schedule())
                .map_err(|cause| self.project.at(draft.region(), cause.into()))?;
            Ok(Form { name: &recipe.name, draft, code })
        });
        iter::once(Ok(original)).chain(others).collect()
    }

    /// Adds each response with the position of its request.
    fn take_each(
        &self,
        requests: Vec<Request>,
        responses: &mut Vec<(usize, Response)>,
    ) -> Result<(), measure::Error> {
        let count = requests.len();
        let bar = diagnostic::bar(count as u64).with_finish(ProgressFinish::AndClear);
        bar.tick();
        let Some(cluster) = &self.cluster else {
            for (at, request) in bar.wrap_iter(requests.iter().enumerate()) {
                responses.push((at, request.take(&self.folder.scratch(), &self.stop)?));
            }
            return Ok(());
        };
        let mut array = cluster.send(requests.into_iter().map(Order::Profile))?;
        for _ in bar.wrap_iter(0..count) {
            let (at, _, response) = array.wait(None)?;
            responses.push((at, response));
        }
        Ok(())
    }

    fn readings(
        &self,
        forms: &[Form],
        response: Response,
        notes: &mut Vec<String>,
    ) -> Vec<Reading> {
        let (region, host) = (forms[0].draft.region(), self.project.host());
        let goal = Goal { sizes: response.point, threads: self.options.target.threads };
        let work = Work::of(region, &goal.sizes);
        let threads = self.options.conditions().threads.unwrap_or(host.cores).min(host.cores);
        let each = forms.iter().zip(response.forms).map(|(form, (timing, simulated))| Reading {
            region: region.name.clone(),
            sizes: response.sizes.clone(),
            code: form.name.to_owned(),
            work,
            cores: if form.code.is_threaded() { threads } else { 1 },
            timing,
            modelled: model::predict(form.draft, &host, &goal).misses,
            simulated: simulated.unwrap_or_else(|failure| {
                notes.push(format!("Under valgrind, {} {failure}", form.name));
                Vec::new()
            }),
        });
        each.collect()
    }
}
