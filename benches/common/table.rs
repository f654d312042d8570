//! Finishes as a Markdown table that grows row by row, and as CSV.

use std::fs::File;
use std::path::Path;

use anyhow::{Result, ensure};
use itertools::Itertools;
use tilewright::measure::format_seconds;

use crate::harness::results_in;
use crate::race::Finish;

const KERNEL_WIDTH: usize = 22;
const LEAST_WIDTH: usize = 9;

/// A column that holds one number for each kernel, such as a speed-up.
pub struct Ratio {
    pub title: String,
    /// The contender whose speed it is.
    pub of: String,
    /// The seconds that it is compared with.
    pub to: fn(&[Finish]) -> Option<f64>,
}

/// A run's results so far.
pub struct Table {
    contenders: Vec<String>,
    ratios: Vec<Ratio>,
    rows: Vec<(String, Vec<Finish>)>,
    remarks: Vec<String>,
    csv: csv::Writer<File>,
}

impl Table {
    /// Prints the head.
    pub fn new(contenders: Vec<String>, ratios: Vec<Ratio>, report: &Path) -> Result<Self> {
        let csv = results_in(report)?;
        let table = Self { contenders, ratios, rows: Vec::new(), remarks: Vec::new(), csv };
        table.print("kernel", table.titles().cloned());
        table.print("---", table.titles().map(|_| "--:".into()));
        Ok(table)
    }

    /// Prints a kernel's row, and saves it at once, as a long run may be cut short.
    pub fn add(&mut self, label: String, finishes: Result<Vec<Finish>>) -> Result<()> {
        let finishes = finishes.unwrap_or_else(|cause| {
            self.remarks.push(format!("{label}: {cause:#}"));
            Vec::new()
        });
        for finish in &finishes {
            self.csv.serialize(finish)?;
            if finish.seconds.or(finish.stopped_after).is_none() {
                self.remarks.push(format!("{label}, {}: {}", finish.contender, finish.verdict));
            }
        }
        self.csv.flush()?;
        let times = self.contenders.iter().map(|name| match find(&finishes, name) {
            Some(Finish { seconds: Some(seconds), .. }) => format_seconds(*seconds),
            Some(Finish { stopped_after: Some(limit), .. }) => {
                format!("> {}", format_seconds(*limit))
            }
            _ => "-".into(),
        });
        let ratios = self.ratios.iter().map(|ratio| figure(ratio.value(&finishes)));
        self.print(&label, times.chain(ratios));
        self.rows.push((label, finishes));
        Ok(())
    }

    /// Prints the summaries and why cells are empty. Fails if a ratio lacks a kernel.
    pub fn close(self) -> Result<()> {
        self.summarise("geometric mean", |values| {
            (values.iter().map(|value| value.ln()).sum::<f64>() / values.len() as f64).exp()
        });
        self.summarise("least", |values| values.iter().copied().fold(f64::INFINITY, f64::min));
        println!();
        for name in &self.contenders {
            let times = self.rows.iter().filter_map(|(_, row)| find(row, name)?.tool_seconds);
            let times = times.sorted_by(f64::total_cmp).map(format_seconds).collect_vec();
            if let Some(worst) = times.last() {
                let median = &times[times.len() / 2];
                println!("{name} itself takes {median} at the median and {worst} at worst.");
            }
        }
        self.remarks.iter().for_each(|remark| println!("{remark}"));
        let is_short = |row| self.ratios.iter().any(|ratio| ratio.value(row).is_none());
        let short = self.rows.iter().filter(|(_, row)| is_short(row)).map(|(label, _)| label);
        let short = short.format(", ").to_string();
        ensure!(short.is_empty(), "the means lack {short}");
        Ok(())
    }

    fn summarise(&self, label: &str, summary: fn(&[f64]) -> f64) {
        let figures = self.ratios.iter().map(|ratio| {
            let values = self.rows.iter().filter_map(|(_, row)| ratio.value(row)).collect_vec();
            figure((!values.is_empty()).then(|| summary(&values)))
        });
        self.print(label, self.contenders.iter().map(|_| String::new()).chain(figures));
    }

    fn titles(&self) -> impl Iterator<Item = &String> {
        self.contenders.iter().chain(self.ratios.iter().map(|ratio| &ratio.title))
    }

    fn print(&self, label: &str, cells: impl Iterator<Item = String>) {
        let widths = self.titles().map(|title| title.len().max(LEAST_WIDTH));
        let cells = cells.zip(widths).map(|(cell, width)| format!("{cell:>width$}"));
        println!("| {label:KERNEL_WIDTH$} | {} |", cells.format(" | "));
    }
}

impl Ratio {
    fn value(&self, finishes: &[Finish]) -> Option<f64> {
        Some((self.to)(finishes)? / find(finishes, &self.of)?.seconds?)
    }
}

/// A contender's finish.
pub fn find<'a>(finishes: &'a [Finish], contender: &str) -> Option<&'a Finish> {
    finishes.iter().find(|finish| finish.contender == contender)
}

fn figure(ratio: Option<f64>) -> String {
    ratio.map_or("-".into(), |ratio| format!("{ratio:.2}×"))
}
