//! What only a compute node knows: its processor, its compiler, and the source as that reads it.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::cli::{options, source};
use crate::frontend::Source;
use crate::machine::{Machine, Peaks};
use crate::measure::{self, Event};
use crate::recipe::Regions;
use crate::toolchain::Toolchain;

/// What a node is asked first.
#[derive(Serialize, Deserialize)]
pub struct Survey {
    pub source: PathBuf,
    pub function: Option<String>,
    pub regions: Regions,
    pub toolchain: Toolchain,
    pub events: Vec<Event>,
}

/// A compute node, which stands for all that the user's options select.
#[derive(Clone, Serialize, Deserialize)]
pub struct Node {
    /// What Slurm calls it.
    pub name: String,
    /// With the vectors that the compiler would use there.
    pub machine: Machine,
    /// Or why they could not be measured.
    pub peaks: Result<Peaks, String>,
    /// The compiler's version.
    pub compiler: String,
    /// The events that it cannot count, and why.
    pub absent: BTreeMap<String, String>,
}

impl Survey {
    /// Surveys this machine, which is the node with this name.
    pub fn take(self, name: &str) -> Result<(Source, Node), Box<dyn Error>> {
        let Self { source: path, function, regions, toolchain, events } = self;
        let source = source::read(&path, &toolchain, function.as_deref(), &regions)?;
        // Nodes of one kind differ a little in memory, which must not keep a journal from resuming.
        let machine = Machine { memory_bytes: 0, ..Machine::detect() };
        let machine = machine.targeting(&toolchain.predefined_macros()?);
        let node = Node {
            name: name.to_owned(),
            peaks: measure::peaks(&toolchain, &machine).map_err(|cause| cause.to_string()),
            compiler: toolchain.version()?,
            absent: Event::obstacles(&events),
            machine: options::aimed(machine, &path, &toolchain)?,
        };
        Ok((source, node))
    }
}

impl Node {
    /// What its machine file says.
    pub fn described(&self) -> Machine {
        Machine { peaks: self.peaks.clone().ok(), ..self.machine.clone() }
    }
}
