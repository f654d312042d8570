//! What loops leave in their counter.

use itertools::Itertools;

use crate::ir::{Affine, Condition, FinalValue, VariableId};
use crate::isl::Result;

/// The ends of one loop's runs.
pub struct Exit {
    /// The numbers of the loops around it, outermost first, and its own. They rise through the text.
    pub loops: Vec<usize>,
    /// The iterations of the loops around it, each with the level at which its own test fails.
    pub points: Condition,
    /// The counter's value there.
    pub value: Affine,
}

/// The value at the last of `exits`, which are in source order.
pub fn final_values(counter: VariableId, exits: &[Exit]) -> Result<Vec<FinalValue>> {
    let mut values = Vec::new();
    let mut open = Condition::TRUE;
    for nest in exits.chunk_by(|a, b| a.loops[0] == b.loops[0]).rev() {
        let depth = nest.iter().map(|exit| exit.loops.len()).max().unwrap_or(0);
        let times = Condition::any(nest.iter().map(|exit| in_time(exit, depth)));
        for (when, time) in (times & &open).last(0, 2 * depth + 1)? {
            open = open.minus(&when)?;
            values.push(FinalValue { counter, when, value: time[2 * depth].clone() });
        }
        if !open.is_satisfiable()? {
            break;
        }
    }
    Ok(values)
}

/// The exits as points whose lexicographic order is that of time: each loop's number and level,
/// up to `depth` loops, and then the value.
fn in_time(exit: &Exit, depth: usize) -> Condition {
    let levels = (0..exit.loops.len()).map(|level| Affine::level(2 * level + 1)).collect_vec();
    let loops = exit.loops.iter().zip(&levels);
    let time = loops.flat_map(|(number, level)| [(*number as i64).into(), level.clone()]);
    let padded = time.pad_using(2 * depth, |_| Affine::default());
    let point = padded.chain([exit.value.substitute(&levels)]).collect_vec();
    exit.points.substitute(&levels)
        & Condition::pairwise_equal(&Affine::levels(0..2 * depth + 1), &point)
}
