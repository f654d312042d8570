//! Monte Carlo tree search.
//!
//! A pick descends from the root by upper confidence bounds, where a branch is worth its best time,
//! until it meets a node that deserves another branch. From there it plays random moves, of which
//! the cost model keeps the better, and the best sequence on that way is timed. So it can pass moves
//! that pay only with later ones.

use std::rc::Rc;

use itertools::Itertools;

use super::{Node, Tree, continuations};
use crate::recipe::Value;
use crate::search::strategy::scout::Sight;
use crate::search::strategy::{Guide, Plan};

/// The weight of a branch's uncertainty, against the logarithm of its time.
const EXPLORATION: f64 = 0.15;
/// A node that has been passed n times branches anew with the chance n^-WIDENING over its branches.
const WIDENING: f64 = 0.35;
/// How many legal moves are compared at each turn of a play-out.
const DRAWS: usize = 5;
/// The most that chance adds to a guess, so that moves which the cost model cannot see are played.
const NOISE: f64 = 0.2;
/// How often a pick starts again from the root when it has found nothing new.
const ATTEMPTS: usize = 4;

impl Tree {
    pub(super) fn play_out(&mut self, guide: &Guide) -> Option<Rc<Sight>> {
        (0..ATTEMPTS).find_map(|_| {
            let mut options = self.select();
            let mut best: Option<(f64, Rc<Sight>)> = None;
            while let Some((score, sight)) = self.draw(options, guide) {
                options = continuations(&sight.answers, super::moves_of(&sight.answers).len());
                if self.is_untried(&sight) && best.as_ref().is_none_or(|(least, _)| score < *least)
                {
                    best = Some((score, sight));
                }
                if best.is_some() && !self.scout.is_within(1.0) {
                    break;
                }
            }
            best.map(|(_, sight)| sight)
        })
    }

    /// Descends, and returns the moves that no branch of the node it ends at has made.
    fn select(&mut self) -> Vec<(Value, Plan)> {
        let mut below = self.timed.iter().sorted_by(|a, b| a.cost.total_cmp(&b.cost)).collect_vec();
        for depth in 0.. {
            let Some(best) = below.first() else { break };
            let onward = below.iter().filter_map(|node| node.moves.get(depth)).unique();
            let branch = |next| -> Vec<&Node> {
                below.iter().copied().filter(|node| node.moves.get(depth) == Some(next)).collect()
            };
            let (branches, visits) = (onward.map(branch).collect_vec(), below.len() as f64);
            let mut fresh = continuations(&best.answers, depth);
            fresh.retain(|(next, _)| branches.iter().all(|it| it[0].moves[depth] != *next));
            let widens = self.random.f64() * (branches.len() as f64) < visits.powf(-WIDENING);
            if branches.is_empty() || widens && !fresh.is_empty() {
                return fresh;
            }
            let bound =
                |it: &Vec<&Node>| it[0].cost - EXPLORATION * (visits.ln() / it.len() as f64).sqrt();
            below = branches
                .into_iter()
                .min_by(|a, b| bound(a).total_cmp(&bound(b)))
                .unwrap_or_default();
        }
        Vec::new()
    }

    /// The best of a few of these moves that are legal, with its score.
    fn draw(&mut self, mut options: Vec<(Value, Plan)>, guide: &Guide) -> Option<(f64, Rc<Sight>)> {
        self.random.shuffle(&mut options);
        let legal = options.iter().filter_map(|(_, plan)| self.look(guide, plan));
        let drawn = legal.take(DRAWS).collect_vec().into_iter();
        let scored = drawn.map(|sight| (sight.guess + NOISE * self.random.f64(), sight));
        scored.min_by(|a, b| a.0.total_cmp(&b.0))
    }
}
