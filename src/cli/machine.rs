//! `tilewright machine`

use clap::Args;

use super::diagnostic::Diagnostic;
use super::options::Output;
use crate::machine::Machine;

/// Describe this machine, as a file for --machine
#[derive(Args)]
pub struct Describe {
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    output: Output,
}

impl Describe {
    pub fn run(self) -> Result<(), Diagnostic> {
        let machine = Machine::detect();
        if self.json {
            return self.output.write(serde_json::to_string_pretty(&machine)? + "\n");
        }
        self.output.write(machine.to_toml())
    }
}
