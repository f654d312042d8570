//! Plots of what each parameter does.
//!
//! They cover the fastest trial's family alone, as a name means something else in another.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::course::speedups;
use super::{Timed, family, fastest};
use crate::recipe::Value;
use crate::report::Error;
use crate::report::chart::{Chart, Ink, Mark, Scale};
use crate::report::page::Figure;
use crate::search::Trial;

/// With fewer trials, any pattern is chance.
const LEAST_TRIALS: usize = 4;
const MOST_PARAMETERS: usize = 12;
const MOST_ROWS: usize = 16;
const MOST_COLUMNS: usize = 8;

/// A parameter that took two values or more.
struct Parameter<'a> {
    name: &'a str,
    /// The speed-ups at each value.
    gains: BTreeMap<&'a Value, Vec<f64>>,
    importance: f64,
}

pub fn figures(timed: &[Timed]) -> Result<Vec<Figure>, Error> {
    let Some(leading) = fastest(timed).map(|(trial, _)| family(trial)) else {
        return Ok(Vec::new());
    };
    let kin = timed.iter().copied().filter(|(trial, _)| family(trial) == leading).collect_vec();
    let names =
        kin.iter().flat_map(|(trial, _)| &trial.answers).map(|it| it.question.name.as_str());
    let parameters = names.unique().filter_map(|name| Parameter::new(name, &kin));
    let parameters = parameters.sorted_by(|a, b| b.importance.total_cmp(&a.importance));
    let parameters = parameters.take(MOST_PARAMETERS).collect_vec();

    let mut figures = vec![importances(&parameters, kin.len(), &leading)?];
    if let [first, second, ..] = &parameters[..] {
        figures.push(heat_map(first, second, &kin)?);
    }
    for parameter in &parameters {
        figures.push(parameter.effect()?);
    }
    Ok(figures.into_iter().flatten().collect())
}

impl<'a> Parameter<'a> {
    fn new(name: &'a str, timed: &[Timed<'a>]) -> Option<Self> {
        let valued = timed.iter().filter_map(|&(trial, gain)| Some((value(trial, name)?, gain)));
        let gains = BTreeMap::from_iter(valued.into_group_map());
        let groups =
            gains.values().map(|it| it.iter().map(|gain| gain.ln()).collect()).collect_vec();
        let enough = gains.len() > 1 && groups.iter().map(Vec::len).sum::<usize>() >= LEAST_TRIALS;
        enough.then(|| Self { name, gains, importance: variance_explained(&groups) })
    }

    /// In order. Where there are too many, those that did best.
    fn values(&self, most: usize) -> Vec<&'a Value> {
        let best_first = self.gains.iter().sorted_by(|a, b| best(b.1).total_cmp(&best(a.1)));
        best_first.take(most).map(|(value, _)| *value).sorted().collect()
    }

    fn effect(&self) -> Result<Option<Figure>, Error> {
        let values = self.values(MOST_ROWS);
        let mut chart = Chart::new(speedups(), names(&values).titled(self.name));
        let rows = || values.iter().zip(0..).map(|(value, at)| (&self.gains[value], f64::from(at)));
        let trials = rows().flat_map(|(gains, at)| gains.iter().map(move |&gain| (gain, at)));
        chart.add("trial", Mark::Dots, Ink::Nth(0), trials);
        chart.add("best", Mark::Curve, Ink::Nth(1), rows().map(|(gains, at)| (best(gains), at)));
        let caption = match self.gains.len() - values.len() {
            0 => String::new(),
            more => format!("{more} slower values are left out."),
        };
        chart.figure("effect", format!("Effect of {}", self.name), caption)
    }
}

fn importances(all: &[Parameter], trials: usize, family: &str) -> Result<Option<Figure>, Error> {
    let names = all.iter().rev().map(|it| it.name.to_owned()).collect();
    let mut chart = Chart::new(
        Scale::Amount.titled("variance explained (%)"),
        Scale::Names(names).titled("parameter"),
    );
    let bars = all.iter().rev().zip(0..).map(|(it, at)| (100.0 * it.importance, at.into()));
    chart.add("", Mark::Bars, Ink::Nth(0), bars);
    let among = if family.is_empty() { String::new() } else { format!(" of variant {family}") };
    let caption = format!(
        "How much of the variance in log time each parameter explains alone, over the {trials} \
         trials{among}. The search picks its points, so this is a guide and no experiment."
    );
    chart.figure("importance", "Importance", caption)
}

fn heat_map(a: &Parameter, b: &Parameter, timed: &[Timed]) -> Result<Option<Figure>, Error> {
    let longest = |it: &Parameter| it.gains.keys().map(|value| value.to_string().len()).max();
    let (across, up) = if longest(a) > longest(b) { (b, a) } else { (a, b) };
    // Long names leave room for fewer columns.
    let width = if longest(up) > Some(8) { MOST_COLUMNS / 2 } else { MOST_COLUMNS };
    let (columns, rows) = (across.values(width), up.values(MOST_ROWS));
    let place =
        |trial, name, among: &[&Value]| among.iter().position(|&it| Some(it) == value(trial, name));
    let cells = timed.iter().filter_map(|&(trial, gain)| {
        Some(((place(trial, across.name, &columns)?, place(trial, up.name, &rows)?), gain))
    });
    let cells = BTreeMap::from_iter(cells.into_grouping_map().reduce(|a, _, b| a.max(b)));
    let (least, most) = cells.values().copied().minmax().into_option().unwrap_or_default();
    let mut chart = Chart::new(names(&columns).titled(across.name), names(&rows).titled(up.name));
    for ((x, y), gain) in cells {
        let shade = 0.1 + 0.9 * (gain - least) / (most - least).max(f64::EPSILON);
        let decimals = [100.0, 10.0].iter().filter(|&&bound| gain < bound).count();
        let square = Mark::Squares(shade, format!("{gain:.decimals$}"));
        chart.add("", square, Ink::Nth(0), [(x as f64, y as f64)]);
    }
    let caption = "The best speed-up (×) at each pair of values. Darker is faster, and a blank \
                   pair was not timed.";
    chart.figure("pair", "The top two together", caption)
}

fn value<'a>(trial: &'a Trial, name: &str) -> Option<&'a Value> {
    trial.answers.iter().find(|answer| answer.question.name == name).map(|answer| answer.value())
}

fn names(values: &[&Value]) -> Scale {
    Scale::Names(values.iter().map(ToString::to_string).collect())
}

fn best(gains: &[f64]) -> f64 {
    gains.iter().copied().fold(0.0, f64::max)
}

/// The share of variance that lies between the groups, less what as many groups would explain by
/// chance (Kelley's ε²).
fn variance_explained(groups: &[Vec<f64>]) -> f64 {
    let squares = |values: &[f64]| {
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        values.iter().map(|value| (value - mean).powi(2)).sum::<f64>()
    };
    let all = groups.concat();
    let within =
        groups.iter().map(|it| squares(it)).sum::<f64>() / (all.len() - groups.len()) as f64;
    // With one trial a group this is not a number, which `max` drops.
    (1.0 - within / (squares(&all) / (all.len() - 1) as f64)).max(0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn importance_is_one_for_a_cause_and_zero_for_chance() {
        assert_eq!(variance_explained(&[vec![1.0, 1.0], vec![3.0, 3.0]]), 1.0);
        assert_eq!(variance_explained(&[vec![1.0, 3.0], vec![1.0, 3.0]]), 0.0);
        assert_eq!(variance_explained(&[vec![1.0], vec![2.0], vec![3.0]]), 0.0);
    }
}
