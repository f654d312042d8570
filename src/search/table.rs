//! Trials as a table for spreadsheets and scripts.

use std::iter;

use itertools::Itertools;

use super::{History, Trial};

/// One row for each region's original, numbered 0, and one for each trial. Each parameter and
/// counter has a column, which is empty where it does not apply.
pub fn trials_csv(regions: &[(String, &History)]) -> Result<Vec<u8>, csv::Error> {
    let trials = || regions.iter().flat_map(|(_, history)| &history.trials);
    let answers = trials().flat_map(|trial| &trial.answers);
    let parameters = answers.map(|answer| &answer.question.name).unique().collect_vec();
    let timings =
        trials().filter_map(Trial::timing).chain(regions.iter().map(|(_, it)| &it.baseline));
    let counters = timings.flat_map(|timing| timing.counts.keys()).unique().collect_vec();

    let mut table = csv::Writer::from_writer(Vec::new());
    let fixed = ["region", "trial", "elapsed", "status", "seconds", "spread", "speedup", "samples"];
    let named = parameters.iter().chain(&counters).map(|name| name.as_str());
    table.write_record(fixed.into_iter().chain(named).chain(["cause", "recipe"]).map(as_text))?;
    for (region, history) in regions {
        for trial in iter::once(None).chain(history.trials.iter().map(Some)) {
            let timing = trial.map_or(Some(&history.baseline), Trial::timing);
            let mut row = vec![
                Some(as_text(region)),
                Some(trial.map_or(0, |trial| trial.number).to_string()),
                Some(format!("{:.3}", trial.map_or(0.0, |trial| trial.elapsed))),
                Some(trial.map_or("original", Trial::status).to_owned()),
                timing.map(|timing| format!("{:.4e}", timing.seconds())),
                timing.filter(|it| it.samples.len() > 1).map(|it| format!("{:.4}", it.spread())),
                timing.map(|it| format!("{:.3}", history.baseline.seconds() / it.seconds())),
                timing.map(|timing| timing.samples.len().to_string()),
            ];
            row.extend(parameters.iter().map(|&name| {
                let answer = trial?.answers.iter().find(|answer| answer.question.name == *name)?;
                Some(as_text(&answer.value().to_string()))
            }));
            row.extend(counters.iter().map(|&name| Some(timing?.counts.get(name)?.to_string())));
            row.push(trial.and_then(|trial| Some(trial.outcome.as_ref().err()?.to_string())));
            row.push(trial.map(|trial| as_text(&trial.recipe.lines().join(" "))));
            table.write_record(row.into_iter().map(Option::unwrap_or_default))?;
        }
    }
    table.into_inner().map_err(|error| error.into_error().into())
}

/// The user's text, kept from being a formula in a spreadsheet.
pub fn as_text(text: &str) -> String {
    let formula =
        text.starts_with(['=', '+', '-', '@', '\t', '\r']) && text.parse::<i64>().is_err();
    if formula { format!("'{text}") } else { text.to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formulas_become_text_and_numbers_stay_numbers() {
        assert_eq!(["=1+1", "-3", "-a", "i-j"].map(as_text), ["'=1+1", "-3", "'-a", "i-j"]);
    }
}
