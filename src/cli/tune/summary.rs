//! The outcome of `tune`, in words and in JSON.

use itertools::Itertools;
use serde_json::{Map, Value, json};

use super::region::Tuned;
use super::results::Results;
use crate::cli::diagnostic::Diagnostic;
use crate::measure::{Failure, Timing, format_sizes};
use crate::recipe::Answer;
use crate::search::{Census, Setting, Skip, Trial};

/// What the runs started from.
pub fn inputs(setting: &Setting) -> String {
    let origin = if setting.captured { "inputs from the program" } else { "seeded inputs" };
    match format_sizes(&setting.sizes) {
        none if none.is_empty() => format!("with {origin}"),
        sizes => format!("with {origin} at {sizes}"),
    }
}

/// How a trial must be built, unless as the user builds.
pub fn command(trial: &Trial) -> Option<String> {
    let words = trial.command.as_ref()?.iter().map(String::as_str);
    Some(format!("build it with: {}", shlex::try_join(words).ok()?))
}

/// A trial's choices, or its steps where there is no recipe.
pub fn point(setting: &Setting, trial: &Trial) -> String {
    if setting.recipes.is_empty() {
        return trial.recipe.lines().join(" ");
    }
    // Of a region's further nests, only what differs from the model's guess.
    let is_shown =
        |it: &&Answer| !it.question.name.contains('.') || it.choice != it.question.default;
    trial
        .answers
        .iter()
        .filter(is_shown)
        .map(|it| format!("{}={}", it.question.name, it.value()))
        .join(", ")
}

/// The verdict in one line.
pub fn headline(Tuned { case, setting, verdict, .. }: &Tuned) -> String {
    let (name, original) = (case.name(), figures(setting, &verdict.original));
    let Some(winning) = verdict.winning() else {
        return format!("{name}: nothing beats the original ({original}), so it stays as it is");
    };
    let gain = match winning.score() {
        Some(_) => String::new(),
        None => format!("{:.2}× speed-up, ", verdict.original.seconds() / winning.seconds()),
    };
    format!("{name}: {gain}from {original} to {}", figures(setting, winning))
}

/// The time, after the count of the objective if there is one.
pub fn figures(setting: &Setting, timing: &Timing) -> String {
    match setting.conditions.objective.as_ref().zip(timing.score()) {
        Some((event, score)) => format!("{score:.0} {} in {timing}", event.name),
        None => timing.to_string(),
    }
}

pub fn as_text(tuned: &[Tuned], results: &Results) -> String {
    let regions =
        tuned.iter().map(|it| format!("{}\n  {}\n", headline(it), details(it).join("\n  ")));
    let [source, recipe, trials, report] =
        [&results.source, &results.recipe, &results.trials, &results.report]
            .map(|path| path.display());
    format!(
        "{}source: {source}\nrecipe: {recipe}\ntrials: {trials}\nreport: {report}\n",
        regions.format("")
    )
}

fn details(Tuned { setting, history, verdict, .. }: &Tuned) -> Vec<String> {
    let mut lines = Vec::new();
    if let Some(number) = verdict.winner {
        let point = point(setting, history.trial(number));
        lines.push(format!("winner: trial {number}  {point}").trim_end().to_owned());
        lines.extend(command(history.trial(number)));
        if !verdict.ties.is_empty() {
            lines.push(format!("tied with: trial {}", verdict.ties.iter().join(", ")));
        }
        let how = if setting.conditions.reassociate { "within rounding" } else { "bit for bit" };
        lines.push(match verdict.checked_at.len() {
            0 => format!("checked: {how}, on the tuning inputs only"),
            count => format!("checked: {how}, on the tuning inputs and at {count} other sizes"),
        });
    }
    let extent = verdict.ending.extent();
    let tally = history.tally().into_iter().sorted_by_key(|&(_, count)| usize::MAX - count);
    let tally = tally.map(|(status, count)| format!("{count} {status}")).join(", ");
    lines.push(format!("searched: {extent}, {:.1} s: {tally}", verdict.elapsed));

    lines.extend(
        history.shortening.iter().map(|it| format!("screened at: {}", format_sizes(&it.sizes))),
    );

    // One example of each kind of trouble; trials.csv has them all.
    let failures =
        history.trials.iter().filter_map(|it| Some((it.number, it.outcome.as_ref().err()?)));
    let notable =
        failures.filter(|(_, failure)| !matches!(failure, Failure::Slow(_) | Failure::Wrong(_)));
    let examples = notable.unique_by(|(_, failure)| std::mem::discriminant(*failure));
    lines.extend(examples.map(|(number, failure)| {
        format!("trial {number} {}", failure.to_string().replace('\n', "\n    "))
    }));
    lines.extend(history.skipped.iter().find_map(|(_, skip)| match skip {
        Skip::Fault(cause) => Some(format!("a point was not generated: {cause}")),
        _ => None,
    }));
    lines
}

pub fn as_json(tuned: &[Tuned], results: &Results) -> Value {
    let regions = tuned.iter().map(|tuned| {
        let Tuned { case, setting, history, verdict, .. } = tuned;
        let best = verdict.winning().unwrap_or(&verdict.original);
        json!({
            "region": case.region.name,
            "sizes": setting.sizes,
            "captured": setting.captured,
            "original_seconds": verdict.original.seconds(),
            "seconds": best.seconds(),
            "speedup": verdict.original.seconds() / best.seconds(),
            "objective": setting.conditions.objective.as_ref().map(|event| &event.name),
            "original_count": verdict.original.score(),
            "count": best.score(),
            "winner": tuned.winner().map(winner_as_json),
            "ties": verdict.ties,
            "checked_at": verdict.checked_at,
            "screened_at": history.shortening.as_ref().map(|it| &it.sizes),
            "ending": verdict.ending,
            "elapsed": verdict.elapsed,
            "points": history.tally(),
        })
    });
    json!({"regions": Value::from_iter(regions), "files": results})
}

fn winner_as_json(Trial { number, answers, recipe, command, .. }: &Trial) -> Value {
    let choices =
        Map::from_iter(answers.iter().map(|it| (it.question.name.clone(), json!(it.value()))));
    json!({"trial": number, "choices": choices, "recipe": recipe, "command": command})
}

/// The error that any wrong result deserves.
pub fn wrong_results(tuned: &[Tuned]) -> Option<Diagnostic> {
    let trials =
        tuned.iter().flat_map(|it| it.history.trials.iter().map(|trial| (it.case.region, trial)));
    let mut wrong = trials.filter_map(|(region, trial)| match &trial.outcome {
        Err(failure @ Failure::Wrong(_)) => Some((region, trial, failure)),
        _ => None,
    });
    let (region, trial, failure) = wrong.next()?;
    let error = Diagnostic::error(format!("trial {} of `{}` {failure}", trial.number, region.name));
    let help = "no such trial can win, so the files written are right. The fault is Tilewright's \
                or the compiler's: please report it with these steps";
    Some(error.detail(trial.recipe.trim_end()).help(help))
}

/// What `--dry-run` found.
pub fn of_spaces(counts: &[(String, Census)], json: bool) -> serde_json::Result<String> {
    if json {
        let regions =
            counts.iter().map(|(region, census)| json!({"region": region, "space": census}));
        return Ok(format!("{:#}\n", Value::from_iter(regions)));
    }
    let lines = counts.iter().map(|(region, Census { points, legal, counted })| match counted {
        true => format!("{region}: {points} points, of which {legal} are legal\n"),
        false => format!("{region}: about {points} points, of which about {legal} are legal\n"),
    });
    Ok(lines.collect())
}
