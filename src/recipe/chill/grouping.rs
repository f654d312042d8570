//! The commands that choose which statements share loops.

use itertools::Itertools;

use super::Result;
use super::nest::{Leaves, Nest};
use crate::recipe::arguments::Arguments;
use crate::transform::{Primitive, StepError, order_groups, pairs_within};

/// Despite its name, it fuses whatever can be fused.
pub fn original(nest: &mut Nest, _: &mut Arguments) -> Result<()> {
    nest.is_regrouped = true;
    nest.regroup(&nest.all(), 0..usize::MAX);
    Ok(())
}

pub fn fuse(nest: &mut Nest, given: &mut Arguments) -> Result<()> {
    let (leaves, level) = (nest.read_statements(given)?, nest.level(given.required()?)?);
    nest.deepen(&leaves, level)?;
    nest.step(&leaves, Primitive::Fuse { target: nest.loop_at(&leaves, level) }).map(drop)
}

/// Statements that depend on one another stay together, unless that is all of those listed.
pub fn distribute(nest: &mut Nest, given: &mut Arguments) -> Result<()> {
    let (mut listed, level) = (nest.read_statements(given)?, nest.level(given.required()?)?);
    nest.regroup(&listed, 0..level);
    listed.retain(|&leaf| nest.leaf(leaf).depth() > level);
    let loops = listed.iter().map(|&leaf| nest.in_loop(leaf, level)).unique().collect_vec();
    for whole in loops {
        let target = nest.loop_at(&whole, level);
        let parts = parts(nest, &whole, &listed, level)?;
        if parts.len() > 1 && parts.len() == whole.len() {
            nest.step(&whole, Primitive::Distribute { target, together: false })?;
            continue;
        }
        for part in parts.iter().dropping_back(1) {
            nest.step(part, Primitive::Distribute { target: target.clone(), together: true })?;
        }
    }
    Ok(())
}

/// The loops that one becomes. A statement that is not listed goes with the first that needs it,
/// or else with the last that it needs.
fn parts(nest: &Nest, whole: &[usize], listed: &[usize], level: usize) -> Result<Vec<Leaves>> {
    let (dependences, schedule) = (nest.draft.dependences(), nest.schedule());
    let positions =
        |leaves: Leaves| leaves.into_iter().map(|leaf| schedule.position(leaf)).collect_vec();
    let is_listed =
        |group: &Vec<usize>| group.iter().any(|&at| listed.contains(&schedule.leaves[at].number));
    let groups =
        nest.statements_in(whole).into_iter().map(|(_, own)| positions(own)).sorted().collect_vec();
    let cycles = order_groups(dependences, schedule, &groups, level, |_, _| false)
        .map_err(StepError::from)?;
    let cycles =
        cycles.iter().map(|cycle| cycle.iter().flat_map(|&at| groups[at].clone()).collect_vec());
    let (mut parts, mut others): (Vec<_>, Vec<_>) = cycles.partition(is_listed);
    if parts.len() == 1 {
        // The check then shows why they cannot be parted.
        (parts, others) = groups.into_iter().partition(is_listed);
    }
    let feeds = |from: &[usize], to: &[usize]| {
        from.iter().cartesian_product(to).any(|(&from, &to)| {
            let pairs = pairs_within(dependences, schedule, (from, to), level);
            pairs.into_iter().flatten().any(|pairs| pairs.is_satisfiable().unwrap_or(true))
        })
    };
    for other in others {
        let needed = parts.iter().position(|part| feeds(&other, part));
        let at = needed.or_else(|| parts.iter().rposition(|part| feeds(part, &other)));
        parts[at.unwrap_or(0)].extend(other);
    }
    let numbers =
        |part: Vec<usize>| part.into_iter().sorted().map(|at| schedule.leaves[at].number).collect();
    Ok(parts.into_iter().map(numbers).collect())
}

impl Nest {
    /// Fuses neighbouring loops around the leaves at these levels, wherever the result is kept.
    pub fn regroup(&mut self, leaves: &[usize], levels: std::ops::Range<usize>) {
        let deepest = leaves.iter().map(|&leaf| self.leaf(leaf).depth()).max().unwrap_or(0);
        for level in levels.take_while(|&level| level < deepest) {
            for (before, after) in self.all().into_iter().tuple_windows() {
                let is_open = |leaf| leaves.contains(leaf) && self.leaf(*leaf).depth() > level;
                if [before, after].iter().all(is_open) && self.shared(&[before, after]) == level {
                    self.fuse_if_legal(&[before, after], level);
                }
            }
        }
    }

    pub fn fuse_if_legal(&mut self, leaves: &[usize], level: usize) {
        let (draft, said) = (self.draft.clone(), self.rhai.len());
        let fused = self.step(leaves, Primitive::Fuse { target: self.loop_at(leaves, level) });
        if fused.is_err() || !self.draft.is_legal() {
            self.draft = draft;
            self.rhai.truncate(said);
        }
    }
}
