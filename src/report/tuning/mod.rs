//! The report of `tune`.

mod course;
mod parameters;
mod table;

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Error;
use super::number::{brief, speedup};
use super::page::{Block, Figure, Page};
use super::performance::{self, Contender, facts};
use crate::analysis::Work;
use crate::machine::Peaks;
use crate::measure::{Timing, format_sizes};
use crate::search::{Ending, History, Setting, Trial};

/// One region's search, at one set of sizes.
pub struct Search {
    /// What its files are called.
    pub name: String,
    /// Its journal's header.
    pub setting: Setting,
    /// Its journal's entries.
    pub history: History,
    /// What the journal does not hold. All of it is absent if the run was killed.
    pub findings: Findings,
}

/// What was worked out when a search ended.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Findings {
    /// Tells whether the journal has changed since.
    pub journal: u64,
    /// The command that writes the winner again.
    pub replay: Option<String>,
    /// The winner's code.
    pub code: Option<String>,
    /// What one run does.
    pub work: Work,
    /// What the machine can do.
    pub peaks: Option<Peaks>,
    /// The cost model's cycles and misses for some trials, by number. The original is 0.
    pub predictions: BTreeMap<usize, (f64, Vec<f64>)>,
}

/// A trial that has a time, and the original's time over that.
type Timed<'a> = (&'a Trial, f64);

/// The report on the searches of one source file.
pub fn searches(searches: &[Search]) -> Result<Page, Error> {
    let mut blocks = searches.iter().map(|it| Block::Verdict(it.verdict())).collect_vec();
    for region in searches.chunk_by(|a, b| a.setting.region == b.setting.region) {
        let contenders = region.iter().flat_map(Search::contenders).collect_vec();
        blocks.extend(
            performance::speed_against_size(&contenders)?.map(|it| Block::Figures(vec![it])),
        );
        for search in region {
            blocks.extend((searches.len() > 1).then(|| Block::Heading(search.name.clone())));
            blocks.extend(search.outcome());
            blocks.extend(search.plots()?);
            blocks.extend(search.placement());
            blocks.extend(search.records());
        }
    }
    let sources = searches.iter().map(|search| &search.setting.source).unique().join(", ");
    Ok(Page { title: format!("Tilewright: tuning {sources}"), blocks })
}

impl Search {
    fn verdict(&self) -> String {
        let name = &self.name;
        match (&self.history.verdict, self.winner()) {
            (Some(verdict), Some((_, timing))) => {
                let (gain, before) = (speedup(&verdict.original, timing), &verdict.original);
                let objective = self.setting.conditions.objective.iter();
                let aim =
                    objective.map(|event| format!(", for the fewest {}", event.name)).join("");
                format!("{name}: {gain} speed-up, from {before} to {timing}{aim}")
            }
            (None, _) => format!("{name}: the search has not ended; the same command resumes it"),
            (Some(verdict), None) => {
                let why = match (self.history.trials.len(), self.timed().len()) {
                    (0, _) => "there was no variant to try",
                    (_, 0) => "every trial failed",
                    _ => "nothing was faster",
                };
                format!("{name}: {why}, so the original stays ({})", verdict.original)
            }
        }
    }

    fn winner(&self) -> Option<(&Trial, &Timing)> {
        let verdict = self.history.verdict.as_ref()?;
        let trial = self.history.trials.iter().find(|it| Some(it.number) == verdict.winner)?;
        Some((trial, verdict.winning()?))
    }

    /// In the order in which they ran.
    fn timed(&self) -> Vec<Timed<'_>> {
        let original = self.history.baseline.seconds();
        self.history.trials.iter().filter_map(|it| Some((it, original / it.seconds()?))).collect()
    }

    /// The original, and the winner if there is one.
    fn contenders(&self) -> Vec<Contender<'_>> {
        let original = self.history.verdict.as_ref().map(|it| ("original", 0, &it.original));
        let winner = self.winner().map(|(trial, timing)| ("winner", trial.number, timing));
        let each = original.into_iter().chain(winner).map(|(name, number, timing)| Contender {
            name,
            sizes: &self.setting.sizes,
            work: self.findings.work,
            timing,
            modelled: self.findings.predictions.get(&number).map_or(&[], |(_, misses)| misses),
            simulated: &[],
        });
        each.collect()
    }

    fn cores(&self) -> usize {
        self.setting.conditions.threads.unwrap_or(1).min(self.setting.host.cores)
    }

    fn outcome(&self) -> Vec<Block> {
        let (verdict, winner) = (self.history.verdict.as_ref(), self.winner().map(|it| it.0));
        let choices = winner.filter(|_| !self.setting.recipes.is_empty()).map(|trial| {
            trial.answers.iter().map(|it| format!("{}={}", it.question.name, it.value())).join(", ")
        });
        let speeds = self.contenders().into_iter().filter_map(|it| {
            let speed = it.gflops()?;
            let peak = self.findings.peaks.as_ref().map(|peaks| it.peak(peaks, self.cores()));
            let share = peak.map(|peak| format!(" ({:.0}% of peak)", 100.0 * speed / peak));
            Some(format!("{} {} GFLOP/s{}", it.name, brief(speed), share.unwrap_or_default()))
        });
        let checked = verdict.filter(|_| winner.is_some()).map(|verdict| {
            let how =
                if self.setting.conditions.reassociate { "within rounding" } else { "bit for bit" };
            format!("{how}, on these inputs and at {} other sizes", verdict.checked_at.len())
        });
        let extent = verdict.map_or(Ending::Interrupted, |verdict| verdict.ending).extent();
        let origin = if self.setting.captured { "from the program" } else { "seeded" };
        let tally = self.history.tally().into_iter().map(|(status, it)| format!("{it} {status}"));
        let mut blocks = vec![facts([
            ("Speed", Some(speeds.format(", ").to_string())),
            ("Winner", winner.map(|trial| format!("trial {}", trial.number))),
            ("Choices", choices),
            ("Tied with trial", verdict.map(|verdict| verdict.ties.iter().join(", "))),
            ("Checked", checked),
            ("Inputs", Some(origin.to_owned())),
            ("Sizes", Some(format_sizes(&self.setting.sizes))),
            ("Searched", Some(format!("{extent}, {:.1} s", self.history.elapsed()))),
            ("Points", Some(tally.format(", ").to_string())),
        ])];
        if let Some(winner) = winner {
            blocks.push(Block::code("The winning recipe", &winner.recipe, true));
            let replay = self.findings.replay.as_ref();
            blocks.extend(replay.map(|it| Block::code("The command that replays it", it, true)));
        }
        blocks
    }

    fn plots(&self) -> Result<Vec<Block>, Error> {
        let (timed, contenders) = (self.timed(), self.contenders());
        let is_tree = self.setting.recipes.is_empty();
        let why = [
            performance::roofline(&contenders, self.findings.peaks.as_ref(), self.cores())?,
            performance::misses(&contenders)?,
            course::predictions(self, &timed)?,
        ];
        let course = [
            course::progress(&timed)?,
            course::ranking(&timed)?,
            if is_tree { course::tree(&timed)? } else { None },
        ];
        let section = |heading: &str, figures: Vec<Figure>| {
            (!figures.is_empty())
                .then(|| [Block::Subheading(heading.into()), Block::Figures(figures)])
        };
        let sections = [
            section("The search", course.into_iter().flatten().collect()),
            section("Where the time goes", why.into_iter().flatten().collect()),
            section("The parameters", parameters::figures(&timed)?),
        ];
        Ok(sections.into_iter().flatten().flatten().collect())
    }

    /// What the comments of the winner's recipe say about levels of memory.
    fn placement(&self) -> Vec<Block> {
        let recipe = self.winner().and_then(|(trial, _)| self.setting.recipe_of(trial));
        let Some((name, text)) = recipe else { return Vec::new() };
        let is_level = |word: &str| {
            let cache = word.strip_prefix('L').is_some_and(|it| it.parse::<u8>().is_ok());
            cache || ["Registers", "Streamed"].contains(&word)
        };
        let (mut statement, mut homes) = (None, Vec::new());
        for (head, rest) in
            text.lines().filter_map(|it| it.trim().strip_prefix("// ")?.split_once(':'))
        {
            if head.starts_with("Statement") {
                statement = Some((head.to_owned(), rest.trim().to_owned()));
            } else if is_level(head) {
                homes.extend(statement.take());
                homes.push((format!("\u{2003}{head}"), rest.trim().to_owned()));
            }
        }
        let reasons = Block::code(format!("The recipe in full: {name}"), text, false);
        match homes.is_empty() {
            true => vec![reasons],
            false => {
                vec![Block::Subheading("Arrays and levels".into()), Block::Facts(homes), reasons]
            }
        }
    }

    fn records(&self) -> Vec<Block> {
        let Setting { original, host, compiler, command, conditions, .. } = &self.setting;
        let mut blocks =
            vec![Block::Subheading("Code".into()), Block::code("Original", original, true)];
        blocks
            .extend(self.findings.code.as_ref().map(|code| Block::code("Generated", code, false)));
        blocks.push(Block::Subheading("Trials".into()));
        blocks.extend(table::trials(self));
        blocks.push(Block::Subheading("Machine and compiler".into()));
        let peaks = self.findings.peaks.as_ref();
        blocks.push(performance::environment(host, peaks, compiler, command, conditions));
        blocks
    }
}

/// The variant that a trial is a point of, or nothing in a space of one recipe.
fn family(trial: &Trial) -> String {
    trial.variant().map(ToString::to_string).unwrap_or_default()
}

fn fastest<'a>(timed: impl IntoIterator<Item = &'a Timed<'a>>) -> Option<Timed<'a>> {
    timed.into_iter().copied().max_by(|a, b| a.1.total_cmp(&b.1))
}
