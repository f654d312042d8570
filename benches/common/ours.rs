//! Our own contenders, from the files that the `tilewright` command writes.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::Args;
use tilewright::ir::Routine;
use tilewright::toolchain::Toolchain;

use crate::harness::tilewright;
use crate::kernel::Kernel;
use crate::race::{Contender, Side};

// How Tilewright is run.
#[derive(Args)]
pub struct Ours {
    /// The compiler for our code [default: gcc, or gfortran]
    #[arg(long, value_name = "COMPILER")]
    cc: Option<OsString>,
    /// The strategy for `tune`
    #[arg(long, value_name = "NAME", default_value = "surrogate")]
    strategy: String,
    /// A machine description, in place of this machine's
    #[arg(long, value_name = "FILE")]
    machine: Option<PathBuf>,
    /// Every compiler's flags, and further source files [default: -O3 -march=native]
    #[arg(last = true)]
    pub flags: Vec<OsString>,
}

impl Ours {
    /// What tables call a contender.
    pub fn name(budget: Duration, seed: u64) -> String {
        match seed {
            _ if budget.is_zero() => "optimize".into(),
            1 => "tune".into(),
            _ => format!("tune{seed}"),
        }
    }

    /// Runs `tune` for this long from this seed, or `optimize` if that is no time. What it writes and says is
    /// kept in a new folder inside `report`.
    pub fn contender(
        &self,
        kernel: &Kernel,
        (budget, seed): (Duration, u64),
        threads: usize,
        report: &Path,
    ) -> Result<Contender> {
        let (name, command) = (Self::name(budget, seed), Self::name(budget, 1));
        let prefix = format!("{}.{name}.", kernel.entry.name);
        let folder = tempfile::Builder::new().prefix(&prefix).tempdir_in(report)?.keep();
        let output =
            folder.join("output").with_extension(kernel.entry.path.extension().unwrap_or_default());
        let usual = if kernel.region.site.fortran.is_some() { "gfortran" } else { "gcc" };
        let cc = self.cc.clone().unwrap_or(usual.into());
        let mut command = tilewright(&command, &kernel.entry.path);
        if !budget.is_zero() {
            command.arg(format!("--budget={}ms", budget.as_millis())).arg("--report").arg(&folder);
            command.args([format!("--strategy={}", self.strategy), format!("--seed={seed}")]);
        }
        if let Some(machine) = &self.machine {
            command.arg("--machine").arg(machine);
        }
        command.args(kernel.entry.size_option()).arg(format!("--threads={threads}"));
        command.arg("--cc").arg(&cc).arg("-o").arg(&output).arg("--").args(&self.flags);

        let started = Instant::now();
        let ended = command.output()?;
        let tool_seconds = Some(started.elapsed().as_secs_f64());
        let said = [ended.stderr, ended.stdout].concat();
        fs::write(folder.join("log"), &said)?;
        if !ended.status.success() {
            eprintln!("{}", String::from_utf8_lossy(&said));
        }
        // `tune` fails after a wrong variant, and still writes the right winner.
        let written = fs::read(output).with_context(|| format!("wrote nothing ({})", ended.status));
        let code = written.and_then(|written| new_code(kernel, &written));
        let toolchain = Toolchain::new(cc, self.flags.clone());
        Ok(Contender { name, side: Side::Ours, toolchain, code, tool_seconds })
    }
}

/// The functions that were added to the kernel's file.
fn new_code(kernel: &Kernel, written: &[u8]) -> Result<Routine> {
    if written == kernel.text {
        return Ok(Routine::original(&kernel.region));
    }
    let site = &kernel.region.site;
    ensure!(written.starts_with(&kernel.text[..site.definitions_at]), "changed the file's head");
    let rest = String::from_utf8_lossy(&written[site.definitions_at..]);
    let resumption = String::from_utf8_lossy(&kernel.text[site.definitions_at..site.span.start]);
    let (definitions, _) = rest.split_once(&*resumption).context("changed the function's head")?;
    let before_lists = definitions.rsplit('(');
    let mut functions = before_lists.filter_map(|text| text.split_whitespace().next_back());
    let entry = functions.find(|name| name.contains("_entry") && !name.ends_with("_guarded"));
    let entry = entry.context("wrote no entry function")?;
    Ok(Routine { entry: entry.to_owned(), definitions: definitions.to_owned() })
}
