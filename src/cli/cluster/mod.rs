//! `--slurm`: what `tune` and `profile` would run here runs on a cluster's nodes.

mod job;
mod node;
mod remote;

use std::env;
use std::ffi::OsString;
use std::rc::Rc;

use clap::Args;
use clap::builder::RangedU64ValueParser;
use serde::de::DeserializeOwned;

use super::diagnostic::Diagnostic;
use super::files::write_atomically;
use super::options::Input;
use super::project::Project;
use crate::measure::slurm::{Array, Queue, Submission};
use crate::measure::{self, Event, Stop};
use crate::search::Folder;
pub use job::{Job, Order};
pub use node::Node;
use node::Survey;
pub use remote::Remote;

/// The file in the report folder that describes the compute node.
const NODE: &str = "node.toml";
/// Options of `sbatch` that would take the jobs out of our hands.
const RESERVED: [&str; 6] = ["--array", "-a", "--wrap", "--wait", "-W", "--test-only"];

// Whether and how to use Slurm.
#[derive(Args, Clone)]
#[command(next_help_heading = "Cluster")]
pub struct Slurm {
    /// Build and time on a cluster's nodes, as Slurm job arrays over the report folder
    #[arg(long)]
    slurm: bool,
    /// Options for sbatch, as in '--partition=short --exclusive'
    #[arg(long, value_name = "OPTIONS", requires = "slurm", allow_hyphen_values = true)]
    #[arg(value_parser = sbatch_options)]
    sbatch: Vec<Vec<OsString>>,
    /// The most jobs to have in the queue at a time
    #[arg(long, value_name = "N", requires = "slurm", default_value_t = 8, value_parser = count())]
    jobs: usize,
}

/// A cluster that has answered.
pub struct Cluster {
    queue: Rc<Queue>,
    stop: Stop,
    jobs: usize,
}

impl Slurm {
    /// Whether `--slurm` is given.
    pub fn is_wanted(&self) -> bool {
        self.slurm
    }

    /// Under `--slurm`, has a compute node read the source and describe itself, and makes the
    /// project that node's. `input` then names the description as its machine, unless it names one.
    pub fn connect(
        &self,
        input: &mut Input,
        project: &mut Project,
        (threads, events): (usize, &[Event]),
        folder: &Folder,
        stop: &Stop,
    ) -> Result<Option<Cluster>, Diagnostic> {
        if !self.slurm {
            return Ok(None);
        }
        let submission = Submission {
            options: self.sbatch.concat(),
            cpus: threads,
            jobs: self.jobs,
            worker: env::current_exe()?,
            notify: |news| Diagnostic::note(news).emit(),
        };
        let queue = Queue::new(submission, &folder.scratch())?.into();
        let cluster = Cluster { queue, stop: stop.clone(), jobs: self.jobs };
        Diagnostic::note("asking a compute node to describe itself").emit();
        let survey = Survey {
            source: input.source.clone(),
            function: input.function.clone(),
            regions: input.regions.clone(),
            toolchain: project.toolchain.clone(),
            events: events.to_vec(),
        };
        let (source, node): (_, Node) =
            cluster.ask::<Result<_, String>>(Order::Survey(survey))?.map_err(Diagnostic::error)?;
        Diagnostic::note(format!("{} is {}", node.name, node.machine.name)).emit();
        write_atomically(&folder.file(NODE), node.described().to_toml())?;
        let machine = input.machine.as_ref().map_or(&node.machine, |_| &project.machine).clone();
        input.machine.get_or_insert(folder.file(NODE));
        *project = input.project(source, project.toolchain.clone(), machine);
        project.node = Some(node);
        Ok(Some(cluster))
    }
}

impl Cluster {
    /// Makes a job's task of each order.
    pub fn send<A: DeserializeOwned>(
        &self,
        orders: impl IntoIterator<Item = Order>,
    ) -> Result<Array<A>, measure::Error> {
        let counted = orders.into_iter().map(|order| (order.items(), order));
        Array::new(&self.queue, counted.map(|(items, order)| (order, items)), &self.stop)
    }

    /// The answer to an order of one item.
    fn ask<A: DeserializeOwned>(&self, order: Order) -> Result<A, measure::Error> {
        Ok(self.send([order])?.wait(None)?.2)
    }
}

/// Reads a number of jobs or trials.
pub fn count() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=1000)
}

fn sbatch_options(text: &str) -> Result<Vec<OsString>, String> {
    let words = shlex::split(text).ok_or("a quote is not closed")?;
    let mut names = words.iter().map(|word| word.split_once('=').map_or(&**word, |it| it.0));
    if let Some(name) = names.find(|name| RESERVED.contains(name)) {
        return Err(format!("Tilewright makes and watches the arrays itself; leave out {name}"));
    }
    Ok(words.into_iter().map(OsString::from).collect())
}
