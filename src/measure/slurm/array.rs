//! Sees tasks through: sends their jobs, collects the answers, and replaces jobs that are lost.

use std::marker::PhantomData;
use std::rc::Rc;
use std::thread;
use std::time::{Duration, Instant};

use itertools::Itertools;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::TempDir;

use super::Error::{Lost, Refused};
use super::{Queue, Task};
use crate::measure::{Error, Stop};

/// So many jobs of a task may end with no new answer, and so many submissions in a row may fail.
const ATTEMPTS: usize = 5;
/// A wait in the queue that is worth telling of.
const LONG_WAIT: Duration = Duration::from_secs(10);
const QUOTED_LINES: usize = 8;

/// Tasks under way, whose answers have the type `A`. Dropping it cancels their jobs.
pub struct Array<A> {
    queue: Rc<Queue>,
    tasks: Vec<Progress>,
    stop: Stop,
    started: Instant,
    /// When to ask the controller next.
    inquiry: Instant,
    /// The most jobs at a time. It shrinks when the cluster takes fewer.
    width: usize,
    /// How often in a row the cluster has refused a single job.
    refusals: usize,
    answers: PhantomData<A>,
    _folder: TempDir,
}

struct Progress {
    task: Task,
    items: usize,
    /// How many answers have been handed on. A job gives them in order.
    taken: usize,
    job: Option<Job>,
    losses: usize,
}

struct Job {
    name: String,
    /// Whether it runs now, once it is known to have started.
    running: Option<bool>,
    /// The state that it ended in, if the last inquiry found so.
    ended: Option<String>,
}

impl<A: DeserializeOwned> Array<A> {
    /// Makes a task of each order and its number of items. No job is sent yet.
    pub fn new(
        queue: &Rc<Queue>,
        orders: impl IntoIterator<Item = (impl Serialize, usize)>,
        stop: &Stop,
    ) -> Result<Self, Error> {
        let folder = tempfile::tempdir_in(queue.folder())?;
        let tasks = orders.into_iter().enumerate().map(|(at, (order, items))| {
            let task = Task::create(folder.path().join(at.to_string()), &order)?;
            Ok::<_, Error>(Progress { task, items, taken: 0, job: None, losses: 0 })
        });
        Ok(Self {
            queue: Rc::clone(queue),
            tasks: tasks.try_collect()?,
            stop: stop.clone(),
            started: Instant::now(),
            inquiry: Instant::now(),
            refusals: 0,
            width: queue.jobs,
            answers: PhantomData,
            _folder: folder,
        })
    }

    /// Waits for an answer, and returns it with the positions of its task and item. Time in which
    /// no job runs moves the deadline on.
    pub fn wait(&mut self, mut deadline: Option<Instant>) -> Result<(usize, usize, A), Error> {
        loop {
            let round = Instant::now();
            if let Some(answer) = self.take()? {
                return Ok(answer);
            }
            Stop { deadline, ..self.stop.clone() }.check()?;
            let age = self.started.elapsed();
            if round >= self.inquiry {
                self.inquire()?;
                // squeue(1) asks for as few calls as will do.
                let pause = (age / 4).clamp(Duration::from_secs(1), Duration::from_secs(30));
                self.inquiry = Instant::now() + pause * (1 << self.refusals);
                self.submit()?;
            } else if self.refusals == 0 {
                self.submit()?;
            }
            thread::sleep((age / 32).clamp(Duration::from_millis(20), Duration::from_millis(500)));
            if !self.any_runs()? {
                self.queue.queued.update(|queued| queued + round.elapsed());
                deadline = deadline.map(|deadline| deadline + round.elapsed());
            }
        }
    }

    fn take(&mut self) -> Result<Option<(usize, usize, A)>, Error> {
        for (at, progress) in self.tasks.iter_mut().enumerate() {
            let item = progress.taken;
            if item < progress.items && progress.task.answered()?.contains(&item) {
                (progress.taken, progress.losses) = (item + 1, 0);
                // A job that has given its last answer, or an error, ends by itself.
                let answer = progress.task.answer_to(item);
                progress.job.take_if(|_| answer.is_err() || progress.taken == progress.items);
                return Ok(Some((at, item, answer?)));
            }
        }
        Ok(None)
    }

    /// Sends jobs for the tasks that have none, as far as there is room.
    fn submit(&mut self) -> Result<(), Error> {
        let client = &self.queue.client;
        let room = self.width.saturating_sub(self.jobs().count());
        let idle = self.tasks.iter_mut().filter(|it| it.job.is_none() && it.taken < it.items);
        for array in idle.take(room).collect_vec().chunks_mut(client.array_limit(&self.stop)) {
            let folders = array.iter().map(|it| it.task.folder()).collect_vec();
            match client.submit(&folders, &self.stop) {
                Ok(names) => {
                    self.refusals = 0;
                    for (progress, name) in array.iter_mut().zip(names) {
                        progress.job = Some(Job { name, running: None, ended: None });
                    }
                }
                // Options that once were accepted are not at fault: a quota is, or a busy controller.
                Err(Error::Slurm(refusal @ Refused(..)))
                    if client.has_submitted() && self.refusals + 1 < ATTEMPTS =>
                {
                    self.refusals += usize::from(self.width == 1);
                    self.width = self.width.div_ceil(2);
                    self.queue.tell(format!("trying again with fewer jobs, as {refusal}"));
                    break;
                }
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// Asks the controller what has become of the jobs.
    fn inquire(&mut self) -> Result<(), Error> {
        if self.jobs().next().is_none() {
            return Ok(());
        }
        let statuses = match self.queue.client.statuses(&self.stop) {
            // Jobs outlast a restart of the controller.
            Err(Error::Slurm(refusal @ Refused(..))) => {
                self.queue.tell(format!("waiting for the controller, as {refusal}"));
                return Ok(());
            }
            statuses => statuses?,
        };
        let mut reason = None;
        for progress in &mut self.tasks {
            let Some(job) = &mut progress.job else { continue };
            match (statuses.get(&job.name), job.ended.take()) {
                (Some(status), _) if !status.has_ended() => {
                    job.running = job.running.map(|_| status.state == "RUNNING");
                    reason = reason.or((status.state == "PENDING").then_some(&status.reason));
                }
                // Its last answers get until the next inquiry to show in the shared folder.
                (status, None) => {
                    job.running = Some(false);
                    job.ended = Some(status.map_or("unknown", |it| &it.state).to_owned());
                }
                (_, Some(state)) => self.queue.tell(progress.lose(state)?),
            }
        }
        if let Some(reason) = reason
            && self.started.elapsed() > LONG_WAIT
            && !self.any_runs()?
        {
            self.queue.tell(format!("waiting in Slurm's queue ({reason})"));
        }
        Ok(())
    }

    fn any_runs(&mut self) -> Result<bool, Error> {
        for Progress { task, job, .. } in &mut self.tasks {
            if let Some(job) = job.as_mut().filter(|job| job.running.is_none()) {
                job.running = task.log(&job.name)?.map(|_| true);
            }
        }
        Ok(self.jobs().any(|job| job.running == Some(true)))
    }
}

impl<A> Array<A> {
    fn jobs(&self) -> impl Iterator<Item = &Job> {
        self.tasks.iter().filter_map(|progress| progress.job.as_ref())
    }
}

impl Progress {
    /// Gives up the job, which ended in this state, so that another is sent. Returns the news.
    fn lose(&mut self, state: String) -> Result<String, Error> {
        let job = self.job.take().expect("only a job can be lost").name;
        self.losses += 1;
        if self.losses < ATTEMPTS {
            return Ok(format!("job {job} ended as {state}; sending its work again"));
        }
        let clue = match self.task.log(&job)? {
            None => "it left no log; the nodes must be able to write to the report folder".into(),
            Some(_) if state == "TIMEOUT" => "raise --time, or lower --batch".into(),
            Some(log) => log.lines().tail(QUOTED_LINES).join("\n"),
        };
        Err(Lost { count: ATTEMPTS, job, state, clue }.into())
    }
}

impl<A> Drop for Array<A> {
    fn drop(&mut self) {
        let jobs = self.jobs().filter(|job| job.ended.is_none());
        let names = jobs.map(|job| job.name.as_str()).collect_vec();
        if let Err(cause) = self.queue.client.cancel(&names, &self.stop) {
            self.queue.tell(format!("jobs {} may be left, as {cause}", names.join(", ")));
        }
    }
}
