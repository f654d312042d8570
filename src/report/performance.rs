//! The plots that set a few pieces of code beside each other, and the facts of where they ran.

use itertools::Itertools;

use super::Error;
use super::chart::{Chart, Ink, Mark, Scale};
use super::number::brief;
use super::page::{Block, Figure};
use crate::analysis::Work;
use crate::machine::{Machine, Peaks};
use crate::measure::{Conditions, Sizes, Timing};

/// What is known of one piece of code at one set of sizes.
#[derive(Clone, Copy)]
pub struct Contender<'a> {
    pub name: &'a str,
    pub sizes: &'a Sizes,
    pub work: Work,
    pub timing: &'a Timing,
    /// Misses at each level of cache, where they are known.
    pub modelled: &'a [f64],
    pub simulated: &'a [u64],
}

impl Contender<'_> {
    pub fn gflops(&self) -> Option<f64> {
        self.work.flops.filter(|&flops| flops > 0.0).map(|flops| self.rate(flops))
    }

    pub fn gigabytes_per_second(&self) -> Option<f64> {
        self.work.bytes.filter(|&bytes| bytes > 0.0).map(|bytes| self.rate(bytes))
    }

    /// The GFLOP/s that so many cores could reach in this code's precision.
    pub fn peak(&self, peaks: &Peaks, cores: usize) -> f64 {
        peaks.gflops * cores as f64 * if self.work.single_precision { 2.0 } else { 1.0 }
    }

    fn rate(&self, amount: f64) -> f64 {
        amount / self.timing.seconds() / 1e9
    }

    fn misses(&self) -> Vec<(String, f64)> {
        let counted = self.timing.counts.iter().filter(|(name, _)| name.ends_with("misses"));
        let counted = counted.map(|(name, &count)| (name.clone(), count as f64));
        let simulated = self.simulated.iter().map(|&count| count as f64);
        let simulated = (1..).zip(simulated).map(|(at, it)| (format!("L{at}, simulated"), it));
        let modelled = (1..).zip(self.modelled).map(|(at, &it)| (format!("L{at}, modelled"), it));
        counted.chain(simulated).chain(modelled).collect()
    }
}

/// What the levels of memory are called, for a list that ends with main memory.
fn levels(peaks: &Peaks) -> impl Iterator<Item = (String, f64)> {
    let last = peaks.gigabytes_per_second.len();
    let name = move |at| if at == last { "memory".to_owned() } else { format!("L{at}") };
    (1..).map(name).zip(peaks.gigabytes_per_second.iter().copied())
}

/// The original comes first, and is grey.
fn ink(position: usize) -> Ink {
    position.checked_sub(1).map_or(Ink::Grey, Ink::Nth)
}

/// The contenders have the same sizes, and so the same work.
pub fn roofline(
    contenders: &[Contender],
    peaks: Option<&Peaks>,
    cores: usize,
) -> Result<Option<Figure>, Error> {
    let Some((first, peaks)) = contenders.first().zip(peaks) else { return Ok(None) };
    let Some((flops, bytes)) = first.gflops().zip(first.gigabytes_per_second()) else {
        return Ok(None);
    };
    let (intensity, peak) = (flops / bytes, first.peak(peaks, cores));
    let mut chart = Chart::new(
        Scale::Logarithmic.titled("arithmetic intensity (FLOP/byte)"),
        Scale::Logarithmic.titled("speed (GFLOP/s)"),
    );
    let ridges = peaks.gigabytes_per_second.iter().map(|rate| peak / rate);
    let (left, right) = ridges.fold((intensity, intensity), |(a, b), it| (a.min(it), b.max(it)));
    let (left, right) = (left / 3.0, right * 3.0);
    for (at, (level, rate)) in levels(peaks).enumerate() {
        let slope = [(left, left * rate), (peak / rate, peak)];
        chart.add(&level, Mark::Line, Ink::Nth(5 - at % 5), slope);
    }
    let top = peak / peaks.gigabytes_per_second.iter().copied().fold(0.0, f64::max);
    chart.add("peak", Mark::Line, Ink::Grey, [(top, peak), (right, peak)]);
    for (at, it) in contenders.iter().enumerate() {
        chart.add(it.name, Mark::Spots, ink(at), it.gflops().map(|speed| (intensity, speed)));
    }
    let whose = if cores == 1 { "one core".to_owned() } else { format!("a core times {cores}") };
    let caption = format!(
        "The flat roof is {} GFLOP/s, the measured peak of {whose}. The slopes are one \
         core's bandwidths. Intensity counts each cell of an array once when read and once when \
         written.",
        brief(peak)
    );
    chart.figure("roofline", "Roofline", caption)
}

pub fn misses(contenders: &[Contender]) -> Result<Option<Figure>, Error> {
    let all = contenders.iter().flat_map(Contender::misses);
    let mut kinds = all.map(|(kind, _)| kind).unique().collect_vec();
    kinds.reverse();
    let mut chart = Chart::new(
        Scale::Logarithmic.titled("misses in one run"),
        Scale::Names(kinds.clone()).titled("level"),
    );
    for (at, contender) in contenders.iter().enumerate() {
        let offset = 0.4 * (0.5 - (at as f64 + 0.5) / contenders.len() as f64);
        let points = contender.misses().into_iter().filter_map(|(kind, count)| {
            Some((count, kinds.iter().position(|it| *it == kind)? as f64 + offset))
        });
        chart.add(contender.name, Mark::Spots, ink(at), points);
    }
    let caption = "Rows with perf's names were counted. Modelled rows are the cost model's \
                   estimates, and simulated rows are cachegrind's. No dot is drawn for zero.";
    chart.figure("misses", "Misses per level", caption)
}

/// Contenders of one name make one curve. There is no plot unless a size varies.
pub fn speed_against_size(contenders: &[Contender]) -> Result<Option<Figure>, Error> {
    let names = contenders.iter().take(1).flat_map(|first| first.sizes.keys());
    let varies = |name: &&String| !contenders.iter().map(|it| it.sizes.get(*name)).all_equal();
    // The length of a row varies too, and its name is longer than the size that it follows.
    let Some(size) = names.filter(varies).min_by_key(|name| name.len()) else { return Ok(None) };
    let computes = contenders.iter().any(|it| it.gflops().is_some());
    let speed = match computes {
        true => Scale::Amount.titled("speed (GFLOP/s)"),
        false => Scale::Logarithmic.titled("time (ms)"),
    };
    let mut chart = Chart::new(Scale::Amount.titled(format!("size {size}")), speed);
    for (at, name) in contenders.iter().map(|it| it.name).unique().enumerate() {
        let points = contenders.iter().filter(|it| it.name == name).filter_map(|it| {
            let speed = if computes { it.gflops()? } else { 1e3 * it.timing.seconds() };
            Some((*it.sizes.get(size)? as f64, speed))
        });
        chart.add(name, Mark::Curve, ink(at), points.sorted_by(|a, b| a.0.total_cmp(&b.0)));
    }
    chart.figure("sizes", "Speed against size", "Each dot is the median of its samples.")
}

/// The machine, the compiler and the conditions.
pub fn environment(
    machine: &Machine,
    peaks: Option<&Peaks>,
    compiler: &str,
    command: &[String],
    conditions: &Conditions,
) -> Block {
    let Machine { name, cores, vector_registers, vector_bytes, .. } = machine;
    let caches = (1..).zip(&machine.caches).map(|(at, it)| format!("L{at} {} KiB", it.bytes >> 10));
    let peaks = peaks.map(|peaks| {
        let mut rates = levels(peaks).map(|(level, rate)| format!("{level} {} GB/s", brief(rate)));
        format!("{} GFLOP/s on doubles; {}", brief(peaks.gflops), rates.join(", "))
    });
    let start = if conditions.cold { "cold caches" } else { "warm caches" };
    let threads = conditions.threads.map(|count| format!(", {count} threads")).unwrap_or_default();
    let registers = format!("{vector_registers} vector registers of {vector_bytes} bytes");
    facts([
        ("Machine", Some(format!("{name}: {cores} cores, {registers}"))),
        ("Caches", Some(caches.format(", ").to_string())),
        ("Peaks of one core", peaks),
        ("Compiler", Some(compiler.to_owned())),
        ("Flags", shlex::try_join(command.iter().map(String::as_str)).ok()),
        ("Runs", Some(format!("{start}{threads}"))),
    ])
}

/// A list of those that are known.
pub fn facts<'a>(facts: impl IntoIterator<Item = (&'a str, Option<String>)>) -> Block {
    let known = facts.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?)));
    Block::Facts(known.filter(|(_, value)| !value.is_empty()).collect())
}
