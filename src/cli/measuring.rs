//! What the commands that run code need of a project.

use std::io;

use super::diagnostic::Diagnostic;
use super::project::Project;
use super::target::Target;
use crate::codegen::{self, Kernel};
use crate::ir::{Point, Region};
use crate::machine::{Machine, Peaks};
use crate::measure::{self, Code, Inputs, Program, Workshop};

impl Project {
    /// The program that the compiler builds from the sources, if that is to give the inputs.
    pub fn program(&self, target: &Target) -> Option<Program> {
        let whole = self.source.defines_main || !self.toolchain.sources.is_empty();
        (whole && target.sizes.is_empty()).then_some(Program::Compiled)
    }

    /// The inputs that `program` gives a region, or else seeded ones at these sizes.
    pub fn inputs(
        &self,
        region: &Region,
        sizes: &Point,
        program: Option<Program>,
        workshop: &Workshop,
    ) -> Result<Inputs, measure::Error> {
        let source = &self.source;
        let Some(program) = program else {
            let sizes = measure::complete_sizes(region, sizes)?;
            return Inputs::seeded(region, &sizes, workshop);
        };
        let splice = |Code { entry, definitions }| {
            // The hook changes nothing, so it need not be told what to leave alone.
            let mut region = Region::clone(region);
            region.site.exposed.clear();
            codegen::splice(&source.text, &[(&region, Kernel { entry, definitions })])
        };
        Inputs::captured(region, &program, &source.path, splice, workshop)
    }

    /// This machine's peaks: those of `--machine` if it describes this one, or else measured now.
    pub fn peaks(&self) -> io::Result<Peaks> {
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
