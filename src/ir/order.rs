//! Asks isl for an order that keeps dependences short and loops permutable.

use itertools::Itertools;

use super::sets::{from_linear, space_of, to_set};
use super::{Affine, Condition, Leaf};
use crate::isl::{self, Error, Result, Set};

/// Pairs of iterations of two leaves that must run in order.
pub struct Precedes {
    /// The position of the leaf that runs first.
    pub from: usize,
    /// That of the other.
    pub to: usize,
    /// Over the levels of both.
    pub pairs: Condition,
}

/// The time of each leaf's iterations, in terms of its levels. Times are vectors of one length, in
/// lexicographic order. Each leaf must run for some sizes.
pub fn best_order(leaves: &[Leaf], needs: &[Precedes], fuse: bool) -> Result<Vec<Vec<Affine>>> {
    let set = |condition: &Condition, depth| to_set(condition, &space_of(&[condition], depth));
    let formulas = |(times, leaf): (Set, &Leaf)| {
        let cases = times.last(leaf.depth())?.into_iter();
        let formulas = cases.map(|(_, time)| time.iter().map(from_linear).collect_vec());
        formulas.dedup().exactly_one().map_err(|_| Error::Failed("its order is not affine".into()))
    };
    isl::with_quota(|| {
        let domains = leaves.iter().map(|leaf| set(&leaf.domain, leaf.depth()));
        let needs = needs.iter().map(|&Precedes { from, to, ref pairs }| {
            (from, to, set(pairs, leaves[from].depth() + leaves[to].depth()))
        });
        let times = isl::schedule(domains.collect(), needs.collect(), fuse)?;
        times.into_iter().zip(leaves).map(formulas).collect()
    })
}
