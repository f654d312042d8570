//! `tilewright show`

use std::fmt::{self, Display, Formatter};

use clap::Args;
use itertools::Itertools;
use serde::Serialize;

use super::diagnostic::Diagnostic;
use super::options::{Input, Output};
use super::plot::Plot;
use crate::analysis::{self, Dependence, Kind, Reuse, Strength};
use crate::codegen;
use crate::ir::{Condition, Leaf, Names, Region};
use crate::transform::Draft;

/// Print each region's statements, loops, dependences and reuse
#[derive(Args)]
pub struct Show {
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    plot: Plot,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    input: Input,
}

impl Show {
    pub fn run(mut self) -> Result<(), Diagnostic> {
        let recipe = self.plot.recipe()?;
        self.input.aim_at(&recipe)?;
        let project = self.input.open()?;
        project.warn_of_refusals()?;
        if self.plot.plot {
            return self.output.write(self.plot.page(&project, recipe)?);
        }
        let text = &project.source.text;
        let line_ends = text.iter().positions(|&byte| byte == b'\n').collect_vec();
        let line_of = |offset| line_ends.partition_point(|&end| end < offset) + 1;
        let view = |draft: &Draft| {
            RegionView::of(draft, &line_of).map_err(|error| project.at(draft.region(), error))
        };
        let regions: Vec<_> = project.drafts.iter().map(view).try_collect()?;
        self.output.write(if self.json {
            serde_json::to_string_pretty(&regions)? + "\n"
        } else {
            regions.iter().join("\n")
        })
    }
}

#[derive(Serialize)]
struct RegionView {
    name: String,
    line: usize,
    sizes: Vec<String>,
    /// What the sizes must satisfy for new code to run.
    requirement: Option<String>,
    nest: String,
    statements: Vec<StatementView>,
    dependences: Vec<DependenceView>,
}

#[derive(Serialize)]
struct StatementView {
    number: usize,
    line: usize,
    labels: Vec<String>,
    loops: Vec<String>,
    domain: String,
    reuse: Vec<ReuseView>,
}

/// References that differ only by constants, and the loops that come back to their data.
#[derive(Serialize)]
struct ReuseView {
    references: Vec<String>,
    temporal: Vec<String>,
    group: Vec<String>,
    spatial: Vec<String>,
}

#[derive(Serialize)]
struct DependenceView {
    kind: &'static str,
    source: usize,
    source_reference: String,
    sink: usize,
    sink_reference: String,
    carrier: Option<String>,
    /// For each loop that the two share, the least and the greatest, where there is one.
    distances: Vec<(Option<i64>, Option<i64>)>,
    /// Why a step may break it, if one may.
    breakable: Option<&'static str>,
}

impl RegionView {
    fn of(draft: &Draft, line_of: &impl Fn(usize) -> usize) -> Result<Self, Diagnostic> {
        let region = draft.region();
        let statement = |leaf: &Leaf| StatementView {
            number: leaf.number,
            line: line_of(region.statements[leaf.statement].span.start),
            labels: region.statements[leaf.statement].labels.clone(),
            loops: leaf.loops.iter().map(|each| each.name.clone()).collect(),
            domain: region.names_at(leaf).condition(&region.domain(leaf.statement)).to_string(),
            reuse: reuse(region, leaf),
        };
        let dependences = draft.dependences().all()?;
        let has_requirement =
            region.requirement != Condition::TRUE && !region.statements.is_empty();
        Ok(Self {
            name: region.name.clone(),
            line: line_of(region.site.span.start),
            sizes: region.parameters.iter().map(|each| each.name.clone()).collect(),
            requirement: has_requirement
                .then(|| region.names(0).condition(&region.requirement).to_string()),
            nest: codegen::outline(region, draft.schedule())?,
            statements: region.schedule.leaves.iter().map(statement).collect(),
            dependences: dependences
                .iter()
                .map(|each| DependenceView::of(region, each))
                .try_collect()?,
        })
    }
}

fn reuse(region: &Region, leaf: &Leaf) -> Vec<ReuseView> {
    let names = region.names_at(leaf);
    let view = |set: analysis::UniformSet| {
        let along = |kind| {
            let levels = (0..leaf.depth()).filter(|&level| set.reuse(level) == Some(kind));
            levels.map(|level| names.level(level)).collect()
        };
        // A falling loop's level is minus its counter, so placing twice gives the user's spelling.
        let members = set.members.iter().map(|member| member.map(&|at| leaf.place(at)));
        ReuseView {
            references: members.map(|member| names.access(&member)).collect(),
            temporal: along(Reuse::Temporal),
            group: along(Reuse::Group),
            spatial: along(Reuse::Spatial),
        }
    };
    analysis::uniform_sets(region, leaf).into_iter().map(view).collect()
}

impl DependenceView {
    fn of(region: &Region, dependence: &Dependence) -> Result<Self, Diagnostic> {
        let &Dependence { source, sink, .. } = dependence;
        Ok(Self {
            kind: match dependence.kind {
                Kind::Flow => "flow",
                Kind::Anti => "anti",
                Kind::Output => "output",
            },
            source,
            source_reference: region.names(source).access(&dependence.source_access),
            sink,
            sink_reference: region.names(sink).access(&dependence.sink_access),
            carrier: dependence.carrier.map(|level| region.names(source).level(level)),
            distances: dependence.distances(region)?,
            breakable: match dependence.strength {
                Strength::Value => None,
                Strength::Reduction => Some("reduction"),
                Strength::Storage => Some("temporary"),
            },
        })
    }
}

impl Display for RegionView {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "region {}, at line {}", self.name, self.line)?;
        if !self.sizes.is_empty() {
            writeln!(f, "  sizes: {}", self.sizes.join(", "))?;
        }
        if let Some(requirement) = &self.requirement {
            writeln!(f, "  tested on entry: {requirement}")?;
        }
        writeln!(f)?;
        self.nest.lines().try_for_each(|line| writeln!(f, "  {line}"))?;
        self.statements.iter().try_for_each(|statement| write!(f, "\n{statement}"))?;
        writeln!(f, "\n{}dependences", if self.dependences.is_empty() { "no " } else { "" })?;
        self.dependences.iter().try_for_each(|dependence| writeln!(f, "  {dependence}"))
    }
}

impl Display for StatementView {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let labels = self.labels.iter().map(|label| format!(" {label:?}")).join("");
        writeln!(f, "statement {}{labels}, at line {}", self.number, self.line)?;
        if !self.loops.is_empty() {
            writeln!(f, "  loops: {} where {}", self.loops.join(", "), self.domain)?;
        }
        self.reuse.iter().try_for_each(|reuse| writeln!(f, "  {reuse}"))
    }
}

impl Display for ReuseView {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let kinds =
            [("temporal", &self.temporal), ("group", &self.group), ("spatial", &self.spatial)];
        let found = kinds.iter().filter(|(_, loops)| !loops.is_empty());
        let found =
            found.map(|(kind, loops)| format!("{kind} reuse in {}", loops.join(", "))).join("; ");
        let found = if found.is_empty() { "no reuse" } else { &found };
        write!(f, "{}: {found}", self.references.join(", "))
    }
}

impl Display for DependenceView {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { kind, source, source_reference, sink, sink_reference, .. } = self;
        write!(f, "{kind:6} {source_reference} in {source} -> {sink_reference} in {sink}")?;
        if let Some(carrier) = &self.carrier {
            let distances = self.distances.iter().map(|&range| distance(range)).join(", ");
            write!(f, ", carried by {carrier}, distance ({distances})")?;
        }
        self.breakable.iter().try_for_each(|reason| write!(f, ", breakable as a {reason}"))
    }
}

fn distance(range: (Option<i64>, Option<i64>)) -> String {
    let end = |end: Option<i64>| end.map(|value| value.to_string()).unwrap_or_default();
    match range {
        (None, None) => "*".to_owned(),
        (least, most) if least == most => end(least),
        (least, most) => format!("{}..{}", end(least), end(most)),
    }
}
