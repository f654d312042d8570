//! How much of one dimension a buffer must hold.

use itertools::Itertools;

use super::program::Program;
use super::{Error, Result};
use crate::ir::{Affine, Bound, Condition};

/// A constant row length gives better addressing, and is worth this much waste at small sizes.
const LONGEST_FIXED_ROW: i64 = 1024;

/// The positions from `start`, which moves with the outer loops, up to a length that does not.
#[derive(Debug, Clone)]
pub struct Window {
    pub start: Affine,
    pub length: Bound,
    /// What the parameters must satisfy for it to hold every position.
    pub requirement: Condition,
}

impl Window {
    /// The smallest window over the values that each position takes in its domain, during one
    /// iteration of the first `level` loops.
    pub fn over(positions: &[(&Condition, Affine)], level: usize, array: &str) -> Result<Self> {
        let value = Affine::level(level);
        let reached = positions.iter().unique().map(|(domain, position)| {
            (domain.shift_levels(level, 1)
                & Condition::equal(&value, position.shift_levels(level, 1)))
            .shadow(level + 1)
        });
        let reached = Condition::any(reached.collect::<std::result::Result<Vec<_>, _>>()?);
        if reached == Condition::FALSE {
            return Ok(Self::from_zero(1.into()));
        }
        let hull = reached.hull()?;
        let lower_bounds = [&hull, &reached].map(|set| set.bounds(level).0);
        let starts = lower_bounds
            .iter()
            .flatten()
            .flat_map(Bound::values)
            .cloned()
            .chain([Affine::default()]);
        let mut windows = Vec::new();
        for start in starts.unique() {
            if let (Some(below), _) = reached.constant_range(&(value.clone() - &start))? {
                let start = start + below.min(0);
                let count = value.clone() - &start + 1;
                let fixed = reached.constant_range(&count)?.1;
                let sized = reached.range(&count, 0)?.map(|(_, most)| most);
                let length =
                    fixed.filter(|&fixed| fixed <= LONGEST_FIXED_ROW).map(Bound::from).or(sized);
                windows.extend(length.map(|length| {
                    (
                        fixed.unwrap_or(i64::MAX),
                        Self { start, length, requirement: Condition::TRUE },
                    )
                }));
            }
        }
        let best = windows
            .into_iter()
            .min_by_key(|(fixed, window)| (*fixed, std::cmp::Reverse(window.start.depth())));
        if let Some((_, window)) = best {
            return Ok(window);
        }
        // No one formula is the least position at all sizes. Where the sizes make sense, 0 is.
        let (least, most) = reached
            .range(&value, 0)?
            .ok_or_else(|| Error::Unbounded(format!("a buffer for {array}")))?;
        Ok(Self { requirement: Bound::from(0).at_most(&least), ..Self::from_zero(most.plus(1)) })
    }

    /// The first `length` positions.
    pub fn from_zero(length: Bound) -> Self {
        Self { start: Affine::default(), length, requirement: Condition::TRUE }
    }

    /// Whether it holds a single position, and so needs no dimension in the buffer.
    pub fn is_point(&self) -> bool {
        self.length.as_constant() == Some(1)
    }
}

/// The buffer's subscripts for a cell that has one position for each window.
pub fn subscripts(windows: &[Window], cell: &[Affine]) -> Vec<Affine> {
    let wide = windows.iter().zip(cell).filter(|(window, _)| !window.is_point());
    wide.map(|(window, position)| position.clone() - &window.start).collect()
}

/// The buffer's extents. The program will test on entry what they rely on.
pub fn reserve(program: &mut Program, windows: &[Window]) -> Vec<Bound> {
    let requirements = Condition::all(windows.iter().map(|window| window.requirement.clone()));
    program.schedule.known = requirements & &program.schedule.known;
    windows.iter().filter(|window| !window.is_point()).map(|window| window.length.clone()).collect()
}
