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
}

impl Trips {
    pub fn new(sizes: Point) -> Self {
        Self { sizes, known: RefCell::default() }
    }

    /// The trip count of each loop around a leaf, in the middle of the loops outside it.
    pub fn of(&self, leaf: &Leaf) -> Rc<[f64]> {
        self.at(leaf, |number| self.sizes.parameters.get(&number).copied().unwrap_or(LARGE))
    }

    /// Whether the loop runs at most `most` times, however large the sizes are.
    pub fn is_short(&self, leaf: &Leaf, level: usize, most: usize) -> bool {
        self.at(leaf, |_| 1 << 20)[level] <= most as f64
    }

    pub fn instances(&self, leaf: &Leaf) -> f64 {
        self.of(leaf).iter().product()
    }

    fn at(&self, leaf: &Leaf, size: impl Fn(usize) -> i64) -> Rc<[f64]> {
        let sized = |term: &Term| match term {
            Term::Parameter(number) => Some(size(*number).into()),
            _ => None,
        };
        let domain = leaf.domain.map(&|value| value.replace(&sized));
        let mut known = self.known.borrow_mut();
        let found =
            known.entry(domain).or_insert_with_key(|domain| count(domain.clone(), leaf.depth()));
        (0..leaf.depth()).map(|level| found.get(level).copied().unwrap_or(0.0)).collect()
    }
}

/// Ends early where no iteration is left.
fn count(mut domain: Condition, depth: usize) -> Rc<[f64]> {
    let mut trips = Vec::new();
    for level in 0..depth {
        let Ok((Some(first), Some(last))) = domain.constant_range(&Affine::level(level)) else {
            break;
        };
        let stride = domain.stride(level).map_or(1, |(stride, _)| stride);
        let steps = (last - first) / stride;
        trips.push((steps + 1) as f64);
        domain = Condition::equal(Affine::level(level), first + (steps + 1) / 2 * stride) & domain;
    }
    trips.into()
}
