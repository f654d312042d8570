//! The compiler and its flags as choices.

use std::ffi::OsString;

use itertools::Itertools;

use crate::recipe::{Question, Value};
use crate::toolchain::Toolchain;

const COMPILER: &str = "(compiler)";

/// Ways to build the same code.
pub struct Compilers {
    /// The user's own, which builds the original, and then the same with each other compiler.
    pub toolchains: Vec<Toolchain>,
    /// Groups of flags. Each is given whole, after the user's own, or not at all.
    pub switches: Vec<Vec<String>>,
}

impl Compilers {
    /// Whether there is anything to choose.
    pub fn are_several(&self) -> bool {
        self.toolchains.len() > 1 || !self.switches.is_empty()
    }

    /// The toolchain that the answers pick, unless it is the user's own.
    pub(super) fn pick(&self, ask: &mut dyn FnMut(Question) -> usize) -> Option<Toolchain> {
        let mut open = |name, options| ask(Question { name, options, default: 0 });
        let mut toolchain = self.toolchains[0].clone();
        if self.toolchains.len() > 1 {
            let name = |it: &Toolchain| it.words()[..=it.leading.len()].join(" ");
            let names = self.toolchains.iter().map(name).map(Value::Text).collect();
            toolchain = self.toolchains[open(COMPILER.to_owned(), names)].clone();
        }
        for flags in &self.switches {
            let name = format!("({})", flags.iter().join(" "));
            if open(name, vec![Value::Flag(false), Value::Flag(true)]) == 1 {
                toolchain.flags.extend(flags.iter().map(OsString::from));
            }
        }
        (toolchain != self.toolchains[0]).then_some(toolchain)
    }
}
