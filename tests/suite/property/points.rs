//! Lists the points of a condition without isl, by halving a box until it is a point or is ruled out.

use tilewright::ir::{Affine, Condition, Point, Term};

/// Far more than a few skews can make of a size, in multiples of it.
const REACH: i64 = 1 << 9;

/// Many skews and tiles on top of one another can take hours to rule out.
const MOST_BOXES: usize = 1 << 25;

/// The least and the greatest value.
type Interval = (i64, i64);

/// The values of `depth` levels at which the condition holds, with the parameters of `sizes`,
/// unless they take too long to find.
pub fn points(condition: &Condition, depth: usize, sizes: &Point) -> Option<Vec<Vec<i64>>> {
    let reach = REACH * sizes.parameters.values().map(|size| size.abs()).fold(8, i64::max);
    let (mut found, mut open) = (Vec::new(), vec![vec![(-reach, reach); depth]]);
    for _ in 0..MOST_BOXES {
        let Some(mut levels) = open.pop() else { return Some(found) };
        if !may_hold(condition, &levels, sizes) {
            continue;
        }
        let widest = (0..depth).max_by_key(|&level| levels[level].1 - levels[level].0);
        let Some(level) = widest.filter(|&level| levels[level].0 < levels[level].1) else {
            found.push(levels.iter().map(|&(value, _)| value).collect());
            continue;
        };
        let (low, high) = levels[level];
        let middle = (low + high).div_euclid(2);
        for half in [(low, middle), (middle + 1, high)] {
            levels[level] = half;
            open.push(levels.clone());
        }
    }
    None
}

/// Exact for a box of one point.
fn may_hold(condition: &Condition, levels: &[Interval], sizes: &Point) -> bool {
    match condition {
        Condition::NonNegative(value) => range(value, levels, sizes).1 >= 0,
        Condition::Zero(value) => matches!(range(value, levels, sizes), (..=0, 0..)),
        Condition::All(parts) => parts.iter().all(|part| may_hold(part, levels, sizes)),
        Condition::Any(parts) => parts.iter().any(|part| may_hold(part, levels, sizes)),
    }
}

fn range(value: &Affine, levels: &[Interval], sizes: &Point) -> Interval {
    value.terms().iter().fold((value.offset(), value.offset()), |(least, most), (term, factor)| {
        let (low, high) = match term {
            Term::Level(level) => levels[*level],
            Term::Parameter(number) => {
                let size = sizes.parameters.get(number).copied().unwrap_or(0);
                (size, size)
            }
            Term::Floor(inner, divisor) => {
                let (low, high) = range(inner, levels, sizes);
                (low.div_euclid(*divisor), high.div_euclid(*divisor))
            }
        };
        let (a, b) = (low * factor, high * factor);
        (least + a.min(b), most + a.max(b))
    })
}
