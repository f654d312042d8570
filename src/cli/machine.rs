//! `tilewright machine`

use std::ffi::OsString;

use clap::Args;
use clap::builder::PossibleValuesParser;

use super::diagnostic::Diagnostic;
use super::options::{self, Output};
use crate::machine::Machine;
use crate::measure;
use crate::toolchain::Language;

/// Describe this machine, as a file for --machine
#[derive(Args)]
pub struct Describe {
    /// A built-in machine to describe instead
    #[arg(value_parser = PossibleValuesParser::new(Machine::names()), conflicts_with = "measure")]
    name: Option<String>,
    /// Also measure one core's peak arithmetic rate, and its bandwidth from each level
    #[arg(long)]
    measure: bool,
    /// The C compiler that builds the probe [default: $CC, or cc]
    #[arg(long, value_name = "COMPILER", requires = "measure")]
    cc: Option<OsString>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    output: Output,
}

impl Describe {
    pub fn run(self) -> Result<(), Diagnostic> {
        let named = self.name.map(|name| Machine::read(name.as_ref())).transpose()?;
        let mut machine = named.unwrap_or_else(Machine::detect);
        if self.measure {
            let toolchain = options::toolchain(Language::C, self.cc, &[])?;
            let aimed = machine.clone().targeting(&toolchain.predefined_macros()?);
            let failed = |cause| Diagnostic::error(format!("cannot measure the peaks: {cause}"));
            machine.peaks = Some(measure::peaks(&toolchain, &aimed).map_err(failed)?);
        }
        if self.json {
            return self.output.write(serde_json::to_string_pretty(&machine)? + "\n");
        }
        self.output.write(machine.to_toml())
    }
}
