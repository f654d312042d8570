//! The results of `profile`: for a terminal, for programs and as a page.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::Error;
use super::number::{brief, speedup};
use super::page::{Block, Cell, Page};
use super::performance::{self, Contender};
use crate::analysis::Work;
use crate::machine::Machine;
use crate::measure::{Conditions, Outcome, Sizes, Timing, format_seconds, format_sizes};
use crate::search::as_text;

/// Everything that one run of `profile` found.
#[derive(Debug, Serialize, Deserialize)]
pub struct Profile {
    /// The name of the user's file.
    pub source: String,
    /// The command that made it.
    pub replay: String,
    /// The machine that ran the code, with its peaks if they are known.
    pub machine: Machine,
    /// The compiler's version.
    pub compiler: String,
    /// The compiler's command line.
    pub command: Vec<String>,
    /// What was asked of every run.
    pub conditions: Conditions,
    /// The events that were asked for.
    pub events: Vec<String>,
    /// Why an event has no count, by its name.
    pub absent: BTreeMap<String, String>,
    /// What else the reader must know.
    pub notes: Vec<String>,
    /// The title and text of each nest and recipe.
    pub listings: Vec<(String, String)>,
    /// For each region and set of sizes: the original's, then each recipe's.
    pub readings: Vec<Vec<Reading>>,
}

/// One piece of code at one set of sizes.
#[derive(Debug, Serialize, Deserialize)]
pub struct Reading {
    /// The region's name.
    pub region: String,
    /// The parameters' values.
    pub sizes: Sizes,
    /// `original`, or the recipe's name.
    pub code: String,
    /// What one run does.
    pub work: Work,
    /// How many cores it runs on.
    pub cores: usize,
    /// What the clock and the counters saw.
    pub timing: Outcome<Timing>,
    /// The cost model's misses at each level of cache.
    pub modelled: Vec<f64>,
    /// The same from cachegrind, if it ran.
    pub simulated: Vec<u64>,
}

/// One quantity of one reading.
struct Figure {
    /// What programs call it.
    key: String,
    /// What people call it.
    label: String,
    value: Option<f64>,
    spell: fn(f64) -> String,
}

impl Reading {
    fn contender(&self) -> Option<Contender<'_>> {
        let Self { code: name, sizes, work, modelled, simulated, .. } = self;
        let timing = self.timing.as_ref().ok()?;
        Some(Contender { name, sizes, work: *work, timing, modelled, simulated })
    }

    fn place(&self) -> String {
        let at = if self.sizes.is_empty() { "" } else { " at " };
        format!("{}{at}{}", self.region, format_sizes(&self.sizes))
    }

    fn cause(&self) -> Option<String> {
        self.timing.as_ref().err().map(ToString::to_string)
    }
}

impl Profile {
    /// A table for each region and set of sizes, and then what is missing from them.
    pub fn to_text(&self) -> String {
        let mut text = String::new();
        for readings in &self.readings {
            let mut lines = vec![vec![String::new()]];
            lines[0].extend(readings.iter().map(|reading| reading.code.clone()));
            let columns = readings.iter().map(|it| self.figures(it, &readings[0])).collect_vec();
            for (at, figure) in columns[0].iter().enumerate() {
                let values = || columns.iter().map(|column| column[at].value);
                if values().any(|value| value.is_some()) {
                    let cells = values().map(|value| value.map_or("-".to_owned(), figure.spell));
                    lines.push([figure.label.clone()].into_iter().chain(cells).collect());
                }
            }
            text += &format!("{}\n{}\n", readings[0].place(), aligned(&lines));
        }
        text.extend(self.remarks().into_iter().map(|remark| remark + "\n"));
        text
    }

    /// A row for each reading. What is not known is empty.
    pub fn to_csv(&self) -> Result<Vec<u8>, csv::Error> {
        let mut table = csv::Writer::from_writer(Vec::new());
        for (at, (reading, figures)) in self.rows().enumerate() {
            if at == 0 {
                let keys = figures.iter().map(|figure| figure.key.as_str());
                table.write_record(
                    ["region", "sizes", "code"].into_iter().chain(keys).chain(["cause"]),
                )?;
            }
            let names = [&reading.region, &format_sizes(&reading.sizes), &reading.code]
                .map(|it| as_text(it));
            let values = figures.iter().map(|figure| figure.value.map(|it| it.to_string()));
            let values = values.chain([reading.cause()]).map(Option::unwrap_or_default);
            table.write_record(names.into_iter().chain(values))?;
        }
        table.into_inner().map_err(|error| error.into_error().into())
    }

    /// The same rows, with `null` for what is not known.
    pub fn to_json(&self) -> Value {
        let rows = self.rows().map(|(reading, figures)| {
            let Reading { region, sizes, code, .. } = reading;
            let names = [("region", json!(region)), ("sizes", json!(sizes)), ("code", json!(code))];
            let names = names.into_iter().chain([("cause", json!(reading.cause()))]);
            let mut row = Map::from_iter(names.map(|(key, value)| (key.to_owned(), value)));
            row.extend(figures.into_iter().map(|figure| (figure.key, json!(figure.value))));
            row
        });
        let (rows, peaks) = (rows.collect_vec(), &self.machine.peaks);
        json!({"rows": rows, "absent": self.absent, "notes": self.notes, "peaks": peaks})
    }

    /// The report.
    pub fn to_page(&self) -> Result<Page, Error> {
        let peaks = self.machine.peaks.as_ref();
        let (mut blocks, mut plots) = (Vec::new(), Vec::new());
        for region in self.readings.chunk_by(|a, b| a[0].region == b[0].region) {
            let last = &region[region.len() - 1];
            let all = region.iter().flatten().filter_map(Reading::contender).collect_vec();
            let at_last = last.iter().filter_map(Reading::contender).collect_vec();
            blocks.push(Block::Verdict(format!("{}: {}", last[0].place(), verdict(&at_last))));
            let cores = last.iter().map(|reading| reading.cores).fold(1, usize::max);
            let figures = [
                performance::speed_against_size(&all)?,
                performance::roofline(&at_last, peaks, cores)?,
                performance::misses(&at_last)?,
            ];
            plots.push(Block::Subheading(last[0].place()));
            plots.push(Block::Figures(figures.into_iter().flatten().collect()));
        }
        blocks.push(Block::code("The command that replays it", &self.replay, true));
        blocks.extend(plots);
        blocks.extend([Block::Subheading("Readings".into()), self.table()]);
        blocks.extend(self.remarks().into_iter().map(Block::Text));
        blocks.push(Block::Subheading("Code".into()));
        blocks.extend(self.listings.iter().map(|(title, text)| Block::code(title, text, false)));
        let Self { machine, compiler, command, conditions, .. } = self;
        blocks.push(Block::Subheading("Machine and compiler".into()));
        blocks.push(performance::environment(machine, peaks, compiler, command, conditions));
        Ok(Page { title: format!("Tilewright: profile of {}", self.source), blocks })
    }

    fn table(&self) -> Block {
        let rows = self.rows().collect_vec();
        let figures = rows.iter().take(1).flat_map(|(_, figures)| figures).enumerate();
        let known = figures.filter(|(at, _)| rows.iter().any(|row| row.1[*at].value.is_some()));
        let (known, labels): (Vec<_>, Vec<_>) =
            known.map(|(at, it)| (at, it.label.clone())).unzip();
        let rows = rows.iter().map(|(reading, figures)| {
            let values = known.iter().map(|&at| Cell::number(figures[at].value, figures[at].spell));
            [reading.place(), reading.code.clone()]
                .map(Cell::text)
                .into_iter()
                .chain(values)
                .collect()
        });
        let header = ["region", "code"].map(String::from).into_iter().chain(labels).collect();
        Block::Table { header, rows: rows.collect() }
    }

    fn rows(&self) -> impl Iterator<Item = (&Reading, Vec<Figure>)> {
        let groups = self.readings.iter();
        groups.flat_map(|group| group.iter().map(|it| (it, self.figures(it, &group[0]))))
    }

    /// The same quantities for every reading, in the same order.
    fn figures(&self, reading: &Reading, original: &Reading) -> Vec<Figure> {
        let mut figures = Vec::new();
        let mut add = |key: &str, label: &str, value, spell| {
            figures.push(Figure { key: key.to_owned(), label: label.to_owned(), value, spell });
        };
        let (code, timing) = (reading.contender(), reading.timing.as_ref().ok());
        let percent: fn(f64) -> String = |share| format!("{:.1}%", 100.0 * share);
        let (seconds, gflops) = (timing.map(Timing::seconds), code.and_then(|it| it.gflops()));
        let before = original.timing.as_ref().ok().map(Timing::seconds);
        let peak = code.zip(self.machine.peaks.as_ref()).map(|(it, of)| it.peak(of, reading.cores));
        let ratio = |a: Option<f64>, b: Option<f64>| Some(a? / b?).filter(|it| it.is_finite());
        let count = |name: &str| Some(*timing?.counts.get(name)? as f64);
        add("seconds", "time", seconds, format_seconds);
        add("uncertainty", "±", timing.and_then(Timing::uncertainty), percent);
        add("speedup", "speed-up", ratio(before, seconds), |gain| format!("{gain:.2}×"));
        add("flops", "FLOP", reading.work.flops, brief);
        add("bytes", "bytes", reading.work.bytes, brief);
        add("gflops", "GFLOP/s", gflops, brief);
        add("share_of_peak", "share of peak", ratio(gflops, peak), percent);
        add("gigabytes_per_second", "GB/s", code.and_then(|it| it.gigabytes_per_second()), brief);
        add("ipc", "IPC", ratio(count("instructions"), count("cycles")), brief);
        for event in &self.events {
            let unit = if event.ends_with("-clock") { " (ns)" } else { "" };
            add(event, &format!("{event}{unit}"), count(event), brief);
        }
        let simulated = reading.simulated.iter().map(|&count| count as f64).collect_vec();
        for (how, misses) in [("simulated", &simulated), ("modelled", &reading.modelled)] {
            for level in 1..=self.machine.caches.len() {
                let (key, label) =
                    (format!("L{level}_misses_{how}"), format!("L{level} misses, {how}"));
                add(&key, &label, misses.get(level - 1).map(|count| count.round()), brief);
            }
        }
        figures
    }

    fn remarks(&self) -> Vec<String> {
        let failures = self
            .readings
            .iter()
            .flatten()
            .filter_map(|it| Some(format!("{}: {} {}", it.place(), it.code, it.cause()?)));
        let absent = self.absent.values().unique().map(|reason| {
            let mut events = self.events.iter().filter(|it| self.absent.get(*it) == Some(reason));
            format!("Not counted: {}: {reason}.", events.join(", "))
        });
        failures.chain(absent).chain(self.notes.iter().unique().cloned()).collect()
    }
}

/// The original is the first contender.
fn verdict(contenders: &[Contender]) -> String {
    let Some((original, others)) = contenders.split_first() else { return String::new() };
    let before = original.timing;
    match others.iter().min_by(|a, b| a.timing.seconds().total_cmp(&b.timing.seconds())) {
        Some(best) if best.timing.beats(original.timing) => {
            let (gain, after) = (speedup(original.timing, best.timing), best.timing);
            format!("{gain} speed-up with {}, from {before} to {after}", best.name)
        }
        Some(_) => format!("no recipe beats the original ({before})"),
        None => format!("the original takes {before}"),
    }
}

/// Labels to the left, and the other columns to the right.
fn aligned(lines: &[Vec<String>]) -> String {
    let width = |at: usize| lines.iter().map(|line| line[at].chars().count()).max().unwrap_or(0);
    let lines = lines.iter().map(|line| {
        let mut cells = line.iter().enumerate().map(|(at, cell)| match at {
            0 => format!("{cell:<0$}", width(at)),
            _ => format!("{cell:>0$}", width(at)),
        });
        format!("  {}\n", cells.join("   "))
    });
    lines.collect()
}
