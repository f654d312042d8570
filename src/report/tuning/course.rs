//! Plots of how a search went.

use std::collections::HashMap;

use itertools::Itertools;

use super::{Search, Timed, family, fastest};
use crate::recipe::Value;
use crate::report::Error;
use crate::report::chart::{Axis, Chart, Ink, Mark, Scale};
use crate::report::page::Figure;
use crate::search::moves_of;

pub fn speedups() -> Axis {
    Scale::Amount.titled("speed-up (× the original)")
}

pub fn progress(timed: &[Timed]) -> Result<Option<Figure>, Error> {
    let Some((last, _)) = timed.last() else { return Ok(None) };
    let (mut best, mut stairs) = (1.0, vec![(0.0, 1.0)]);
    for &(trial, gain) in timed {
        if gain > best {
            stairs.extend([(trial.elapsed, best), (trial.elapsed, gain)]);
            best = gain;
        }
    }
    stairs.push((last.elapsed, best));
    let mut chart = Chart::new(Scale::Amount.titled("time spent searching (s)"), speedups());
    chart.add("trial", Mark::Dots, Ink::Nth(0), timed.iter().map(|(it, gain)| (it.elapsed, *gain)));
    chart.add("original", Mark::Line, Ink::Grey, [(0.0, 1.0), (last.elapsed, 1.0)]);
    chart.add("best so far", Mark::Line, Ink::Nth(1), stairs);
    let caption = "A line that still climbs at the right asks for a larger budget. The verdict \
                   comes from the finals, which time the leaders again.";
    chart.figure("progress", "Best so far", caption)
}

pub fn ranking(timed: &[Timed]) -> Result<Option<Figure>, Error> {
    let ranked = timed.iter().sorted_by(|a, b| b.1.total_cmp(&a.1)).zip(1..);
    let families = ranked.map(|((it, gain), rank)| (family(it), (rank.into(), *gain)));
    let mut chart = Chart::new(Scale::Whole.titled("rank among the trials"), speedups());
    let families = families.into_group_map().into_iter().sorted_by(|a, b| a.0.cmp(&b.0));
    for (at, (name, points)) in families.enumerate() {
        chart.add(&name, Mark::Dots, Ink::Nth(at), points);
    }
    let caption = "A flat top means that many points are about as good as the winner.";
    chart.figure("ranking", "Variants ranked, by family", caption)
}

pub fn predictions(search: &Search, timed: &[Timed]) -> Result<Option<Figure>, Error> {
    let point = |number, seconds: f64| {
        search.findings.predictions.get(&number).map(|(cycles, _)| (*cycles, 1e3 * seconds))
    };
    let trials = timed.iter().filter_map(|(it, _)| point(it.number, it.seconds()?)).collect_vec();
    if trials.is_empty() {
        return Ok(None);
    }
    let mut chart = Chart::new(
        Scale::Logarithmic.titled("modelled cost (cycles)"),
        Scale::Logarithmic.titled("measured time (ms)"),
    );
    chart.add("original", Mark::Spots, Ink::Grey, point(0, search.history.baseline.seconds()));
    chart.add("trial", Mark::Dots, Ink::Nth(0), trials);
    let caption = "Trials from across the ranking. Where the model is right, they lie on a \
                   rising line.";
    chart.figure("predictions", "Predicted against measured", caption)
}

/// Each sequence of moves at its best, joined to the longest sequence that it continues.
pub fn tree(timed: &[Timed]) -> Result<Option<Figure>, Error> {
    let Some((leader, _)) = fastest(timed) else { return Ok(None) };
    let all = timed
        .iter()
        .map(|(trial, gain)| (moves_of(&trial.answers), *gain))
        .chain([(Vec::new(), 1.0)]);
    let nodes: HashMap<_, f64> = all.into_grouping_map().reduce(|a, _, b| a.max(b));
    let path = |moves: &[Value]| {
        let prefixes = (0..=moves.len()).map(|length| &moves[..length]);
        prefixes.filter_map(|it| Some((it.len() as f64, *nodes.get(it)?))).collect_vec()
    };
    let paths = nodes.keys().sorted().map(|moves| path(moves)).collect_vec();
    let links = paths.iter().filter_map(|path| path.last_chunk::<2>()).flatten().copied();
    let way = moves_of(&leader.answers);
    let mut chart = Chart::new(Scale::Whole.titled("moves from the original"), speedups());
    chart.add("", Mark::Links, Ink::Grey, links);
    chart.add("sequence", Mark::Dots, Ink::Nth(0), paths.iter().flat_map(|it| it.last()).copied());
    chart.add("way to the fastest", Mark::Curve, Ink::Nth(1), path(&way));
    let caption = format!("The fastest: {}.", way.iter().join(", then "));
    chart.figure("tree", "The explored tree", caption)
}
