//! How large a space is.

use std::time::{Duration, Instant};

use super::visited::Visited;
use super::{Generated, Kind};

const MOST_WALKS: usize = 2000;
const LEAST_WALKS: usize = 20;
const PATIENCE: Duration = Duration::from_secs(2);

/// The size of a space.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
pub struct Census {
    /// The ways to answer its questions.
    pub points: f64,
    /// Those that meet the constraints and are legal.
    pub legal: f64,
    /// Whether these are counted, and not estimated.
    pub counted: bool,
}

/// Counts the points if that is quick. Otherwise estimates them as Knuth does a search tree: a
/// random walk stands for as many points as the product of the options that it passed.
pub fn census(space: &Generated, seed: u64) -> Census {
    let mut census = Census { points: 0.0, legal: 0.0, counted: true };
    let (mut visited, mut in_order) = (Visited::default(), Kind::Exhaustive.strategy(seed, &[]));
    for _ in walks() {
        let visit = space.verified(visited.steer(in_order.next(&|_| None)));
        visited.insert(&visit.answers);
        census.points += 1.0;
        census.legal += f64::from(visit.found.is_ok());
        if visited.is_exhausted() {
            return census;
        }
    }
    let (mut points, mut legal, mut count) = (0.0, 0.0, 0.0);
    let mut at_random = Kind::Random.strategy(seed, &[]);
    for _ in walks() {
        let visit = space.verified(at_random.next(&|_| None));
        let options = visit.answers.iter().map(|answer| answer.question.options.len() as f64);
        let weight: f64 = options.product();
        points += weight;
        legal += weight * f64::from(visit.found.is_ok());
        count += 1.0;
    }
    Census { points: (points / count).round(), legal: (legal / count).round(), counted: false }
}

fn walks() -> impl Iterator<Item = usize> {
    let started = Instant::now();
    (0..MOST_WALKS).take_while(move |&walk| walk < LEAST_WALKS || started.elapsed() < PATIENCE)
}
