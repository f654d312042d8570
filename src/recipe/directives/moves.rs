//! The transformations that several kinds of directive have. Directives count a loop's iterations
//! from its first, where steps go by its variable, so a loop is normalised where that matters.

use itertools::Itertools;
use rhai::Dynamic;

use super::nest::{Handle, Nest, Unrolling};
use super::{Result, refuse};
use crate::ir::{Affine, Bound, Condition, Term};
use crate::transform::StepError;

impl Nest {
    /// Where one of a handle's loops has an iteration, in terms of its level and those around.
    pub fn iterations(&self, target: &Handle) -> Result<Option<(Condition, usize)>> {
        let Some((span, level)) = self.spans(target).pop() else { return Ok(None) };
        let draft = self.draft();
        let domains = draft.schedule().leaves[span].iter().map(|leaf| leaf.domain.clone());
        let reached = Condition::any(domains).project(level + 1).map_err(StepError::from)?;
        Ok(Some((reached.partition(|part| part.uses(level)).0, level)))
    }

    /// Makes a loop count from 0. Where it starts with an outer loop, that skews the nest, and is
    /// done only if it `may_skew`.
    pub fn count_from_zero(&mut self, target: &Handle, may_skew: bool) -> Result<()> {
        let Some((values, level)) = self.iterations(target)? else { return Ok(()) };
        let (step, _) = values.stride(level).map_err(StepError::from)?;
        if let (Some(Bound::Affine(first)), _) = values.bounds(level)
            && (step > 1 || first != Affine::default())
            && (may_skew || first.depth() == 0)
        {
            self.call_on("normalize", target, "")?;
        }
        Ok(())
    }

    /// Whether a loop has a constant bound, once the sizes in it that have values are `known`.
    pub fn fix_trips(&mut self, target: &Handle) -> Result<bool> {
        let is_fixed = |nest: &mut Self| {
            nest.call_on("trips", target, "").map(|trips| !trips.iter().any(Dynamic::is_unit))
        };
        if is_fixed(self)? {
            return Ok(true);
        }
        let (draft, iterations) = (self.draft(), self.iterations(target)?);
        let values = iterations.iter().flat_map(|(values, _)| values.values());
        for symbol in values.flat_map(Affine::symbols).unique() {
            if let Term::Parameter(number) = symbol
                && let Some(size) = draft.region().parameters.get(*number)
                && let Some(value) = self.value_of(&size.name)
            {
                self.call(format!(r#"known("{} == {value}")"#, size.name))?;
            }
        }
        is_fixed(self)
    }

    pub fn unroll(&mut self, primitive: &'static str, target: Handle, factor: i64) -> Result<()> {
        if factor < 1 {
            return refuse(format!("the unroll factor must be at least 1, not {factor}"));
        }
        self.make_unrolled_loop(&target)?;
        self.unrollings.push(Unrolling { target, primitive, factor, origin: self.origin.clone() });
        Ok(())
    }

    /// Takes the unrollings that are waiting.
    pub fn mark_unrolled(&mut self) -> Result<()> {
        for unrolling in std::mem::take(&mut self.unrollings) {
            self.take_unrolling(unrolling, false)?;
        }
        Ok(())
    }

    /// If the loop is to be unrolled, makes it count the groups of iterations.
    pub fn make_unrolled_loop(&mut self, target: &Handle) -> Result<()> {
        let Some(at) = self.unrollings.iter().position(|each| each.target == *target) else {
            return Ok(());
        };
        let unrolling = self.unrollings.remove(at);
        self.take_unrolling(unrolling, true)
    }

    fn take_unrolling(&mut self, unrolling: Unrolling, counts_groups: bool) -> Result<()> {
        let Unrolling { target, primitive, factor, origin } = unrolling;
        let current = std::mem::replace(&mut self.origin, origin);
        let repeated = if counts_groups { self.group(&target, factor)? } else { target };
        self.call_on(primitive, &repeated, &format!(", {factor}"))?;
        self.origin = current;
        Ok(())
    }

    /// Makes a loop count groups of iterations, and gives the new loop over a group.
    pub fn group(&mut self, target: &Handle, size: i64) -> Result<Handle> {
        self.count_from_zero(target, true)?;
        let mut members = Handle::default();
        for (leaves, level) in self.places(target) {
            let map = format!("[x] -> [x / {size}, member = x % {size}]");
            let names = self.evaluate(format!("affine({leaves:?}, {map:?}, {level})"))?;
            members.names.extend(Handle::named(&strings(names)[1], &leaves).names);
        }
        Ok(members)
    }

    /// The leaves inside all the loops, and the loops as a call lists them.
    fn band(&mut self, loops: &[Handle]) -> Result<Option<(Vec<usize>, String)>> {
        if loops.iter().any(|each| each.names.is_empty()) {
            return Ok(None);
        }
        loops.iter().try_for_each(|each| self.make_unrolled_loop(each))?;
        let mut leaves = loops.first().map(Handle::leaves).unwrap_or_default();
        leaves.retain(|leaf| loops.iter().all(|each| each.names.contains_key(leaf)));
        if leaves.is_empty() {
            return refuse("these loops do not lie inside one another");
        }
        let spelled = loops.iter().map(|each| {
            match leaves.iter().map(|leaf| &each.names[leaf]).all_equal_value() {
                Ok(name) => format!("{name:?}"),
                Err(_) => self.places(&each.only(|leaf| *leaf == leaves[0]))[0].1.to_string(),
            }
        });
        let spelled = format!("[{}]", spelled.format(", "));
        Ok(Some((leaves, spelled)))
    }

    /// Gives the loops over tiles. The others keep their handles.
    pub fn tile(&mut self, loops: &[Handle], sizes: &[&str]) -> Result<Vec<Handle>> {
        let sizes: Vec<i64> = sizes.iter().map(|size| self.number(size)).try_collect()?;
        let Some((leaves, spelled)) = self.band(loops)? else {
            return Ok(vec![Handle::default(); loops.len()]);
        };
        loops.iter().try_for_each(|each| self.count_from_zero(each, false))?;
        let place = if loops.len() == 1 { format!(", {spelled}[0]") } else { String::new() };
        let names = self.evaluate(format!("tile({leaves:?}, {spelled}, {sizes:?}{place})"))?;
        Ok(strings(names).iter().map(|name| Handle::named(name, &leaves)).collect())
    }

    pub fn permute(&mut self, order: &[Handle]) -> Result<()> {
        let Some((leaves, spelled)) = self.band(order)? else { return Ok(()) };
        self.call(format!("permute({leaves:?}, {spelled})"))
    }

    /// Fuses loops iteration by iteration, where the one at position `place` in the list stands.
    pub fn fuse(&mut self, loops: &[Handle], place: usize) -> Result<Handle> {
        let anchor = loops[place].leaves();
        let places = loops.iter().flat_map(|each| self.places(each)).collect_vec();
        let Ok(level) = places.iter().map(|(_, level)| *level).all_equal_value() else {
            return refuse("loops that are fused must lie equally deep");
        };
        for each in loops {
            self.make_unrolled_loop(each)?;
            self.count_from_zero(each, true)?;
        }
        let before = loops[..place].iter().map(|each| ("move_before", each.leaves()));
        let after = loops[place + 1..].iter().rev().map(|each| ("move_after", each.leaves()));
        for (function, leaves) in before.chain(after) {
            if !leaves.is_empty() && !anchor.is_empty() {
                self.call(format!("{function}({leaves:?}, {anchor:?})"))?;
            }
        }
        let names = loops.iter().flat_map(|each| each.names.clone()).collect();
        let fused = Handle { names, joined: 0 };
        self.call(format!("fuse({:?}, {level})", fused.leaves()))?;
        Ok(fused)
    }

    /// Copies an array before a loop, in the order in which the loops inside read it.
    pub fn pack(&mut self, target: &Handle, array: &str) -> Result<()> {
        let draft = self.draft();
        let leaves = draft.schedule().leaves.iter().filter(|leaf| target.level_in(leaf).is_some());
        let mut depths = leaves.filter_map(|leaf| {
            let references = draft.region().statements[leaf.statement].action.references();
            let first =
                references.iter().find(|it| draft.region()[it.access.variable].name == array)?;
            Some(first.access.cell()?.iter().map(|at| leaf.place(at).depth()).collect_vec())
        });
        let depths = depths.next().unwrap_or_default();
        let layout = (1..=depths.len()).sorted_by_key(|number| depths[number - 1]).collect_vec();
        self.call_on("datacopy", target, &format!(", {array:?}, #{{ layout: {layout:?} }}"))
            .map(drop)
    }
}

/// The names that a step returned.
fn strings(names: Dynamic) -> Vec<String> {
    names.into_typed_array().expect("the step gives a list of names")
}
