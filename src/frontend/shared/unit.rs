//! A translation unit: its tokens, and the way back from them to the user's file.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::lex::{Kind, Lexeme, first_word, lex};
use crate::frontend::Refusal;
use crate::ir::Span;
use crate::toolchain::Language;

/// C's words in messages, and Fortran's for the same.
const IN_FORTRAN: [(&str, &str); 8] = [
    ("#pragma omp", "!$omp"),
    ("#pragma acc", "!$acc"),
    ("#pragma", "!$pragma"),
    ("`for`", "`do`"),
    ("`continue`", "`cycle`"),
    (" continue;", " cycle"),
    ("the same braces", "the same construct"),
    (", in a function whose parameters are declared in its parentheses", " of a procedure"),
];

/// Positions in [`Unit::tokens`].
pub type Tokens = Range<usize>;

/// A token that the compiler would see.
#[derive(Debug)]
pub struct Token {
    /// The only directives are pragmas.
    pub kind: Kind,
    /// A pragma's lacks the word `pragma`.
    pub text: String,
    /// The written lexeme that gave it: itself, a macro's name or an `#include`.
    pub origin: Option<usize>,
}

/// A use of a macro in the user's file.
#[derive(Debug)]
pub struct Call {
    /// The written lexeme after it.
    pub end: usize,
    /// On one line, without comments.
    pub text: String,
    /// Whether its parentheses close before the next directive.
    pub is_whole: bool,
    /// What `#` makes of its expansion.
    pub stringized: Option<String>,
}

/// A file before and after preprocessing.
pub struct Unit {
    /// What it is written in.
    pub language: Language,
    /// The user's file.
    pub text: Vec<u8>,
    /// Its lexemes, skipped ones included.
    pub written: Vec<Lexeme>,
    /// What the preprocessor made of them.
    pub tokens: Vec<Token>,
    /// By the written lexeme that each starts with.
    pub calls: BTreeMap<usize, Call>,
    /// The written lexemes, outside macro arguments, before which the text was not being skipped.
    pub reached: BTreeSet<usize>,
    /// Every name that is a macro somewhere.
    pub macros: BTreeSet<String>,
    /// Those that an `#undef` names.
    pub undefined: BTreeSet<String>,
}

impl Unit {
    /// Whether the token comes from the user's file, and not from a header.
    pub fn is_own(&self, token: usize) -> bool {
        let origin = self.tokens.get(token).and_then(|token| token.origin);
        let lexeme = origin.and_then(|origin| self.written.get(origin));
        lexeme.is_some_and(|lexeme| lexeme.directive().is_none_or(|(name, _)| name == "pragma"))
    }

    /// Whether the file can be cut before this token, as it cannot within a macro's expansion.
    pub fn is_boundary(&self, token: usize) -> bool {
        let origin = |at: usize| self.tokens.get(at).map(|token| token.origin);
        token.checked_sub(1).is_none_or(|before| origin(before) != origin(token))
    }

    /// The written lexemes that gave these tokens.
    pub fn lexemes(&self, tokens: &Tokens) -> Range<usize> {
        let last_token = self.tokens.len().saturating_sub(1);
        let origin = |at: usize| self.tokens.get(at.min(last_token))?.origin;
        let first = origin(tokens.start).unwrap_or(0);
        let last = origin(tokens.end.saturating_sub(1)).unwrap_or(0).max(first);
        first..self.calls.get(&last).map_or(last + 1, |call| call.end)
    }

    /// The text that gave these tokens.
    pub fn span(&self, tokens: &Tokens) -> Span {
        self.span_of_lexemes(self.lexemes(tokens))
    }

    /// The text of these written lexemes.
    pub fn span_of_lexemes(&self, lexemes: Range<usize>) -> Span {
        match self.written.get(lexemes) {
            Some([first, .., last]) => first.span.start..last.span.end,
            Some([only]) => only.span.clone(),
            _ => 0..0,
        }
    }

    /// The macro without arguments whose whole expansion these tokens are, unless it is the
    /// compiler's own or an `#undef` names it.
    pub fn macro_behind(&self, tokens: &Tokens) -> Option<&str> {
        let lexemes = self.lexemes(tokens);
        let call = self.calls.get(&lexemes.start).filter(|_| lexemes.len() == 1)?;
        let is_whole = self.is_boundary(tokens.start) && self.is_boundary(tokens.end);
        let is_lasting = !self.undefined.contains(&call.text) && !call.text.starts_with("__");
        (is_whole && is_lasting).then_some(&call.text)
    }

    /// Every identifier and macro name, in skipped text and directives too.
    pub fn names(&self) -> BTreeSet<String> {
        let directives = self.written.iter().filter(|lexeme| lexeme.kind == Kind::Directive);
        let inside: Vec<_> = directives.flat_map(|line| lex(line.text.as_bytes())).collect();
        let written = self.written.iter().chain(&inside).map(|it| (it.kind, &it.text));
        let all = written.chain(self.tokens.iter().map(|it| (it.kind, &it.text)));
        let words = all.filter(|(kind, _)| *kind == Kind::Word).map(|(_, text)| text);
        words.chain(&self.macros).cloned().collect()
    }

    /// A refusal at these tokens.
    pub fn refusal(&self, tokens: &Tokens, message: impl Into<String>, help: &str) -> Refusal {
        self.refusal_at(self.lexemes(tokens), message, help)
    }

    /// A refusal at these written lexemes.
    pub fn refusal_at(
        &self,
        lexemes: Range<usize>,
        message: impl Into<String>,
        help: &str,
    ) -> Refusal {
        let span = self.span_of_lexemes(lexemes);
        let words = if self.language == Language::Fortran { &IN_FORTRAN[..] } else { &[] };
        let own = |text: String| words.iter().fold(text, |text, (c, own)| text.replace(c, own));
        Refusal {
            region: None,
            message: own(message.into()),
            span: Some(span),
            help: Some(own(help.into())),
        }
    }
}

/// The names that are defined and that are undefined, from the preprocessor's `-dD` listing.
pub fn macro_names(listing: &[u8], written: &[Lexeme]) -> (BTreeSet<String>, BTreeSet<String>) {
    let directives = listing.split(|&byte| byte == b'\n').filter(|line| line.starts_with(b"#"));
    let listed: Vec<_> = directives.map(|line| String::from_utf8_lossy(&line[1..])).collect();
    // A definition that these flags skip may be in force under others.
    let own = written.iter().filter_map(Lexeme::directive);
    let directives: Vec<_> = listed.iter().map(|line| first_word(line)).chain(own).collect();
    let named_by = |wanted: &str| -> BTreeSet<String> {
        let lines = directives.iter().filter(|(directive, _)| *directive == wanted);
        lines.map(|(_, line)| first_word(line).0.into()).collect()
    };
    (named_by("define"), named_by("undef"))
}

/// Each use of a macro outside another's arguments. It takes in all parentheses that follow, since
/// its expansion may end in the name of another macro.
pub fn find_calls(written: &[Lexeme], is_macro: impl Fn(&Lexeme) -> bool) -> BTreeMap<usize, Call> {
    let mut calls = BTreeMap::new();
    let mut at = 0;
    while let Some(first) = written.get(at) {
        let start = at;
        at += 1;
        if first.kind != Kind::Word || !is_macro(first) {
            continue;
        }
        let (mut text, mut depth) = (first.text.clone(), 0);
        while let Some(next) = written.get(at).filter(|next| next.kind != Kind::Directive)
            && (depth > 0 || next.text == "(")
        {
            depth += i32::from(next.text == "(") - i32::from(next.text == ")");
            next.append_to(&mut text);
            at += 1;
        }
        calls.insert(start, Call { end: at, text, is_whole: depth == 0, stringized: None });
    }
    calls
}
