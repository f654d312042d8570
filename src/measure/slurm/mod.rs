//! Work done by Slurm job arrays, over a folder that the nodes share.
//!
//! A [`Task`] is a folder with an order in it, and a job answers the order's items one by one. A
//! task can be started any number of times, as its next job skips what is answered. So an [`Array`]
//! simply sends a task again when its job is gone.

mod array;
mod client;
mod task;

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub use array::Array;
use client::Client;
pub use task::Task;

/// Why the cluster gives no answer.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// One of Slurm's commands did not start.
    #[error("cannot run `{0}`: {1}; --slurm needs Slurm's commands, as on a login node")]
    Missing(&'static str, io::Error),
    /// One of them failed, and said this.
    #[error("`{0}` failed: {1}")]
    Refused(&'static str, String),
    /// The jobs of one task keep ending with no answer.
    #[error("{count} jobs in a row gave no answer; the last, {job}, ended as {state}\n{clue}")]
    Lost {
        /// How many were sent.
        count: usize,
        /// The last of them.
        job: String,
        /// What `squeue` said of it.
        state: String,
        /// The end of its log, or what it means that there is none.
        clue: String,
    },
    /// A job met an error that would have ended a local run too.
    #[error("{0}")]
    Job(String),
}

/// How jobs are to be sent.
pub struct Submission {
    /// The user's options for `sbatch`.
    pub options: Vec<OsString>,
    /// The processors that a job asks for, unless those options say otherwise.
    pub cpus: usize,
    /// The most jobs to have in the queue at a time.
    pub jobs: usize,
    /// The `tilewright` executable, whose `job` command does a task.
    pub worker: PathBuf,
    /// Tells the user of a delay or a loss.
    pub notify: fn(String),
}

/// One run's access to a cluster.
pub struct Queue {
    client: Client,
    folder: PathBuf,
    jobs: usize,
    queued: Cell<Duration>,
    notify: fn(String),
    told: RefCell<BTreeSet<String>>,
}

impl Queue {
    /// Tasks go in `scratch`, which the nodes must see under the same path.
    pub fn new(submission: Submission, scratch: &Path) -> io::Result<Self> {
        let folder = std::path::absolute(scratch)?;
        Ok(Self {
            jobs: submission.jobs,
            told: RefCell::default(),
            queued: Cell::default(),
            notify: submission.notify,
            client: Client::new(submission, &folder)?,
            folder,
        })
    }

    /// The folder that the nodes share.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The time so far in which an answer was awaited and no job ran.
    pub fn queued(&self) -> Duration {
        self.queued.get()
    }

    /// Tells the user, unless this is old news.
    fn tell(&self, news: String) {
        if self.told.borrow_mut().insert(news.clone()) {
            (self.notify)(news);
        }
    }
}
