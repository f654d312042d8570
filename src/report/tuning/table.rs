//! Every trial in a table, and the points that never became one.

use itertools::Itertools;

use super::Search;
use crate::measure::{Timing, format_seconds};
use crate::recipe::Value;
use crate::report::number::brief;
use crate::report::page::{Block, Cell};
use crate::search::{Skip, Trial};

const MOST_REFUSALS: usize = 10;

pub fn trials(Search { setting, history, .. }: &Search) -> Vec<Block> {
    let timings = history.trials.iter().filter_map(Trial::timing).chain([&history.baseline]);
    let counters = timings.flat_map(|it| it.counts.keys()).unique().collect_vec();
    // A tree search's questions are many, and its steps say the same more briefly.
    let by_steps = setting.recipes.is_empty();
    let answers = history.trials.iter().filter(|_| !by_steps).flat_map(|trial| &trial.answers);
    let parameters = answers.map(|answer| &answer.question.name).unique().collect_vec();

    let original = history.baseline.seconds();
    let row = |trial: Option<&Trial>| {
        let timing = trial
            .map_or(Some(&history.baseline), Trial::timing)
            .filter(|it| !it.samples.is_empty());
        let seconds = timing.map(Timing::seconds);
        let mut cells = vec![
            Cell::text(trial.map_or(0, |trial| trial.number)),
            Cell::text(trial.map_or("original", Trial::status)),
            Cell::number(seconds, format_seconds),
            Cell::number(timing.and_then(Timing::uncertainty), |it| format!("{:.1}%", 100.0 * it)),
            Cell::number(seconds.map(|it| original / it), |it| format!("{it:.2}×")),
        ];
        cells.extend(parameters.iter().map(|&name| {
            match trial.and_then(|it| it.answers.iter().find(|it| it.question.name == *name)) {
                Some(answer) => match answer.value() {
                    Value::Integer(number) => Cell(number.to_string(), Some(*number as f64)),
                    value => Cell::text(value),
                },
                None => Cell::default(),
            }
        }));
        cells.extend(counters.iter().map(|&name| {
            Cell::number(timing.and_then(|it| it.counts.get(name)).map(|&it| it as f64), brief)
        }));
        let steps = || trial.map(|trial| trial.recipe.lines().join(" ")).unwrap_or_default();
        cells.extend(by_steps.then(|| Cell::text(steps())));
        let failure = trial.and_then(|trial| trial.outcome.as_ref().err());
        cells.push(failure.map(Cell::text).unwrap_or_default());
        cells
    };
    let named = parameters.iter().chain(&counters).map(|name| name.as_str());
    let header = ["trial", "status", "time", "±", "speed-up"].into_iter().chain(named);
    let header = header.chain(by_steps.then_some("steps")).chain(["cause"]);
    let rows = [None].into_iter().chain(history.trials.iter().map(Some)).map(row).collect();
    let mut blocks = vec![Block::Table { header: header.map(String::from).collect(), rows }];

    let refusals = history.skipped.iter().filter_map(|(_, skip)| match skip {
        Skip::Illegal(cause) | Skip::Fault(cause) => Some(cause),
        _ => None,
    });
    let refusals =
        refusals.counts().into_iter().sorted_by_key(|&(it, count)| (usize::MAX - count, it));
    let refusals =
        refusals.take(MOST_REFUSALS).map(|(it, count)| (format!("{count}×"), it.clone()));
    let refusals = refusals.collect_vec();
    if !refusals.is_empty() {
        let lead = "The most common reasons why a point was not built:";
        blocks.extend([Block::Text(lead.to_owned()), Block::Facts(refusals)]);
    }
    blocks
}
