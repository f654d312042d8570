//! Best first: adds one move to a timed sequence.
//!
//! It takes the pair that promises most by the sequence's time, by what the move has gained wherever
//! else it was added, and by what the cost model expects of it here.

use std::collections::HashMap;
use std::rc::Rc;

use itertools::Itertools;

use super::{Tree, continuations};
use crate::recipe::Value;
use crate::search::strategy::scout::Sight;
use crate::search::strategy::{Guide, plan_of};

/// Gains are logarithms of ratios of time. A move counts for no more than this either way.
const LARGEST_GAIN: f64 = 0.5;
/// How much a move that is yet to be tried is hoped to gain.
const HOPE: f64 = 0.3;
/// The share of the cost model's gain that is believed.
const TRUST: f64 = 0.5;
/// Only this many of the fastest sequences are extended.
const BEAM: usize = 24;

impl Tree {
    pub(super) fn best_child(&mut self, guide: &Guide) -> Option<Rc<Sight>> {
        let gains = self.gains();
        let parents =
            self.timed.iter().cloned().k_smallest_by(BEAM, |a, b| a.cost.total_cmp(&b.cost));
        let mut children = Vec::new();
        for parent in parents {
            let own = plan_of(&parent.answers);
            for (last, plan) in continuations(&parent.answers, parent.moves.len()) {
                let (count, sum) = gains.get(&last).copied().unwrap_or_default();
                children.push((parent.cost - (sum + HOPE) / (count + 1.0), own.clone(), plan));
            }
        }
        let mut best: Option<(f64, Rc<Sight>)> = None;
        for (hoped, parent, plan) in children.into_iter().sorted_by(|a, b| a.0.total_cmp(&b.0)) {
            if best.is_some() && !self.scout.is_within(1.0) && !self.scout.knows(&plan) {
                continue;
            }
            let Some(parent) = self.scout.look(guide, &parent) else { continue };
            let Some(child) = self.look(guide, &plan).filter(|it| self.is_untried(it)) else {
                continue;
            };
            let score = hoped + TRUST * (child.guess - parent.guess);
            if best.as_ref().is_none_or(|(least, _)| score < *least) {
                best = Some((score, child));
            }
        }
        best.map(|(_, child)| child)
    }

    /// For each move: how often it has been added to a timed sequence, and the sum of its gains.
    fn gains(&self) -> HashMap<Value, (f64, f64)> {
        let costs: HashMap<_, _> = self.timed.iter().map(|it| (&it.moves[..], it.cost)).collect();
        let mut gains = HashMap::new();
        for node in &self.timed {
            let Some((last, before)) = node.moves.split_last() else { continue };
            let Some(earlier) = costs.get(before) else { continue };
            let (count, sum) = gains.entry(last.clone()).or_insert((0.0, 0.0));
            *count += 1.0;
            *sum += (earlier - node.cost).clamp(-LARGEST_GAIN, LARGEST_GAIN);
        }
        gains
    }
}
