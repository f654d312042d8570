//! Pragmas that ask for a transformation: which they are, and the loops that they stand on.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use itertools::Itertools;

use super::context::Context;
use super::find::is_loop;
use super::lex::{Kind, Lexeme, first_word, lex, text_start};
use super::syntax::{Shape, Statement};
use super::unit::{Tokens, Unit};
use crate::ir::Directive;

/// What released versions of Clang take after `clang loop`, as advice.
const CLANG_HINTS: [&str; 5] = ["vectorize", "interleave", "unroll", "distribute", "pipeline"];
const OPENMP: [&str; 4] = ["tile", "unroll", "interchange", "reverse"];

/// What a pragma is to `apply`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Demand {
    /// `omp parallel for` or `omp simd`, which beside a directive speak of the loop that it makes.
    Companion,
    /// `unroll 4`, which compilers know too, so that it can be left to them.
    Wish,
    /// A transformation, or a loop's tag.
    Order,
}

/// What a pragma with this text demands, if anything.
pub fn demand(text: &str) -> Option<Demand> {
    let (first, rest) = first_word(text);
    let rest = if first == "omp" { rest.strip_prefix("end").unwrap_or(rest) } else { rest };
    let (second, arguments) = first_word(rest.trim_start());
    let (third, after) = first_word(arguments);
    let is_hint = after.starts_with('(') && CLANG_HINTS.iter().any(|it| third.starts_with(it));
    match (first, second) {
        ("hslot" | "reverse", _) | ("clang", "transform") => Some(Demand::Order),
        ("clang", "loop") if !is_hint => Some(Demand::Order),
        ("omp", _) if OPENMP.contains(&second) => Some(Demand::Order),
        ("unroll" | "unroll_and_jam", _) if !rest.is_empty() => Some(Demand::Wish),
        ("omp", "simd") => Some(Demand::Companion),
        ("omp", "parallel") if matches!(third, "for" | "do") => Some(Demand::Companion),
        _ => None,
    }
}

/// The positions of the user's own pragmas among these tokens that demand at least so much.
pub fn among(unit: &Unit, tokens: Tokens, least: Demand) -> impl Iterator<Item = usize> {
    tokens.filter(move |&at| {
        let token = &unit.tokens[at];
        token.kind == Kind::Directive && unit.is_own(at) && demand(&token.text) >= Some(least)
    })
}

/// The text of a written line, if it is a pragma that demands at least so much.
pub fn written(lexeme: &Lexeme, least: Demand) -> Option<&str> {
    let (name, text) = lexeme.directive()?;
    (name == "pragma" && demand(text) >= Some(least)).then_some(text)
}

/// The file for a compiler to check: `path` itself, or a `copy` with blanks for the directives,
/// which compilers may reject.
pub fn hidden<'a>(
    path: &'a Path,
    text: &[u8],
    lexemes: &[Lexeme],
    copy: &'a Path,
) -> io::Result<&'a Path> {
    let mut plain = text.to_vec();
    for lexeme in lexemes.iter().filter(|it| written(it, Demand::Order).is_some()) {
        let line = plain[lexeme.span.clone()].iter_mut();
        line.filter(|byte| !byte.is_ascii_whitespace()).for_each(|byte| *byte = b' ');
    }
    if plain == text {
        return Ok(path);
    }
    let place = format!("# 1 {:?}\n", path.display().to_string());
    std::fs::write(copy, [place.as_bytes(), &plain[text_start(text)..]].concat()).map(|()| copy)
}

/// The directives of a region, in source order.
pub fn of_region(context: &Context) -> Vec<Directive> {
    let (unit, mut found) = (context.file.unit, Vec::new());
    if among(unit, context.tokens.clone(), Demand::Wish).next().is_some() {
        collect(unit, context.statements, 0, &mut found);
    }
    found
}

fn collect(unit: &Unit, list: &[Statement], level: usize, found: &mut Vec<Directive>) {
    for (at, statement) in list.iter().enumerate() {
        match &statement.shape {
            Shape::Pragma(text) if demand(text).is_some() => {
                let next = list[at..].iter().find(|it| !matches!(it.shape, Shape::Pragma(_)));
                let on = next.filter(|it| is_loop(it)).map(|it| unit.span(&it.tokens));
                let (text, span) = (text.clone(), unit.span(&statement.tokens));
                found.push(Directive { text, span, on, level });
            }
            Shape::For(_) => collect(unit, &statement.inner, level + 1, found),
            _ => collect(unit, &statement.inner, level, found),
        }
    }
}

/// How far a region that starts with the first of some statements may reach, for their directives.
#[derive(Default)]
pub struct Reach {
    /// Numbers of statements that take in other nests which the directives may name, largest first.
    pub joint: Vec<usize>,
    /// The number for the first nest alone, if a directive stands on it.
    pub own: Option<usize>,
}

/// The reach of the directives that demand at least so much.
pub fn reach(unit: &Unit, list: &[Statement], least: Demand) -> Reach {
    let text = |it: &Statement| {
        if let Shape::Pragma(text) = &it.shape { Some(text.clone()) } else { None }
    };
    let mentions = |it: &Statement, words: &[&str]| {
        among(unit, it.tokens.clone(), least)
            .any(|at| words.iter().any(|it| unit.tokens[at].text.contains(it)))
    };
    let holds = |it: &Statement| mentions(it, &[""]);
    // The statement at a position, the loop after its pragmas, and the pragmas that end them.
    let through = |at: usize| {
        let pragmas = at + list[at..].iter().map_while(text).count();
        let end = pragmas + usize::from(pragmas == at || list.get(pragmas).is_some_and(is_loop));
        let ends = |text: &String| text.starts_with("omp end") && demand(text).is_some();
        end + list[end..].iter().map_while(text).take_while(ends).count()
    };
    let own = &list[..through(0)];
    if !own.iter().any(holds) {
        return Reach::default();
    }
    // A pragma such as `omp for collapse(2)` speaks of the loops inside as well.
    let starts =
        |it: &Statement| text(it).is_some_and(|text| holds(it) || text.contains("collapse"));
    let mut joint = Vec::new();
    if list.iter().any(|it| mentions(it, &["hslot", "fuse"])) {
        joint.extend(
            list.iter().rposition(|it| mentions(it, &["hslot", "fuse", "id"])).map(through),
        );
    }
    if own.iter().any(|it| starts(it) && mentions(it, &["fuse"])) && own.len() < list.len() {
        joint.push(through(own.len()));
    }
    let joint = joint.into_iter().filter(|&length| length > own.len()).sorted().rev().dedup();
    Reach { joint: joint.collect(), own: own.iter().any(starts).then_some(own.len()) }
}

/// The values of the named constants that a region's directives mention.
pub fn constants(context: &Context, directives: &[Directive]) -> BTreeMap<String, i64> {
    let words = directives.iter().flat_map(|directive| lex(directive.text.as_bytes()));
    let valued = words.filter_map(|word| {
        let symbol = context.file.program.lookup(&word.text, context.tokens.start)?;
        Some((word.text, symbol.initial?.try_into().ok()?))
    });
    valued.collect()
}
