//! What the commands that run code need of a project.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;
use std::{env, io};

use serde::{Deserialize, Serialize};
use signal_hook::consts::{SIGINT, SIGTERM};

use super::diagnostic::Diagnostic;
use super::project::Project;
use super::target::Target;
use crate::codegen::{self};
use crate::ir::{Point, Region};
use crate::machine::{Machine, Peaks};
use crate::measure::{self, Bench, Conditions, Event, Inputs, Program, Stop, Workshop};

/// All that it takes to set up a region's bench, here or on a cluster's node.
#[derive(Clone, Serialize, Deserialize)]
pub struct Experiment {
    pub project: Project,
    pub region: Region,
    /// The sizes of seeded inputs, as far as they are given.
    pub sizes: Point,
    /// What gives the inputs, unless they are seeded.
    pub program: Option<Program>,
    pub conditions: Conditions,
    /// How long one compile may take.
    pub compile_limit: Duration,
}

impl Experiment {
    /// A workshop whose files go in `scratch`.
    pub fn workshop(&self, scratch: &Path, stop: &Stop) -> io::Result<Workshop> {
        let (toolchain, conditions) = (self.project.toolchain.clone(), self.conditions.clone());
        let mut workshop = Workshop::new(toolchain, conditions, env::current_exe()?, scratch)?;
        (workshop.stop, workshop.compile_limit) = (stop.clone(), self.compile_limit);
        Ok(workshop)
    }

    /// The inputs that the program gives the region, or else seeded ones.
    pub fn inputs(&self, workshop: &Workshop) -> Result<Inputs, measure::Error> {
        let (region, source) = (&self.region, &self.project.source);
        let Some(program) = &self.program else {
            let sizes = measure::complete_sizes(region, &self.sizes)?;
            return Inputs::seeded(region, &sizes, workshop);
        };
        let splice = |hook| {
            // The hook changes nothing, so it need not be told what to leave alone.
            let mut region = region.clone();
            region.site.exposed.clear();
            codegen::splice(&source.text, &[(&region, hook)])
        };
        Inputs::captured(region, program, &source.path, splice, workshop)
    }

    /// A bench with these inputs, or else with new ones.
    pub fn bench(
        &self,
        inputs: Option<Inputs>,
        scratch: &Path,
        stop: &Stop,
    ) -> Result<Bench, measure::Error> {
        let workshop = self.workshop(scratch, stop)?;
        let inputs = inputs.map_or_else(|| self.inputs(&workshop), Ok)?;
        Bench::new(self.region.clone().into(), inputs, workshop)
    }
}

/// Makes Ctrl-C and SIGTERM stop the work in good order.
pub fn stop_on_signals() -> io::Result<Stop> {
    let stop = Stop::default();
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, stop.interrupted.clone())?;
    }
    Ok(stop)
}

impl Project {
    /// The program that the compiler builds from the sources, if that is to give the inputs.
    pub fn program(&self, target: &Target) -> Option<Program> {
        let whole = self.source.defines_main || !self.toolchain.sources.is_empty();
        (whole && target.sizes.is_empty()).then_some(Program::Compiled)
    }

    /// The machine that runs the code.
    pub fn host(&self) -> Machine {
        self.node.as_ref().map_or_else(Machine::detect, |node| node.machine.clone())
    }

    /// The version of the compiler there.
    pub fn compiler(&self) -> Result<String, Diagnostic> {
        let remote = self.node.as_ref().map(|node| Ok(node.compiler.clone()));
        Ok(remote.unwrap_or_else(|| self.toolchain.version())?)
    }

    /// Those of the events that cannot be counted there, each with the reason.
    pub fn uncountable(&self, events: &[Event]) -> BTreeMap<String, String> {
        self.node.as_ref().map_or_else(|| Event::obstacles(events), |node| node.absent.clone())
    }

    /// The peaks there: those of `--machine` if it describes this one, or else measured now.
    pub fn peaks(&self) -> io::Result<Peaks> {
        if let Some(node) = &self.node {
            return node.peaks.clone().map_err(io::Error::other);
        }
        let macros = self.toolchain.predefined_macros().map_err(io::Error::other)?;
        let (host, given) = (Machine::detect().targeting(&macros), &self.machine);
        let same = (&host.name, &host.caches, host.vector_bytes)
            == (&given.name, &given.caches, given.vector_bytes);
        let known = given.peaks.clone().filter(|_| same);
        known.map_or_else(|| measure::peaks(&self.toolchain, &host), Ok)
    }

    /// Why a region cannot be measured. `compiled` says that any program was built by the compiler alone.
    pub fn explain_failure(
        &self,
        region: &Region,
        cause: measure::Error,
        compiled: bool,
    ) -> Diagnostic {
        let help = "name the program's other source files and its flags after `--`, give tune its own \
                    commands with --build and --run, or pass --size to use seeded inputs";
        let wants_help = matches!(cause, measure::Error::Capture(_)) && compiled;
        let text = cause.to_string();
        let (title, said) = text.split_once('\n').unwrap_or((&text, ""));
        let placed = self.at(region, Diagnostic::error(title));
        let detailed = if said.is_empty() { placed } else { placed.detail(said) };
        detailed.help_if_any(wants_help.then_some(help))
    }
}
