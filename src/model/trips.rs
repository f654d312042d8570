//! How often loops run at the sizes aimed for.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use crate::ir::{Affine, Condition, Leaf, Point, Term};

/// The value of a size that nobody gave.
const LARGE: i64 = 1000;

pub struct Trips {
    sizes: Point,
    known: RefCell<HashMap<Condition, Rc<[f64]>>>,
    lengths: RefCell<HashMap<(Condition, usize), Option<usize>>>,
}

impl Trips {
    pub fn new(sizes: Point) -> Self {
        Self { sizes, known: RefCell::default(), lengths: RefCell::default() }
    }

    pub fn sizes(&self) -> &Point {
        &self.sizes
    }

    fn size(&self, number: usize) -> i64 {
        self.sizes.parameters.get(&number).copied().unwrap_or(LARGE)
    }

    /// What a value of the parameters comes to.
    pub fn value(&self, value: &Affine) -> i64 {
        sized(value, &|number| self.size(number)).as_constant().unwrap_or(LARGE)
    }

    /// The trip count of each loop around a leaf, in the middle of the loops outside it.
    pub fn of(&self, leaf: &Leaf) -> Rc<[f64]> {
        if let Some(trips) =
            self.known.borrow().get(&leaf.domain).filter(|trips| trips.len() == leaf.depth())
        {
            return trips.clone();
        }
        let trips: Rc<[f64]> = count(leaf, |number| self.size(number)).into();
        self.known.borrow_mut().insert(leaf.domain.clone(), trips.clone());
        trips
    }

    /// The loop's step, and a value that its iterations are whole steps from.
    pub fn step(&self, leaf: &Leaf, level: usize) -> (i64, Affine) {
        leaf.domain.stride(level).unwrap_or((1, Affine::default()))
    }

    /// Whether the loop runs at most `most` times, however large the sizes are.
    pub fn is_short(&self, leaf: &Leaf, level: usize, most: usize) -> bool {
        count(leaf, |_| 1 << 20)[level] <= most as f64
    }

    /// How many values the loop's variable can take, if constants bound it.
    pub fn fixed(&self, leaf: &Leaf, level: usize) -> Option<usize> {
        let mut lengths = self.lengths.borrow_mut();
        *lengths.entry((leaf.domain.clone(), level)).or_insert_with(|| {
            let (first, last) = leaf.domain.constant_range(&Affine::level(level)).ok()?;
            usize::try_from((last? - first?) / self.step(leaf, level).0 + 1).ok()
        })
    }

    pub fn instances(&self, leaf: &Leaf) -> f64 {
        self.of(leaf).iter().product()
    }
}

/// Whether the bounds of a loop further in move with the loop at `level`.
pub fn is_ragged(leaf: &Leaf, level: usize) -> bool {
    leaf.domain.conjuncts().iter().any(|bound| bound.uses(level) && bound.depth() > level + 1)
}

/// Whether some iterations in the midst of the others are left out, as under `if (i != j)`.
pub fn has_gaps(leaf: &Leaf) -> bool {
    leaf.domain.conjuncts().iter().any(|part| matches!(part, Condition::Any(_)))
}

fn sized(value: &Affine, size: &impl Fn(usize) -> i64) -> Affine {
    value.replace(&|term| match term {
        Term::Parameter(number) => Some(size(*number).into()),
        _ => None,
    })
}

fn count(leaf: &Leaf, size: impl Fn(usize) -> i64) -> Vec<f64> {
    let mut domain = leaf.domain.map(&|value| sized(value, &size));
    let mut trips = vec![0.0; leaf.depth()];
    for (level, trips) in trips.iter_mut().enumerate() {
        let Ok((Some(first), Some(last))) = domain.constant_range(&Affine::level(level)) else {
            break;
        };
        let stride = domain.stride(level).map_or(1, |(stride, _)| stride);
        let count = (last - first) / stride + 1;
        *trips = count as f64;
        // Never the last of several, since a loop's last tile may be nearly empty.
        let middle = if count > 2 { count / 2 } else { 0 };
        let at = |nth: i64| domain.map(&|value| value.with(level, &(first + nth * stride).into()));

        let is_gap = has_gaps(leaf) && at(middle).is_satisfiable() == Ok(false);
        domain = at(middle + i64::from(is_gap));
    }
    trips
}
