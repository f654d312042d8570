//! Where the user's file mentions each name, under these flags or any others.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use itertools::Itertools;

use super::lex::{Kind, Lexeme, first_word, lex};
use super::unit::Unit;

/// One occurrence of a name.
#[derive(Clone, Copy)]
pub struct Mention {
    /// The written lexeme that is it, or that expands to it.
    pub lexeme: usize,
    /// Whether it may be assigned here.
    pub assigns: bool,
    /// Whether its address may be taken here.
    pub escapes: bool,
}

/// The mentions of every name, in source order.
pub struct Usage(HashMap<String, Vec<Mention>>);

impl Usage {
    /// Looks at the tokens, at the text as written, and at the bodies of the file's own macros.
    pub fn new(unit: &Unit) -> Self {
        let own = (0..unit.tokens.len()).filter(|&at| unit.is_own(at)).map(|at| &unit.tokens[at]);
        let tokens = own.map(|token| (token.text.as_str(), token.origin.unwrap_or(0)));
        let written = unit.written.iter().map(|lexeme| lexeme.text.as_str()).zip(0..).collect_vec();
        let mut mentions = [scan(&tokens.collect_vec()), scan(&written)].concat();

        let bodies = unit.written.iter().filter_map(free_names).into_group_map();
        for &(name, lexeme) in written.iter().filter(|(name, _)| bodies.contains_key(name)) {
            let (mut open, mut seen) = (vec![name], HashSet::from([name]));
            while let Some(called) = open.pop() {
                for (name, mention) in bodies.get(called).into_iter().flatten().flatten() {
                    open.extend(seen.insert(name).then_some(name.as_str()));
                    mentions.push((name.clone(), Mention { lexeme, ..*mention }));
                }
            }
        }
        mentions.sort_by_key(|(_, mention)| mention.lexeme);
        Self(mentions.into_iter().into_group_map())
    }

    /// The mentions of a name among these lexemes.
    pub fn of(&self, name: &str, lexemes: Range<usize>) -> &[Mention] {
        let all = self.0.get(name).map_or(&[][..], Vec::as_slice);
        let from = |lexeme| all.partition_point(|mention| mention.lexeme < lexeme);
        all.get(from(lexemes.start)..from(lexemes.end)).unwrap_or_default()
    }
}

/// A macro's name, and what its body mentions besides its parameters.
fn free_names(lexeme: &Lexeme) -> Option<(&str, Vec<(String, Mention)>)> {
    let (_, line) = lexeme.directive().filter(|(directive, _)| *directive == "define")?;
    let name = first_word(line).0;
    let (parameters, body) = match line[name.len()..].strip_prefix('(') {
        Some(rest) => rest.split_once(')')?,
        None => ("", &line[name.len()..]),
    };
    let body = lex(body.as_bytes());
    let words = body.iter().filter(|it| it.kind != Kind::Quoted).map(|it| (it.text.as_str(), 0));
    let mut names = scan(&words.collect_vec());
    names.retain(|(name, _)| parameters.split(',').all(|parameter| parameter.trim() != name));
    Some((name, names))
}

fn scan(tokens: &[(&str, usize)]) -> Vec<(String, Mention)> {
    let mention = |at: usize| {
        let (name, lexeme) = tokens[at];
        if name.is_empty() || first_word(name).0 != name {
            return None;
        }
        let before = tokens[..at].iter().rev().map(|it| it.0).find(|it| *it != "(").unwrap_or("");
        let after = tokens[at + 1..].iter().map(|it| it.0).find(|it| *it != ")").unwrap_or("");
        let steps = [before, after].iter().any(|sign| matches!(*sign, "++" | "--"));
        let assigns = steps || after.ends_with('=') && !["==", "!=", "<=", ">="].contains(&after);
        let is_member = matches!(before, "." | "->");
        (!is_member).then(|| (name.into(), Mention { lexeme, assigns, escapes: before == "&" }))
    };
    (0..tokens.len()).filter_map(mention).collect()
}
