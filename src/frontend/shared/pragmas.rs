//! The pragmas that a region may hold, and that new code does without.

use std::collections::HashSet;

use super::context::Context;
use super::directives::demand;
use super::lex::{first_word, lex};
use super::unit::{Tokens, Unit};
use crate::frontend::Refusal;
use crate::ir::{Region, Storage};

/// Pragmas that only advise the compiler, by their first words.
const HINTS: [&str; 13] = [
    "GCC ivdep",
    "GCC unroll",
    "GCC novector",
    "clang loop",
    "unroll",
    "nounroll",
    "ivdep",
    "vector",
    "novector",
    "simd",
    "loop_count",
    "@Locus",
    "GCC diagnostic",
];
/// These mean what the loop means without them, except for what they leave in private variables.
const WHOLE_LOOP_OPENMP: [&str; 3] = ["omp parallel for", "omp parallel do", "omp simd"];

/// The pragmas that have been dropped from a region.
#[derive(Default)]
pub struct Dropped {
    /// Where OpenMP's stand.
    threaded: Vec<Tokens>,
}

impl Dropped {
    /// Drops a pragma, or refuses one that may change what the region does.
    pub fn add(&mut self, unit: &Unit, text: &str, tokens: &Tokens) -> Result<(), Refusal> {
        let starts = |words: &&str| {
            text.strip_prefix(words).is_some_and(|rest| first_word(rest).0.is_empty())
        };
        if WHOLE_LOOP_OPENMP.iter().any(starts) {
            self.threaded.push(tokens.clone());
        } else if !HINTS.iter().any(starts) && demand(text).is_none() {
            let message = format!("a region cannot contain `#pragma {text}`");
            return Err(unit.refusal(tokens, message, "remove it, or keep it outside the region"));
        }
        Ok(())
    }

    /// Refuses a region in which OpenMP may leave a variable otherwise than the plain loops do.
    pub fn check_threads(&self, context: &Context, region: &Region) -> Result<(), Refusal> {
        let unit = context.file.unit;
        for pragma in &self.threaded {
            let words = lex(unit.tokens[pragma.start].text.as_bytes());
            let clauses = words.split(|word| word.text == ")");
            let copies = clauses.filter(|clause| {
                clause.iter().any(|it| it.text.ends_with("private") || it.text == "reduction")
            });
            let copied: HashSet<_> = copies.flatten().map(|word| &word.text).collect();
            let mut lasting = region
                .variables
                .iter()
                .filter(|it| it.outlives && it.storage != Storage::Invariant);
            if let Some(variable) =
                lasting.find(|it| it.storage == Storage::Scalar || copied.contains(&it.spelling))
            {
                let message =
                    format!("what this pragma leaves in `{}` depends on OpenMP", variable.spelling);
                return Err(unit.refusal(
                    pragma,
                    message,
                    "remove the pragma; `--threads` adds threads",
                ));
            }
        }
        Ok(())
    }
}
