//! Child processes that end when we say so, and take their own children with them.

use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{io, thread};

use itertools::Itertools;
use rustix::process::{Pid, Signal, kill_process_group};

use super::Error;

const QUOTED_LINES: usize = 12;

/// When to abandon whatever is being built or run.
#[derive(Debug, Clone, Default)]
pub struct Stop {
    /// Set by a signal handler.
    pub interrupted: Arc<AtomicBool>,
    /// The end of the budget.
    pub deadline: Option<Instant>,
}

impl Stop {
    /// Whether the user has asked to stop.
    pub fn is_interrupted(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed)
    }

    /// Fails if it is time to stop.
    pub fn check(&self) -> Result<(), Error> {
        if self.is_interrupted() {
            Err(Error::Interrupted)
        } else if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            Err(Error::OutOfTime)
        } else {
            Ok(())
        }
    }
}

/// A running command. Dropping it kills it.
#[derive(Debug)]
pub(super) struct Process {
    child: Child,
    started: Instant,
    log: PathBuf,
}

impl Process {
    /// Starts `command` with its complaints going to `log`. It gets a process group of its own, so
    /// that Ctrl-C reaches us alone and is never mistaken for a crash.
    pub fn start(command: &mut Command, log: &Path) -> io::Result<Self> {
        Self::printing_to(Stdio::null(), command, log)
    }

    /// The same, for a command whose output is wanted.
    pub fn printing_to(output: Stdio, command: &mut Command, log: &Path) -> io::Result<Self> {
        command.stdin(Stdio::null()).stdout(output).stderr(File::create(log)?);
        let child = command.process_group(0).spawn()?;
        Ok(Self { child, started: Instant::now(), log: log.to_owned() })
    }

    /// Waits for the exit status, or with `None` until `enough` holds for the process's age.
    pub fn wait(
        &mut self,
        stop: &Stop,
        enough: impl Fn(Duration) -> bool,
    ) -> Result<Option<ExitStatus>, Error> {
        loop {
            stop.check()?;
            let (status, age) = (self.child.try_wait()?, self.started.elapsed());
            if status.is_some() || enough(age) {
                return Ok(status);
            }
            thread::sleep((age / 32).clamp(Duration::from_micros(200), Duration::from_millis(10)));
        }
    }

    /// How it ended, and the start of what it said.
    pub fn complaint(&self, status: ExitStatus) -> String {
        let said = fs::read(&self.log).unwrap_or_default();
        let said = String::from_utf8_lossy(&said);
        [status.to_string().as_str()].into_iter().chain(said.lines().take(QUOTED_LINES)).join("\n")
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            // Either call can only fail because the process has just ended by itself.
            let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
            let _ = self.child.wait();
        }
    }
}
