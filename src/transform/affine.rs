//! `affine(s, "[i, j] -> [i + j, j]")` maps iterations as Loopy does, and names the new loops.
//!
//! ```text
//! for i                for i
//!   for j        =>      for j
//!     S(i, j)              S(i - j, j)
//! ```
//!
//! The names on the left stand for the outermost loops, or for those from a third argument's loop
//! on. An item on the right is a formula, `name = formula`, or a new name that conditions after a
//! colon tie down. It is refused where the map is not one to one, or a dependence would run
//! backwards.
//!
//! `remap(s, map)` maps the chosen statements alone, and each keeps its place among the others. A
//! loop that one lacks counts as a single iteration at 0.

use itertools::Itertools;

use super::edit::Edit;
use super::error::{Result, impossible};
use super::formula::Scope;
use super::step::LoopRef;
use crate::ir::{Affine, Condition, Leaf, Loop, unused_name};

const KEYWORDS: &str = "alignas alignof asm auto bool break case char const constexpr continue \
    default do double else enum extern false float for goto if inline int long nullptr register \
    restrict return short signed sizeof static static_assert struct switch thread_local true \
    typedef typeof typeof_unqual union unsigned void volatile while";

/// A map, cut into its parts.
struct Map<'a> {
    inputs: Vec<&'a str>,
    outputs: Vec<Output<'a>>,
    conditions: Option<&'a str>,
}

struct Output<'a> {
    name: Option<&'a str>,
    formula: Option<&'a str>,
}

pub(super) fn affine(edit: &mut Edit, text: &str, from: Option<&LoopRef>) -> Result<Vec<String>> {
    let map = Map::read(text)?;
    let kept = map.kept();
    let mut names = Vec::new();
    for (first, chosen) in edit.find_by_level(from.unwrap_or(&LoopRef::Level(1)))? {
        edit.chosen = chosen;
        let old = first + kept..first + map.inputs.len();
        for at in edit.full_bands(old.clone())?.into_iter().flat_map(Iterator::rev) {
            let leaf = &edit.schedule.leaves[at];
            let scope = Scope::of_sizes(edit.region()).with_loops(leaf, first);
            let (relation, loops) = (map.relation(scope, first)?, map.loops(leaf, first));
            if edit.is_chosen(at) {
                names = loops.iter().map(|each| each.name.clone()).collect();
            }
            edit.replace_loops(at, old.clone(), &loops[kept..], &relation)?;
        }
    }
    edit.harmonize();
    Ok(names)
}

pub(super) fn remap(edit: &mut Edit, text: &str) -> Result<Vec<String>> {
    let map = Map::read(text)?;
    let (kept, old, new) = (map.kept(), map.inputs.len(), map.outputs.len());
    let mut names = Vec::new();
    for at in (0..edit.schedule.leaves.len()).rev() {
        let mapped = (at.saturating_sub(1)..=at).filter(|&leaf| edit.is_chosen(leaf)).count();
        let shared = match edit.schedule.leaves[at].shared {
            shared if mapped == 0 || old == new => shared,
            shared if mapped == 2 && shared >= old => shared - old + new,
            shared => shared.min(old).min(new),
        };
        if edit.is_chosen(at) {
            let sizes = Scope::of_sizes(edit.region());
            let leaf = &mut edit.schedule.leaves[at];
            for level in leaf.depth()..old {
                let name = unused_name(map.inputs[level], |name| leaf.level_of(name).is_some());
                leaf.insert_loop(level, Loop::named(name));
                leaf.domain = Condition::equal(Affine::level(level), 0) & &leaf.domain;
            }
            let loops = map.loops(leaf, 0);
            names = loops.iter().map(|each| each.name.clone()).collect();
            edit.replace_loops(at, kept..old, &loops[kept..], &map.relation(sizes, 0)?)?;
        }
        edit.schedule.leaves[at].shared = shared;
    }
    edit.harmonize();
    Ok(names)
}

/// Fails unless a new loop can have this name.
pub(super) fn check_name(name: &str) -> Result<()> {
    if !is_name(name) || name.starts_with('_') || KEYWORDS.split(' ').contains(&name) {
        return impossible(format!(
            "a loop cannot be called {name}, which is no name, or one that C reserves"
        ));
    }
    Ok(())
}

fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && text.chars().all(|each| each.is_ascii_alphanumeric() || each == '_')
}

fn items(tuple: &str) -> Option<Vec<&str>> {
    let mut depth = 0;
    let ends_item = |each| {
        depth += i32::from(each == '(') - i32::from(each == ')');
        each == ',' && depth == 0
    };
    Some(
        tuple
            .trim()
            .strip_prefix('[')?
            .strip_suffix(']')?
            .split(ends_item)
            .map(str::trim)
            .collect(),
    )
}

impl<'a> Map<'a> {
    fn read(text: &'a str) -> Result<Self> {
        let Some(map) = Self::cut(text) else {
            return impossible(format!(
                "{text:?} is not a map such as \"[i, j] -> [j, i + j]\" or \"[i] -> [t, i] : t = [i / 32]\""
            ));
        };
        let names = map.outputs.iter().filter_map(|output| output.name).collect_vec();
        if let Some(name) = map.inputs.iter().duplicates().chain(names.iter().duplicates()).next() {
            return impossible(format!("the map has two loops called {name}"));
        }
        names.into_iter().try_for_each(check_name).map(|()| map)
    }

    fn cut(text: &'a str) -> Option<Self> {
        let text = text.trim();
        let text = text.strip_prefix('{').and_then(|text| text.strip_suffix('}')).unwrap_or(text);
        let (left, right) = text.split_once("->")?;
        let (right, conditions) =
            right.split_once(':').map_or((right, None), |(right, rest)| (right, Some(rest)));
        let inputs = items(left).filter(|names| names.iter().copied().all(is_name))?;
        let output = |item: &'a str| match item.split_once('=') {
            Some((name, formula)) if is_name(name.trim()) => {
                Output { name: Some(name.trim()), formula: Some(formula) }
            }
            _ if is_name(item) && !inputs.contains(&item) => {
                Output { name: Some(item), formula: None }
            }
            _ => Output { name: None, formula: Some(item) },
        };
        let outputs = items(right)?.into_iter().map(output).collect();
        Some(Self { inputs, outputs, conditions })
    }

    /// The position of the input that an output merely repeats.
    fn repeats(&self, output: &Output) -> Option<usize> {
        self.inputs.iter().position(|&input| output.name.is_none() && output.formula == Some(input))
    }

    /// How many outer loops stay as they are. At least one on each side does not.
    fn kept(&self) -> usize {
        let most = self.inputs.len().min(self.outputs.len()) - 1;
        (0..most).take_while(|&at| self.repeats(&self.outputs[at]) == Some(at)).count()
    }

    /// Over the outer levels, the inputs from `first` on, and then the outputs that are not kept.
    fn relation(&self, scope: Scope, first: usize) -> Result<Condition> {
        let end = first + self.inputs.len();
        let outputs = self.outputs[self.kept()..].iter().zip((end..).map(Affine::level));
        let named = outputs.clone().filter_map(|(output, level)| Some((output.name?, level)));
        let scope = scope.with(named).with(self.inputs.iter().zip(Affine::levels(first..end)));
        let equations = outputs.filter_map(|(output, level)| {
            Some(scope.value(output.formula?).map(|value| Condition::equal(level, value)))
        });
        let conditions = self.conditions.map(|text| scope.condition(text));
        equations.chain(conditions).process_results(|parts| Condition::all(parts))
    }

    /// An output with no name is the loop that it repeats, or else the first that none repeats.
    fn loops(&self, leaf: &Leaf, first: usize) -> Vec<Loop> {
        let end = first + self.inputs.len();
        let repeated = self.outputs.iter().filter_map(|output| self.repeats(output)).collect_vec();
        let mut spare = (0..self.inputs.len()).filter(|input| !repeated.contains(input));
        let mut taken = leaf.loops[..first].iter().chain(&leaf.loops[end..]).cloned().collect_vec();
        let others = taken.len();
        for (at, output) in self.outputs.iter().enumerate() {
            let old = |input: usize| leaf.loops[first + input].clone();
            let mut new = match (output.name, self.repeats(output)) {
                (Some(name), _) => Loop::named(name),
                (None, Some(input)) => old(input),
                (None, None) => spare.next().map_or(Loop::named(format!("c{}", at + 1)), old),
            };
            let is_reserved = |name: &str| {
                self.repeats(output).is_none() && repeated.iter().any(|&at| old(at).name == name)
            };
            new.name = unused_name(&new.name, |name| {
                is_reserved(name) || taken.iter().any(|other| other.name == name)
            });
            taken.push(new);
        }
        taken.split_off(others)
    }
}
