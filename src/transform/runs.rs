//! Where one run of a loop begins and ends.

use itertools::Itertools;

use super::edit::Edit;
use super::error::Result;
use crate::ir::{Affine, Condition};

/// The iterations of a loop in which something runs, in terms of sizes and outer loops.
pub(super) struct Run {
    /// Where these formulas hold.
    pub case: Condition,
    pub first: Affine,
    last: Affine,
    pub step: i64,
}

impl Run {
    /// Which iteration, from 0, has this value.
    pub fn iteration(&self, value: &Affine) -> Affine {
        (value.clone() - &self.first).floor_div(self.step)
    }

    /// How many iterations there are.
    pub fn trips(&self) -> Affine {
        self.iteration(&self.last) + 1
    }
}

impl Edit<'_> {
    /// The runs of a leaf's loop, in cases that are disjoint and cover all in which it runs.
    pub fn runs(&self, leaf: usize, level: usize) -> Result<Vec<Run>> {
        let each = self.schedule.span_of(leaf, level).map(|leaf| &self.schedule.leaves[leaf]);
        let domains = Condition::any(each.map(|leaf| leaf.domain.clone()));
        let reached = domains.project(level + 1)?;
        let mirrored = reached.map(&|value| value.with(level, &-Affine::level(level)));
        let (firsts, lasts) = (mirrored.last(level, level + 1)?, reached.last(level, level + 1)?);
        let (step, _) = self.schedule.stride(leaf, level)?;
        let mut runs: Vec<Run> = Vec::new();
        for ((starts, first), (ends, last)) in firsts.iter().cartesian_product(&lasts) {
            let (case, first, last) = (starts.clone() & ends, -first[0].clone(), last[0].clone());
            match runs.iter_mut().find(|run| (&run.first, &run.last) == (&first, &last)) {
                Some(run) => run.case = case | &run.case,
                None if case.is_satisfiable()? => runs.push(Run { case, first, last, step }),
                None => {}
            }
        }
        Ok(runs)
    }
}
