//! Draws random steps that name loops, statements and arrays of a draft.

use fastrand::Rng;
use itertools::Itertools;
use tilewright::ir::{Leaf, Names, Threads};
use tilewright::transform::{CopyOptions, Draft, Factor, LoopRef, Primitive, Statements, Step};

use super::pick;

/// The last two are one to one on some domains only.
const MAPS: &[&str] = &[
    "[x] -> [-x]",
    "[x] -> [2 * x + 1]",
    "[x] -> [x % 3, x]",
    "[x] -> [a, b] : a = [x / 4] and b = x % 4",
    "[x] -> [a] : x < 2 and a = x or x >= 2 and a = x + 3",
    "[x, y] -> [x + y, x]",
    "[x, y] -> [x + y, x - y]",
    "[x, y] -> [x, n - y]",
    "[x, y] -> [(x + y) / 3, y, x]",
    "[x, y, z] -> [z, x, y + z]",
    "[x, y] -> [16 * x + y]",
    "[x] -> [x / 2]",
];

/// A step on one of the draft's loops, if it has any. It may not fit, and may be illegal.
pub fn step(rng: &mut Rng, draft: &Draft) -> Option<Step> {
    let leaves = &draft.schedule().leaves;
    let leaf = rng.choice(leaves.iter().filter(|leaf| leaf.depth() > 0).collect_vec())?;
    let primitive = primitive(rng, draft, leaf)?;
    let moves = matches!(primitive, Primitive::Place { .. });
    let statements = match rng.u32(..if moves { 1 } else { 6 }) {
        0 => Statements::Number(leaf.number),
        1 => {
            let some = leaves.iter().filter(|other| other.number == leaf.number || rng.bool());
            Statements::List(some.map(|each| Statements::Number(each.number)).collect())
        }
        _ => Statements::All,
    };
    Some(Step { statements, primitive })
}

fn factor(rng: &mut Rng, choices: &[i64]) -> Factor {
    pick(rng, choices).into()
}

fn primitive(rng: &mut Rng, draft: &Draft, leaf: &Leaf) -> Option<Primitive> {
    let mut levels = (0..leaf.depth()).collect_vec();
    rng.shuffle(&mut levels);
    let by_level = rng.u32(..8) == 0;
    let named = |&level: &usize| match by_level {
        true => LoopRef::Level(level as i64 + 1),
        false => leaf.loops[level].name.as_str().into(),
    };
    let (target, other) = (named(&levels[0]), levels.get(1).map(named));
    let some = &levels[..rng.usize(1..=levels.len().min(3))];
    Some(match rng.u32(..33) {
        0..=2 => Primitive::Permute { order: levels.iter().take(3).map(named).collect() },
        3..=5 => Primitive::Tile {
            loops: some.iter().sorted().map(named).collect(),
            sizes: some.iter().map(|_| factor(rng, &[1, 2, 3, 4, 4, 5, 8, 16])).collect(),
            place: other.filter(|_| rng.u32(..4) == 0),
        },
        6 => Primitive::Skew { target, by: other?, factor: factor(rng, &[1, 1, 2, -1]) },
        7 => Primitive::Shift { target, amount: factor(rng, &[1, 2, -1, -3]) },
        8 | 18 => Primitive::Split { target, condition: condition(rng, leaf, &levels) },
        9 => Primitive::Distribute { target, together: rng.bool() },
        10 => Primitive::Fuse { target },
        11 => Primitive::Unroll { target, factor: factor(rng, &[2, 3, 4]) },
        12 | 13 => Primitive::UnrollAndJam { target, factor: factor(rng, &[2, 2, 3, 4]) },
        14 | 15 => {
            Primitive::Vectorize { target, lanes: rng.bool().then(|| factor(rng, &[2, 4, 8])) }
        }
        16 => {
            let threads = Threads {
                dynamic: rng.bool(),
                chunk: rng.choice([None, Some(1), Some(3)])?,
                joined: usize::from(rng.u32(..4) == 0),
                atomic: rng.bool(),
            };
            Primitive::Parallelize { target, threads }
        }
        17 => Primitive::Prefetch { target, array: array(rng, draft, leaf)?.0, distance: 3.into() },
        19 => Primitive::Remap { map: pick(rng, MAPS).to_owned() },
        20..=22 => Primitive::Affine { map: pick(rng, MAPS).to_owned(), from: Some(target) },
        23 => Primitive::Normalize { target },
        24 => Primitive::Hilbert { outer: target, side: factor(rng, &[2, 4, 16]) },
        25 | 26 => {
            let anchor = Statements::Number(rng.choice(&draft.schedule().leaves)?.number);
            Primitive::Place { anchor, after: rng.bool() }
        }
        29 | 30 => Primitive::Hoist { target },
        27 => Primitive::Schedule { fuse: rng.bool() },
        // These hold at the sizes that brute force tries.
        28 => Primitive::Known { condition: pick(rng, &["n <= 12", "n % 2 == 0"]).to_owned() },
        _ => {
            let (array, rank) = array(rng, draft, leaf)?;
            Primitive::DataCopy { target, array, options: copy_options(rng, rank) }
        }
    })
}

fn condition(rng: &mut Rng, leaf: &Leaf, levels: &[usize]) -> String {
    let name = |at: usize| levels.get(at).map_or("3", |&level| &leaf.loops[level].name);
    let forms = [
        "@ < $ + 1",
        "@ >= 2",
        "@ % 2 == 0",
        "2 * @ < n",
        "@ == $",
        "@ < 1 || @ > 4",
        "iteration() >= 2",
        "iteration() < trips() - 1",
        "iteration() % 2 == 0",
        "iteration() < trips() - trips() % 3",
        "trips() % 2 == 0",
        "alpha == 1.5",
        "alpha != 0",
    ];
    pick(rng, &forms).replace('@', name(0)).replace('$', name(1))
}

/// An array of the leaf, or one reference to it, with its rank.
fn array(rng: &mut Rng, draft: &Draft, leaf: &Leaf) -> Option<(String, i64)> {
    let region = draft.region();
    let mut references = region.statements[leaf.statement].action.references();
    references.retain(|reference| !reference.access.subscripts.is_empty());
    let access = rng.choice(references)?.access;
    let spelled = match rng.u32(..4) {
        0 => region.names(leaf.statement).access(access),
        _ => region[access.variable].name.clone(),
    };
    Some((spelled, access.subscripts.len() as i64))
}

fn copy_options(rng: &mut Rng, rank: i64) -> CopyOptions {
    let mut layout = if rng.bool() { (1..=rank).collect() } else { Vec::new() };
    rng.shuffle(&mut layout);
    CopyOptions {
        layout,
        panel: (rng.u32(..3) == 0).then(|| (rng.i64(1..=rank), factor(rng, &[2, 3, 4, 8]))),
        pad: (rng.u32(..4) == 0).then(|| factor(rng, &[1, 8])),
        fold: rng.u32(..4) == 0,
    }
}
