//! A schedule under one step's hands, and the lookup of what the step names.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use itertools::Itertools;

use super::error::{Result, StepError, impossible};
use super::path;
use super::step::{LoopRef, Statements};
use crate::analysis::Dependences;
use crate::ir::{Access, Condition, Leaf, Names, Region, Schedule, VariableId};

pub(super) struct Edit<'a> {
    pub dependences: &'a Dependences,
    pub schedule: Schedule,
    /// Numbers, since positions change as leaves move.
    pub chosen: BTreeSet<usize>,
}

impl<'a> Edit<'a> {
    pub fn new(
        dependences: &'a Dependences,
        mut schedule: Schedule,
        statements: &Statements,
    ) -> Result<Self> {
        let chosen = numbers(dependences.region(), &schedule, statements)?.into_iter().collect();
        path::attach(&mut schedule);
        Ok(Self { dependences, schedule, chosen })
    }

    /// The schedule as the step has left it.
    pub fn finish(mut self) -> Schedule {
        path::detach(&mut self.schedule);
        self.schedule
    }

    /// The leaves of the body at depth `level` that holds this one.
    pub fn body_around(&self, leaf: usize, level: usize) -> Range<usize> {
        match level.checked_sub(1) {
            Some(outer) => self.schedule.span_of(leaf, outer),
            None => 0..self.schedule.leaves.len(),
        }
    }

    /// The chosen leaves that have the loop, by its level around them.
    pub fn find_by_level(&self, target: &LoopRef) -> Result<BTreeMap<usize, BTreeSet<usize>>> {
        let mut groups: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        for (leaf, level) in self.find(target)? {
            groups.entry(level).or_default().insert(self.schedule.leaves[leaf].number);
        }
        Ok(groups)
    }

    /// The number for a new piece of a statement.
    pub fn unused_number(&self) -> usize {
        self.schedule.leaves.iter().map(|leaf| leaf.number + 1).max().unwrap_or(0)
    }

    /// The values of its first `kept` levels at which a leaf runs, for the sizes that are allowed.
    pub fn outer_domain(&self, leaf: usize, kept: usize) -> Result<Condition> {
        Ok((self.schedule.leaves[leaf].domain.clone() & &self.schedule.known).project(kept)?)
    }

    pub fn region(&self) -> &'a Region {
        self.dependences.region()
    }

    pub fn is_chosen(&self, leaf: usize) -> bool {
        self.chosen.contains(&self.schedule.leaves[leaf].number)
    }

    pub fn chosen_leaves(&self) -> impl Iterator<Item = (usize, &Leaf)> {
        self.schedule.leaves.iter().enumerate().filter(|(at, _)| self.is_chosen(*at))
    }

    /// The position of the leaf with this number.
    pub fn position(&self, number: usize) -> usize {
        self.schedule.position(number)
    }

    /// Each chosen leaf that has the loop, with the loop's level. There is at least one.
    pub fn find(&self, target: &LoopRef) -> Result<Vec<(usize, usize)>> {
        let found = self
            .chosen_leaves()
            .filter_map(|(at, leaf)| Some((at, target.level_in(leaf)?)))
            .collect_vec();
        if !found.is_empty() {
            return Ok(found);
        }
        let loops = self.chosen_leaves().flat_map(|(_, leaf)| leaf.loops.iter().enumerate());
        let choices = loops.map(|(level, each)| format!("{:?} (level {})", each.name, level + 1));
        Err(StepError::Unknown {
            kind: "loop",
            name: target.to_string(),
            choices: choices.unique().collect(),
        })
    }

    /// One chosen leaf in each distinct loop that `target` names, with the loop's level. The last
    /// comes first, so that working on one loop leaves the positions of the next as they are.
    pub fn find_loops(&self, target: &LoopRef) -> Result<Vec<(usize, usize)>> {
        let found = self.find(target)?.into_iter();
        Ok(found
            .unique_by(|&(leaf, level)| (self.schedule.span_of(leaf, level), level))
            .collect_vec()
            .into_iter()
            .rev()
            .collect())
    }

    /// The array that `text` names among these leaves' references, and the references if it lists
    /// some, as in `"A[i][j], A[i][k]"`.
    pub fn find_array(
        &self,
        leaves: impl Iterator<Item = usize>,
        text: &str,
    ) -> Result<(VariableId, Vec<Access>)> {
        let region = self.region();
        let bare = |text: &str| text.split_whitespace().collect::<String>();
        let mut spelled = Vec::new();
        for statement in leaves.map(|leaf| self.schedule.leaves[leaf].statement).unique() {
            let all = region.statements[statement]
                .action
                .references()
                .into_iter()
                .map(|each| each.access);
            spelled.extend(
                all.filter(|access| !access.subscripts.is_empty())
                    .map(|access| (region.names(statement).access(access), access)),
            );
        }
        let arrays = spelled.iter().map(|(_, access)| access.variable).unique().collect_vec();
        if let Some(&array) = arrays.iter().find(|&&array| {
            [&region[array].name, &bare(&region[array].spelling)].contains(&&bare(text))
        }) {
            return Ok((array, Vec::new()));
        }
        let mut listed = Vec::new();
        let mut depth = 0;
        let is_between = |character: char| {
            depth += i32::from("([".contains(character)) - i32::from(")]".contains(character));
            character == ',' && depth == 0
        };
        for item in bare(text).split(is_between) {
            let matching =
                spelled.iter().filter(|(reference, _)| bare(reference) == item).collect_vec();
            if matching.is_empty() {
                let names = arrays
                    .iter()
                    .map(|&array| &region[array].name)
                    .chain(spelled.iter().map(|(reference, _)| reference));
                let choices = names.unique().map(|name| format!("{name:?}")).collect();
                return Err(StepError::Unknown {
                    kind: "array",
                    name: format!("{item:?}"),
                    choices,
                });
            }
            listed.extend(matching.into_iter().map(|(_, access)| (*access).clone()));
        }
        match listed.iter().map(|access| access.variable).all_equal_value() {
            Ok(array) => Ok((array, listed.into_iter().unique().collect())),
            Err(_) => impossible(format!("the references in {text:?} must all be to one array")),
        }
    }
}

impl LoopRef {
    /// The loop's level around a leaf, from 0.
    pub fn level_in(&self, leaf: &Leaf) -> Option<usize> {
        match self {
            Self::Name(name) => leaf
                .level_of(name)
                .or_else(|| leaf.loops.iter().position(|each| each.labels.contains(name))),
            Self::Level(level) => {
                usize::try_from(*level).ok()?.checked_sub(1).filter(|&level| level < leaf.depth())
            }
        }
    }
}

pub(super) fn numbers(
    region: &Region,
    schedule: &Schedule,
    statements: &Statements,
) -> Result<Vec<usize>> {
    let labels = |leaf: &Leaf| &region.statements[leaf.statement].labels;
    let matches = |leaf: &&Leaf| match statements {
        Statements::Number(number) => leaf.number == *number,
        Statements::Label(label) => labels(leaf).contains(label),
        _ => true,
    };
    let found: Vec<usize> = match statements {
        Statements::List(each) => {
            each.iter().map(|each| numbers(region, schedule, each)).flatten_ok().try_collect()?
        }
        Statements::Label(label) if path::is_path(label) => path::numbers(schedule, label),
        _ => schedule.leaves.iter().filter(matches).map(|leaf| leaf.number).collect(),
    };
    if !found.is_empty() {
        return Ok(found);
    }
    let numbers =
        schedule.leaves.iter().map(|leaf| leaf.number).sorted().map(|number| number.to_string());
    let labels = schedule.leaves.iter().flat_map(labels).unique().map(|label| format!("{label:?}"));
    Err(StepError::Unknown {
        kind: "statement",
        name: statements.to_string(),
        choices: labels.chain(numbers).collect(),
    })
}
