//! Compiles code with the user's compiler, and hands it to workers.

use std::cell::OnceCell;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{fs, io};

use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::plan::Plan;
use super::process::Process;
use super::worker::{Job, Report};
use super::{Error, Event, Failure, Inputs, Outcome, Stop, fortran};
use crate::ir::{Region, Routine};
use crate::machine::Machine;
use crate::toolchain::Toolchain;

pub(super) const SOURCES: [&str; 2] = ["variant.c", "variant.f90"];
const LIBRARY: &str = "variant.so";

/// What is asked of every run.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Conditions {
    /// Whether each run starts with none of its data in the caches.
    pub cold: bool,
    /// How many threads parallel loops get. OpenMP decides if this does not.
    pub threads: Option<usize>,
    /// Whether results may differ by rounding.
    pub reassociate: bool,
    /// The event whose count is to be least, unless time is.
    pub objective: Option<Event>,
}

/// A compiler, a worker, and a folder for what passes between them.
#[derive(Debug)]
pub struct Workshop {
    /// When to give up.
    pub stop: Stop,
    /// How long one compile may take.
    pub compile_limit: Duration,
    /// What to count in each run.
    pub events: Vec<Event>,
    /// A command that workers run under.
    pub(super) launcher: Vec<OsString>,
    toolchain: Toolchain,
    conditions: Conditions,
    worker: PathBuf,
    host: Machine,
    folder: TempDir,
}

/// A compile under way.
#[derive(Debug)]
pub struct Building {
    compiler: Process,
    product: Built,
}

/// Code that a worker can load.
#[derive(Debug)]
pub struct Built {
    pub(super) code: Routine,
    pub(super) toolchain: Toolchain,
    /// The same code built for checking, once that has been needed.
    pub(super) twin: OnceCell<Box<Outcome<Built>>>,
    folder: TempDir,
}

/// What a build is for.
#[derive(Debug, Clone, Copy)]
pub(super) enum Purpose<'a> {
    /// The code that the user would get, with these parameters as constants.
    Timing(&'a [Option<i64>]),
    /// Code for any size, that rounds each operation as written.
    Checking,
}

impl Workshop {
    /// `worker` is a `tilewright` executable. Files go in a new folder inside `scratch`.
    pub fn new(
        toolchain: Toolchain,
        conditions: Conditions,
        worker: PathBuf,
        scratch: &Path,
    ) -> io::Result<Self> {
        Ok(Self {
            stop: Stop::default(),
            compile_limit: Duration::from_secs(60),
            // With no other event to share its hardware, the objective is always counted.
            events: conditions.objective.clone().map_or_else(Event::usual, |it| vec![it]),
            launcher: Vec::new(),
            toolchain,
            conditions,
            worker,
            host: Machine::detect(),
            folder: tempfile::tempdir_in(std::path::absolute(scratch)?)?,
        })
    }

    /// Another like it, whose folder is inside this one's.
    pub(super) fn annex(&self) -> io::Result<Self> {
        let new = Self::new(
            self.toolchain.clone(),
            self.conditions(),
            self.worker.clone(),
            self.folder(),
        )?;
        Ok(Self { stop: self.stop.clone(), compile_limit: self.compile_limit, ..new })
    }

    /// The user's compiler and flags.
    pub fn toolchain(&self) -> &Toolchain {
        &self.toolchain
    }

    /// What is asked of every run.
    pub fn conditions(&self) -> Conditions {
        self.conditions.clone()
    }

    /// The machine that runs the code.
    pub fn host(&self) -> &Machine {
        &self.host
    }

    pub(super) fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// A compiler, with its warnings off and its temporary files where ours are.
    pub(super) fn compiler(&self, toolchain: &Toolchain) -> Command {
        let mut command = toolchain.command();
        command.arg("-w").env("TMPDIR", self.folder());
        command
    }

    pub(super) fn start(
        &self,
        region: &Region,
        code: &Routine,
        purpose: Purpose,
    ) -> Result<Building, Error> {
        self.start_with(&self.toolchain, region, code, purpose)
    }

    pub(super) fn start_with(
        &self,
        toolchain: &Toolchain,
        region: &Region,
        code: &Routine,
        purpose: Purpose,
    ) -> Result<Building, Error> {
        let folder = tempfile::tempdir_in(self.folder())?;
        let is_fortran = region.site.fortran.is_some();
        let [source, library, log] =
            [SOURCES[usize::from(is_fortran)], LIBRARY, "log"].map(|name| folder.path().join(name));
        let (constants, flags): (_, &[&str]) = match purpose {
            Purpose::Timing(constants) => (constants, &[]),
            Purpose::Checking => (&[][..], &["-fno-fast-math", "-ffp-contract=off"]),
        };
        fs::write(&source, code.wrapped(region, constants))?;
        let mut command = self.compiler(toolchain);
        command.args(flags).args(code.is_threaded().then_some("-fopenmp"));
        if is_fortran {
            command.args(fortran::flags(purpose)).arg("-J").arg(folder.path());
        } else {
            command.arg("-fvisibility=hidden");
        }
        command.args(["-shared", "-fPIC"]).arg(source);
        command.args(["-lm", "-o"]).arg(library);
        let compiler = Process::start(&mut command, &log)?;
        Ok(Building {
            compiler,
            product: Built {
                code: code.clone(),
                toolchain: toolchain.clone(),
                twin: OnceCell::new(),
                folder,
            },
        })
    }

    /// Waits for a compile.
    pub fn finish(&self, mut building: Building) -> Result<Outcome<Built>, Error> {
        let limit = self.compile_limit;
        Ok(match building.compiler.wait(&self.stop, |age| age > limit)? {
            Some(status) if status.success() => Ok(building.product),
            Some(status) => {
                self.ensure_room()?;
                Err(Failure::Build(building.compiler.complaint(status)))
            }
            None => Err(Failure::Build(format!("the compiler took over {} s", limit.as_secs()))),
        })
    }

    pub(super) fn run(
        &self,
        built: &Built,
        inputs: &Inputs,
        plan: Plan,
    ) -> Result<Outcome<Report>, Error> {
        let folder = tempfile::tempdir_in(self.folder())?;
        let [order, reply, log] = ["job", "reply", "log"].map(|name| folder.path().join(name));
        let cached_bytes: usize = self.host.caches.iter().map(|cache| cache.bytes).sum();
        let job = Job {
            library: built.folder.path().join(LIBRARY),
            image: inputs.image.path.clone(),
            layout: inputs.layout.clone(),
            pin: !built.code.is_threaded(),
            flush_bytes: if self.conditions.cold { 2 * cached_bytes } else { 0 },
            events: self.events.clone(),
            objective: self.conditions.objective.as_ref().map(|event| event.name.clone()),
            plan,
            parent: std::process::id(),
            reply,
        };
        fs::write(&order, serde_json::to_vec(&job).map_err(io::Error::from)?)?;
        let words = [&self.launcher[..], &[self.worker.clone().into()]].concat();
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]);
        command.arg("worker").arg(order);
        command.envs(self.conditions.threads.map(|count| ("OMP_NUM_THREADS", count.to_string())));
        let mut worker = Process::start(&mut command, &log)?;
        let status = worker.wait(&self.stop, |_| false)?.unwrap_or_default();
        match fs::read(&job.reply).ok().and_then(|reply| serde_json::from_slice(&reply).ok()) {
            Some(outcome) => Ok(outcome),
            None => {
                self.ensure_room()?;
                Ok(Err(Failure::Crash(worker.complaint(status))))
            }
        }
    }

    /// Fails if the disk is full, which must not be recorded as a variant's fault.
    fn ensure_room(&self) -> io::Result<()> {
        let probe = tempfile::NamedTempFile::new_in(self.folder())?;
        fs::write(probe.path(), vec![1; 1 << 20])
    }
}
