//! A space that needs no recipe: any short sequence of steps, each chosen from those that suit the
//! nest as the steps before have left it.

use itertools::Itertools;

use super::space::ask;
use super::{Drafts, Skip, Visit};
use crate::ir::{Leaf, Loop, Reference, Subscript, Threads};
use crate::recipe::{Answer, Chooser, Question, Value};
use crate::transform::{CopyOptions, Draft, Factor, LoopRef, Primitive, Statements, Step};

/// The answer that ends a sequence. It is the first option of every question for a move.
const STOP: &str = "stop";

const MOVES_PER_BODY: usize = 7;
/// Only this many of a statement's loops, the innermost, are moved.
const MOST_LOOPS: usize = 4;
const TILE_SIZES: (&[i64], usize) = (&[8, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512], 6);
const JAM_FACTORS: (&[i64], usize) = (&[2, 3, 4, 6, 8], 2);

/// Sequences of steps on a region's deepest statements.
pub struct Moves {
    /// The region before any step.
    pub draft: Draft,
    /// Whether loops may be made parallel.
    pub threaded: bool,
}

/// A step whose numbers are still open.
enum Move {
    Permute(Vec<String>),
    Tile(Vec<String>),
    Jam(String),
    Vectorize(String),
    Parallelize(String),
    Distribute(String),
    Copy { around: String, array: String, transposed: bool },
}

impl Drafts for Moves {
    fn draft(&self, mut chooser: Box<dyn Chooser>) -> Visit<Draft> {
        let mut answers = Vec::new();
        let found = self.compose(&mut |question| ask(&mut *chooser, question, &mut answers));
        Visit { answers, found }
    }
}

impl Moves {
    fn compose(&self, ask: &mut dyn FnMut(Question) -> usize) -> Result<Draft, Skip> {
        let mut draft = self.draft.clone();
        let bodies = self.deepest_bodies();
        let mut made: Vec<String> = Vec::new();
        let mut just_permuted = None;
        for turn in 1..=MOVES_PER_BODY * bodies.len() {
            let offered = bodies.iter().flat_map(|&body| {
                let moves = self.moves(&draft, body).into_iter();
                // Two permutations in a row are one that was on offer already.
                let again = just_permuted == Some(body[0].number);
                let moves = moves.filter(move |it| !(again && matches!(it, Move::Permute(_))));
                moves.map(move |it| (format!("{} of {}", it.label(), body[0].number), body, it))
            });
            let mut offered = offered.filter(|(label, ..)| !made.contains(label)).collect_vec();
            let labels = offered.iter().map(|(label, ..)| label.as_str());
            let options = [STOP].into_iter().chain(labels).map(|it| Value::Text(it.into()));
            let question =
                Question { name: format!("move {turn}"), options: options.collect(), default: 0 };
            let Some(choice) = ask(question).checked_sub(1) else { break };
            let (label, body, chosen) = offered.swap_remove(choice);
            just_permuted = matches!(chosen, Move::Permute(_)).then_some(body[0].number);
            let primitive = chosen.primitive(&mut |what, (values, default)| {
                let options = values.iter().copied().map(Value::Integer).collect();
                values[ask(Question { name: format!("{what} in {label}"), options, default })]
                    .into()
            });
            let numbers = body.iter().map(|leaf| Statements::Number(leaf.number));
            let statements =
                numbers.exactly_one().unwrap_or_else(|all| Statements::List(all.collect()));
            let step = Step { statements, primitive };
            draft.apply(step).map_err(|cause| Skip::Illegal(cause.to_string()))?;
            made.push(label);
        }
        // Many moves are illegal, and a tree search must know which before it builds on them.
        if draft.is_legal() {
            Ok(draft)
        } else {
            Err(Skip::Illegal("it would change the result".into()))
        }
    }

    /// The statements of each innermost loop that no other is deeper than.
    fn deepest_bodies(&self) -> Vec<&[Leaf]> {
        let leaves = &self.draft.schedule().leaves;
        let bodies = leaves.chunk_by(|a, b| a.depth() == b.shared && b.depth() == b.shared);
        bodies.max_set_by_key(|body| body[0].depth())
    }

    /// What could be done next to a body. Legality is left to the check of the whole.
    fn moves(&self, draft: &Draft, body: &[Leaf]) -> Vec<Move> {
        let (leaves, written) = (&draft.schedule().leaves, &body[0]);
        let Some(leaf) = leaves.iter().find(|leaf| leaf.number == written.number) else {
            return Vec::new();
        };
        let own = leaf.loops.iter().filter(|each| written.level_of(&each.name).is_some());
        let own = own.tail(MOST_LOOPS).collect_vec();
        let Some(outermost) = own.first() else { return Vec::new() };
        let name = |each: &&Loop| each.name.clone();
        let names = own.iter().map(name).collect_vec();
        let has = |test: fn(&Loop) -> bool| leaf.loops.iter().any(test);

        let orders = names.iter().cloned().permutations(names.len()).skip(1);
        let mut moves = orders.map(Move::Permute).collect_vec();
        if !has(|each| each.lanes > 1) {
            let apt = names.iter().filter(|name| !self.scatters(body, written.level_of(name)));
            moves.extend(apt.cloned().map(Move::Vectorize));
        }
        moves.extend(names.iter().cloned().map(Move::Jam));
        if leaf.depth() == written.depth() {
            moves.extend((1..names.len()).map(|end| Move::Tile(names[end - 1..].to_vec())));
        } else {
            moves.extend(self.copies(body, &outermost.name));
        }
        if leaves.len() > body.len() {
            moves.push(Move::Distribute(leaf.loops[0].name.clone()));
        }
        if self.threaded && !has(|each| each.threads.is_some()) {
            moves.extend(leaf.loops.iter().take(2).map(|it| Move::Parallelize(it.name.clone())));
        }
        moves
    }

    fn references(&self, body: &[Leaf]) -> Vec<Reference<'_>> {
        let statements = body.iter().map(|leaf| &self.draft.region().statements[leaf.statement]);
        statements.flat_map(|statement| statement.action.references()).collect()
    }

    /// Whether vectors along the source's loop at this level would be stored across rows.
    fn scatters(&self, body: &[Leaf], level: Option<usize>) -> bool {
        let written = self.references(body).into_iter().filter(|reference| reference.writes);
        let rows = written.flat_map(|it| it.access.subscripts.iter().dropping_back(1));
        rows.filter_map(Subscript::as_affine).any(|row| level.is_some_and(|level| row.uses(level)))
    }

    /// Copies of each matrix that a tile touches, as it lies and transposed.
    fn copies(&self, body: &[Leaf], around: &str) -> Vec<Move> {
        let (region, references) = (self.draft.region(), self.references(body));
        let arrays = references.iter().map(|reference| reference.access.variable).unique();
        let matrices = arrays.filter(|&id| region[id].rank() == 2);
        let copy = |(id, transposed)| Move::Copy {
            around: around.to_owned(),
            array: String::clone(&region[id].name),
            transposed,
        };
        matrices.cartesian_product([false, true]).map(copy).collect()
    }
}

/// Whether the question asks for a move, and not for one of its numbers.
pub(super) fn is_for_move(question: &Question) -> bool {
    matches!(&question.options[0], Value::Text(first) if first == STOP)
}

/// The moves that these answers make, in order.
pub fn moves_of(answers: &[Answer]) -> Vec<Value> {
    let made = answers.iter().filter(|it| is_for_move(&it.question) && it.choice > 0);
    made.map(|answer| answer.value().clone()).collect()
}

/// Asks for a number, given what it is for, its options and the position of its default.
type AskNumber<'a> = dyn FnMut(&str, (&[i64], usize)) -> Factor + 'a;

impl Move {
    fn label(&self) -> String {
        match self {
            Self::Permute(order) => format!("permute {}", order.join("-")),
            Self::Tile(loops) => format!("tile {}", loops.iter().sorted().join("-")),
            Self::Jam(target) => format!("jam {target}"),
            Self::Vectorize(target) => format!("vectorize {target}"),
            Self::Parallelize(target) => format!("parallelize {target}"),
            Self::Distribute(target) => format!("distribute {target}"),
            Self::Copy { array, transposed: false, .. } => format!("copy {array}"),
            Self::Copy { array, transposed: true, .. } => format!("transpose {array}"),
        }
    }

    fn primitive(self, ask: &mut AskNumber) -> Primitive {
        let named = |names: Vec<String>| names.into_iter().map(LoopRef::Name).collect();
        match self {
            Self::Permute(order) => Primitive::Permute { order: named(order) },
            Self::Tile(loops) => Primitive::Tile {
                sizes: loops.iter().map(|name| ask(name, TILE_SIZES)).collect(),
                loops: named(loops),
                place: None,
            },
            Self::Jam(target) => {
                let factor = ask("factor", JAM_FACTORS);
                Primitive::UnrollAndJam { target: LoopRef::Name(target), factor }
            }
            Self::Vectorize(target) => {
                Primitive::Vectorize { target: LoopRef::Name(target), lanes: None }
            }
            Self::Parallelize(target) => {
                let threads = Threads::default();
                Primitive::Parallelize { target: LoopRef::Name(target), threads }
            }
            Self::Distribute(target) => {
                Primitive::Distribute { target: LoopRef::Name(target), together: false }
            }
            Self::Copy { around, array, transposed } => {
                let layout = if transposed { vec![2, 1] } else { Vec::new() };
                let options = CopyOptions { layout, ..CopyOptions::default() };
                Primitive::DataCopy { target: LoopRef::Name(around), array, options }
            }
        }
    }
}
