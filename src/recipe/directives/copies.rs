//! Transformations that copy a loop's body, and the tags of the loops in the copies.

use itertools::Itertools;

use super::nest::{Handle, Nest};
use super::{Result, refuse};
use crate::ir::{Affine, Condition, Leaf, Names, Region, Text, VariableId};

/// The most copies of a body that each get tags of their own.
const MOST_COPIES: i64 = 64;

/// The loops whose tags, and those inside them, get a suffix in a copy.
pub type Retagged<'a> = (&'a [Handle], &'a str);

impl Nest {
    /// Splits a loop into the part where a condition holds, and the other. A tag that is not
    /// `retagged` then stands for both.
    pub fn split(
        &mut self,
        target: &Handle,
        condition: &str,
        (retagged, suffix): Retagged,
    ) -> Result<[Handle; 2]> {
        self.mark_unrolled()?;
        let before = self.draft();
        let lists = self.call_on("split", target, &format!(", {condition:?}"))?;
        let numbers = lists.into_iter().flat_map(|it| it.into_typed_array::<i64>()).flatten();
        let after = self.draft();
        let [mut holding, mut failing] = [target.clone(), Handle::default()];
        for number in numbers.map(|number| number as usize) {
            let piece = &after.schedule().leaves[after.schedule().position(number)];
            let mut leaves = before.schedule().leaves.iter();
            let parent = leaves.find(|leaf| leaf.number == number || is_cut_from(piece, leaf));
            let Some(parent) = parent else { continue };
            failing
                .names
                .extend(target.names.get(&parent.number).map(|name| (number, name.clone())));
            holding.names.remove(&number);
            let outermost = retagged.iter().filter_map(|each| each.level_in(parent)).min();
            for (tag, handle) in self.tags.clone() {
                let Some(level) = handle.level_in(parent) else { continue };
                let is_retagged = outermost.is_some_and(|outermost| level >= outermost);
                self.tags.entry(tag.clone()).or_default().names.remove(&number);
                let tag = if is_retagged { tag + suffix } else { tag };
                let name = parent.loops[level].name.clone();
                self.tags.entry(tag).or_default().names.insert(number, name);
            }
        }
        // A copy that could never run still has its tags.
        for tag in self.tags_inside(retagged) {
            self.tags.entry(tag + suffix).or_default();
        }
        Ok([holding, failing])
    }

    /// The tags of these loops and of those inside them.
    fn tags_inside(&self, loops: &[Handle]) -> Vec<String> {
        let draft = self.draft();
        let is_inside = |inner: &Handle| {
            let mut pairs = draft.schedule().leaves.iter().cartesian_product(loops);
            pairs.any(|(leaf, outer)| {
                outer.level_in(leaf).zip(inner.level_in(leaf)).is_some_and(|(a, b)| a <= b)
            })
        };
        self.tags.iter().filter(|(_, each)| is_inside(each)).map(|(tag, _)| tag.clone()).collect()
    }

    /// The loops directly inside one, if any of them has a tag or holds one.
    pub fn tagged_body(&self, target: &Handle) -> Vec<Handle> {
        let inner =
            self.spans(target).into_iter().map(|(span, level)| self.handle(span, level + 1));
        inner.filter(|each| !self.tags_inside(std::slice::from_ref(each)).is_empty()).collect()
    }

    /// Takes iterations off the start of a loop, or off its end, and gives what is left.
    pub fn peel(&mut self, mut target: Handle, count: i64, is_last: bool) -> Result<Handle> {
        let each = if self.tagged_body(&target).is_empty() { count.max(1) } else { 1 };
        for nth in 0..check_copies(count / each)? {
            let (condition, suffix) = match is_last {
                true => {
                    (format!("iteration() < trips() - {each}"), format!("_pst{}", count - 1 - nth))
                }
                false => (format!("iteration() >= {each}"), format!("_pre{nth}")),
            };
            [target, _] = self.split(&target, &condition, (&self.tagged_body(&target), &suffix))?;
        }
        Ok(target)
    }

    /// Unrolls a loop into copies of its body that later steps can tell apart.
    pub fn unroll_into_copies(&mut self, target: &Handle, factor: i64) -> Result<()> {
        let mut members = self.group(target, check_copies(factor)?.max(1))?;
        for nth in (0..factor).rev() {
            let Some((_, level)) = self.places(&members).pop() else { break };
            let (body, suffix) = (self.tagged_body(&members), format!("_unroll{nth}"));
            let condition = format!("level({level}) < {nth}");
            let [rest, copy] = self.split(&members, &condition, (&body, &suffix))?;
            // Loops of different copies can be fused only within the same iteration.
            self.call_on("shift", &copy, &format!(", -{nth}"))?;
            members = rest;
        }
        Ok(())
    }

    /// The iterations of a loop, as a step's condition spells them. They call its variable `name`.
    pub fn range_of(&self, target: &Handle, name: Option<&str>) -> Result<Option<String>> {
        let draft = self.draft();
        let spell = |(values, level): (Condition, usize)| {
            let names = Formula { region: draft.region(), own: name.map(|name| (level, name)) };
            format!("({})", names.condition(&values))
        };
        Ok(self.iterations(target)?.map(spell))
    }
}

fn check_copies(count: i64) -> Result<i64> {
    if !(0..=MOST_COPIES).contains(&count) {
        return refuse(format!(
            "the number of copies must be from 0 to {MOST_COPIES}, not {count}"
        ));
    }
    Ok(count)
}

fn is_cut_from(piece: &Leaf, leaf: &Leaf) -> bool {
    (piece.statement, &piece.counters) == (leaf.statement, &leaf.counters)
        && piece.domain.implies(&leaf.domain) == Ok(true)
}

/// The notation of conditions in steps.
struct Formula<'a> {
    region: &'a Region,
    /// A level that has a name of its own.
    own: Option<(usize, &'a str)>,
}

impl Names for Formula<'_> {
    fn level(&self, level: usize) -> String {
        let own = self.own.filter(|(own, _)| *own == level);
        own.map_or(format!("level({})", level + 1), |(_, name)| name.to_owned())
    }

    fn parameter(&self, number: usize) -> String {
        self.region.names(0).parameter(number)
    }

    fn variable(&self, id: VariableId) -> String {
        self.region[id].name.clone()
    }

    fn floor(&self, value: &Affine, divisor: i64) -> Text {
        Text::atom(format!("[({}) / {divisor}]", self.affine(value)))
    }
}
