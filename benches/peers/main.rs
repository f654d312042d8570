//! Times Tilewright's code beside that of gcc, clang, Polly and Pluto. See `docs/benchmarks.md`.

#[path = "../common/harness.rs"]
mod harness;
#[path = "../common/kernel.rs"]
mod kernel;
#[path = "../common/ours.rs"]
mod ours;
#[path = "../common/race.rs"]
mod race;
#[path = "../common/suite.rs"]
mod suite;
#[path = "../common/table.rs"]
mod table;

mod peers;
mod pluto;
mod setting;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::Parser;
use itertools::Itertools;
use tilewright::machine::Machine;
use tilewright::toolchain::Language;

use kernel::Kernel;
use ours::Ours;
use peers::{Peer, Peers};
use race::{Finish, Race, best_peer};
use setting::Setting;
use suite::Entry;
use table::{Ratio, Table};

/// Time Tilewright's code beside that of every installed peer
#[derive(Parser)]
struct Options {
    /// Kernel files, or folders of them
    #[arg(default_value = "recipes")]
    kernels: Vec<PathBuf>,
    /// Take the free-form Fortran kernels, whose one peer is gfortran, and not those in C
    #[arg(long)]
    fortran: bool,
    /// Take only the kernels with these names
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    only: Vec<String>,
    /// Also run `tune`, for this long on each kernel
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    budget: Option<Duration>,
    /// Run `tune` this many times, from other seeds, and compare the winners with each other
    #[arg(long, value_name = "N", default_value_t = 1, requires = "budget")]
    runs: u64,
    /// How many threads our code, Pluto's and Polly's may use
    #[arg(long, value_name = "N", default_value_t = 1)]
    threads: usize,
    /// The most turns that a contender has
    #[arg(long, value_name = "N", default_value_t = 3)]
    rounds: usize,
    /// Where results.csv and our code go
    #[arg(long, value_name = "FOLDER", default_value = "reports/peers")]
    report: PathBuf,
    #[command(flatten)]
    setting: Setting,
    #[command(flatten)]
    peers: Peers,
    #[command(flatten)]
    ours: Ours,
}

fn main() -> Result<()> {
    let options: Options = harness::options();
    let language = if options.fortran { Language::Fortran } else { Language::C };
    let entries = suite::select(Entry::find(&options.kernels, language)?, &options.only)?;
    let scratch = tempfile::tempdir()?;
    println!("machine: {}", Machine::detect().name);
    let (gcc, peers) = options.peers.installed(language, &options.ours.flags, options.threads)?;
    let race = Race {
        baseline: (options.baseline(), gcc),
        repeats_baseline: options.peers.are_wanted(),
        threads: options.threads,
        rounds: options.rounds,
        scratch: scratch.path(),
    };
    println!();
    let mut table = options.table(&peers)?;
    for entry in entries {
        table.add(entry.name.clone(), options.time(entry, &peers, &race))?;
    }
    table.close()
}

impl Options {
    fn baseline(&self) -> &'static str {
        if self.fortran { "gfortran" } else { "gcc" }
    }

    /// The budget and seed of each of our contenders.
    fn commands(&self) -> impl Iterator<Item = (Duration, u64)> {
        let budget = self.budget.filter(|budget| !budget.is_zero());
        [(Duration::ZERO, 1)].into_iter().chain(budget.into_iter().cartesian_product(1..=self.runs))
    }

    fn table(&self, peers: &[Peer]) -> Result<Table> {
        let ours = self.commands().map(|(budget, seed)| Ours::name(budget, seed)).collect_vec();
        let theirs = [self.baseline()].into_iter().chain(peers.iter().map(|peer| &*peer.name));
        let names = theirs.map(String::from).chain(ours.clone()).collect();
        let ratios = ours.iter().flat_map(|name| {
            let ratio = |other, to| Ratio { title: format!("{name}/{other}"), of: name.into(), to };
            match self.runs {
                1 => vec![
                    ratio("best", |row| Some(best_peer(row))),
                    ratio(self.baseline(), |row| row.first()?.seconds),
                ],
                _ => vec![ratio("fastest", fastest_tuned)],
            }
        });
        Table::new(names, ratios.collect(), &self.report)
    }

    fn time(&self, entry: Entry, peers: &[Peer], race: &Race) -> Result<Vec<Finish>> {
        let kernel = Kernel::read(self.setting.apply(entry, race.scratch)?, &race.baseline.1)?;
        let mut contenders = peers::contenders(peers, &kernel);
        for command in self.commands() {
            contenders.push(self.ours.contender(&kernel, command, self.threads, &self.report)?);
        }
        race.run(&kernel, contenders)
    }
}

/// The seconds of the best of `tune`'s winners.
fn fastest_tuned(row: &[Finish]) -> Option<f64> {
    let tuned = row.iter().filter(|finish| finish.contender.starts_with("tune"));
    tuned.filter_map(|finish| finish.seconds).min_by(f64::total_cmp)
}
