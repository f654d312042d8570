//! What the tests of both parsers share.

use itertools::Itertools;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use super::STACK_BYTES;
use super::shared::lex::Lexeme;

/// Where, with which other lexeme, how, and with which byte.
type Edit = (Index, Index, u8, u8);

/// Runs a reader on the stack that it has in the product.
pub fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let reader = std::thread::Builder::new().stack_size(STACK_BYTES);
    std::thread::scope(|scope| reader.spawn_scoped(scope, work).unwrap().join().unwrap())
}

/// The same cases in every run.
pub fn seeded() -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1);
    ProptestConfig { rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

/// A few edits.
pub fn edits() -> impl Strategy<Value = Vec<Edit>> {
    prop::collection::vec((any::<Index>(), any::<Index>(), 0..5u8, any::<u8>()), 1..12)
}

/// The text of the lexemes, which `piece` gives, after the edits.
pub fn damage(lexemes: &[Lexeme], piece: impl Fn(usize) -> Vec<u8>, edits: Vec<Edit>) -> Vec<u8> {
    let mut pieces = (0..lexemes.len()).map(&piece).collect_vec();
    for (to, from, edit, byte) in edits {
        let to = to.index(pieces.len());
        // A lexeme of the same kind often leaves the program readable.
        let alike = lexemes.iter().positions(|it| it.kind == lexemes[to].kind).collect_vec();
        match edit {
            0 => pieces[to].clear(),
            1 => pieces[to].extend(piece(from.index(lexemes.len()))),
            2 => pieces[to].push(byte),
            _ => pieces[to] = piece(*from.get(&alike)),
        }
    }
    pieces.concat()
}
