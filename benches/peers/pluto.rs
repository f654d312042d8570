//! Runs Pluto on a kernel's own text.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};
use itertools::Itertools;
use tilewright::ir::Routine;

use crate::kernel::Kernel;

/// Pluto's search does not end on some nests.
const LIMIT: &str = "60s";

/// `polycc --tile`, with or without threads.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Pluto {
    polycc: PathBuf,
    parallel: bool,
}

impl Pluto {
    /// The driver at this path, or of this name on `PATH`, if it starts.
    pub fn find(polycc: &Path, parallel: bool) -> Option<Self> {
        // It runs in another folder, as it leaves files in the current one.
        let polycc = fs::canonicalize(polycc).unwrap_or_else(|_| polycc.to_owned());
        let folder = tempfile::tempdir().ok()?;
        Command::new(&polycc).arg("--version").current_dir(&folder).output().ok()?;
        Some(Self { polycc, parallel })
    }

    /// Its code for the region, after the includes and macros of the kernel's file.
    pub fn transform(&self, kernel: &Kernel) -> Result<Routine> {
        let site = &kernel.region.site;
        let prelude = String::from_utf8_lossy(&kernel.text[..site.definitions_at]);
        let nest = String::from_utf8_lossy(&site.original);
        // Its parser takes no labels, which only recipes need.
        let nest = nest.lines().filter(|line| !is_label(line.trim())).join("\n");
        let input = kernel.running(&prelude, &format!("#pragma scop\n{nest}\n#pragma endscop"));

        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join("nest.c"), input.definitions)?;
        let mut command = Command::new("timeout");
        command.arg(LIMIT).arg(&self.polycc).args(["nest.c", "--tile", "--silent"]);
        command.arg(if self.parallel { "--parallel" } else { "--noparallel" });
        let ended = command.current_dir(&folder).stdin(Stdio::null()).output()?;
        let said = [ended.stderr, ended.stdout].concat();
        let said = String::from_utf8_lossy(&said);
        let reason = said.lines().find(|line| !line.is_empty()).unwrap_or_default();
        ensure!(ended.status.success(), "refused ({}) {reason}", ended.status);
        Ok(Routine {
            definitions: fs::read_to_string(folder.path().join("nest.pluto.c"))?,
            ..input
        })
    }
}

fn is_label(line: &str) -> bool {
    let is_name = |name: &str| name.chars().all(|it| it.is_alphanumeric() || it == '_');
    line.strip_suffix(':').is_some_and(is_name)
}
