//! Slurm's commands: `sbatch`, `squeue`, `scancel` and `scontrol`.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, fs, io};

use itertools::Itertools;
use rustix::process::getuid;

use super::Error::{Missing, Refused};
use super::Submission;
use crate::measure::process::Process;
use crate::measure::{Error, Stop};

/// The states of squeue(1) that a job never leaves. One that Slurm requeues is pending again.
const ENDED: [&str; 9] = [
    "BOOT_FAIL",
    "CANCELLED",
    "COMPLETED",
    "DEADLINE",
    "FAILED",
    "NODE_FAIL",
    "OUT_OF_MEMORY",
    "PREEMPTED",
    "TIMEOUT",
];
/// After Ctrl-C a command gets this long, so that no job is sent without our learning its number.
const GRACE: Duration = Duration::from_secs(10);
const SCRIPT: &str = "job.sh";

/// What `squeue` says of a job.
pub struct Status {
    pub state: String,
    /// Why it waits.
    pub reason: String,
}

impl Status {
    pub fn has_ended(&self) -> bool {
        ENDED.contains(&self.state.as_str())
    }
}

pub struct Client {
    options: Vec<OsString>,
    worker: PathBuf,
    folder: PathBuf,
    /// Set once a job is accepted, with the name of the cluster if the user's options chose one.
    cluster: OnceCell<Option<String>>,
    array_limit: OnceCell<usize>,
}

impl Client {
    pub fn new(submission: Submission, folder: &Path) -> io::Result<Self> {
        let Submission { options, cpus, worker, .. } = submission;
        fs::write(folder.join(SCRIPT), include_str!("job.sh").replace("CPUS", &cpus.to_string()))?;
        let (cluster, array_limit) = Default::default();
        Ok(Self { options, worker, folder: folder.to_owned(), cluster, array_limit })
    }

    /// Whether `sbatch` has ever accepted the user's options.
    pub fn has_submitted(&self) -> bool {
        self.cluster.get().is_some()
    }

    /// The most jobs that one array may have.
    pub fn array_limit(&self, stop: &Stop) -> usize {
        if !self.has_submitted() {
            return 1;
        }
        *self.array_limit.get_or_init(|| {
            // Where users may not read it, a refusal of `sbatch` shows the limit instead.
            let configuration = self.ask("scontrol", ["show", "config"], stop);
            array_limit(&configuration.unwrap_or_default())
        })
    }

    /// Sends an array with a job for each task's folder. Returns the jobs' names.
    pub fn submit(&self, tasks: &[&Path], stop: &Stop) -> Result<Vec<String>, Error> {
        let mut words = self.options.clone();
        words.extend(["--parsable".into(), format!("--array=0-{}", tasks.len() - 1).into()]);
        words.extend(["--chdir".into(), env::current_dir()?.into()]);
        words.extend([self.folder.join(SCRIPT).into(), self.worker.clone().into()]);
        words.extend(tasks.iter().map(OsString::from));
        let printed = self.run("sbatch", words, stop)?;
        let (array, cluster) =
            printed.lines().rev().find_map(submitted).ok_or_else(|| {
                Refused("sbatch", format!("it printed no job's number\n{printed}"))
            })?;
        self.cluster.get_or_init(|| cluster.map(str::to_owned));
        Ok((0..tasks.len()).map(|index| format!("{array}_{index}")).collect())
    }

    /// The user's jobs that the controller remembers, by name.
    pub fn statuses(&self, stop: &Stop) -> Result<HashMap<String, Status>, Error> {
        // Asking by number would fail once the controller has forgotten the job.
        let user = format!("--user={}", getuid().as_raw());
        let words = ["--all", "--array", "--noheader", "--states=all", "--format=%i %T %r", &user];
        let printed = self.ask("squeue", words, stop)?;
        let rows = printed.lines().filter_map(|line| line.trim().splitn(3, ' ').collect_tuple());
        let named = |(job, state, reason): (&str, &str, &str)| {
            (job.to_owned(), Status { state: state.to_owned(), reason: reason.to_owned() })
        };
        Ok(rows.map(named).collect())
    }

    /// Cancels these jobs. With none it does nothing, where `scancel` might pick its own.
    pub fn cancel(&self, jobs: &[&str], stop: &Stop) -> Result<(), Error> {
        if !jobs.is_empty() {
            self.ask("scancel", ["--quiet"].iter().chain(jobs), stop)?;
        }
        Ok(())
    }

    /// Runs a command on the cluster that took our jobs.
    fn ask(
        &self,
        name: &'static str,
        words: impl IntoIterator<Item: Into<OsString>>,
        stop: &Stop,
    ) -> Result<String, Error> {
        let cluster = self.cluster.get().into_iter().flatten();
        let cluster = cluster.map(|name| format!("--clusters={name}").into());
        self.run(name, cluster.chain(words.into_iter().map(Into::into)).collect(), stop)
    }

    fn run(&self, name: &'static str, words: Vec<OsString>, stop: &Stop) -> Result<String, Error> {
        let mut command = Command::new(name);
        // The user's filters would hide our jobs, and this one makes sbatch wait for them.
        let upsetting = ["SQUEUE_", "SCANCEL_", "SBATCH_WAIT"];
        for (variable, _) in env::vars_os() {
            if upsetting.iter().any(|it| variable.as_encoded_bytes().starts_with(it.as_bytes())) {
                command.env_remove(variable);
            }
        }
        let [printed, log] = ["printed", "log"].map(|name| self.folder.join(name));
        let output = fs::File::create(&printed)?;
        let mut process = Process::printing_to(output.into(), command.args(words), &log)
            .map_err(|cause| Missing(name, cause))?;
        match process.wait(&Stop::default(), |age| age > GRACE && stop.is_interrupted())? {
            None => Err(Error::Interrupted),
            Some(status) if !status.success() => {
                let complaint = process.complaint(status);
                let said = complaint.split_once('\n').map_or(&*complaint, |(_, said)| said);
                Err(Refused(name, said.to_owned()).into())
            }
            Some(_) => Ok(String::from_utf8_lossy(&fs::read(printed)?).into_owned()),
        }
    }
}

/// The number of the array and any name of the cluster, from a line of `sbatch --parsable`.
fn submitted(line: &str) -> Option<(u64, Option<&str>)> {
    let mut fields = line.trim().split(';');
    Some((fields.next()?.parse().ok()?, fields.next()))
}

/// The tighter of the two limits of slurm.conf(5), from `scontrol show config`.
fn array_limit(configuration: &str) -> usize {
    let words = configuration.split([' ', '=', ',', '\n']).filter(|word| !word.is_empty());
    let limits = words.tuple_windows().filter_map(|(key, value)| {
        matches!(key, "MaxArraySize" | "max_array_tasks").then(|| value.parse().ok())?
    });
    limits.min().unwrap_or(usize::MAX).max(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tighter_array_limit_counts() {
        let size = "MaxArraySize            = 1001\nMaxJobCount             = 10\n";
        assert_eq!(array_limit(size), 1001);
        let tasks = "SchedulerParameters     = bf_continue,max_array_tasks=50,defer\n";
        assert_eq!(array_limit(&[size, tasks].concat()), 50);
    }

    #[test]
    fn a_submission_may_name_its_cluster() {
        assert_eq!(submitted("812;big"), Some((812, Some("big"))));
        assert_eq!(submitted("812"), Some((812, None)));
        assert_eq!(submitted("Welcome to the cluster"), None);
    }
}
