//! A position among the tokens, as nom's input.

use std::iter::Enumerate;
use std::rc::Rc;
use std::slice::Iter;

use nom::error::{ErrorKind, ParseError};
use nom::{IResult, Needed, Parser};

use super::Program;
use crate::frontend::shared::lex::Kind;
use crate::frontend::shared::obstacle::{self, MOST_NESTING, Obstacle};
use crate::frontend::shared::program::{Fact, Program as _};
use crate::frontend::shared::syntax::Symbol;
use crate::frontend::shared::unit::Token;

/// The tokens that are left.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    /// What has been declared so far.
    pub program: &'a Program<'a>,
    /// The next token.
    pub at: usize,
    end: usize,
    depth: usize,
}

/// Why parsing stopped.
#[derive(Debug)]
pub struct Stuck(pub Obstacle);

/// The rest of the input, and what was read.
pub type Parsed<'a, T> = IResult<Input<'a>, T, Stuck>;

impl<'a> Input<'a> {
    /// Everything from the token `at` on.
    pub fn new(program: &'a Program<'a>, at: usize) -> Self {
        Self { program, at, end: program.unit.tokens.len(), depth: 0 }
    }

    fn tokens(&self) -> &'a [Token] {
        &self.program.unit.tokens[self.at..self.end]
    }

    /// The next token.
    pub fn token(self) -> Option<&'a Token> {
        self.tokens().first()
    }

    /// Its text, unless it is a pragma.
    pub fn text(self) -> &'a str {
        self.token().filter(|token| token.kind != Kind::Directive).map_or("", |token| &token.text)
    }

    /// Whether it is this word or sign.
    pub fn is(self, text: &str) -> bool {
        self.text() == text
    }

    /// What it names.
    pub fn symbol(self) -> Option<Rc<Symbol>> {
        self.program.lookup(self.text(), self.at)
    }

    /// The input after it.
    pub fn next(self) -> Self {
        Self { at: (self.at + 1).min(self.end), ..self }
    }

    /// The input after it, and after its partner if it opens a bracket.
    pub fn skip(self) -> Self {
        Self { at: self.program.after.get(self.at).copied().unwrap_or(self.end), ..self }
    }

    /// The input from the next of these signs on, or from the bracket that closes around it.
    pub fn skip_to(mut self, signs: &[&str]) -> Self {
        let stops = |text| signs.contains(&text) || matches!(text, ")" | "]" | "}");
        while self.token().is_some() && !stops(self.text()) {
            self = self.skip();
        }
        self
    }

    /// The input after the next `;` or block. It is always shorter.
    pub fn skip_statement(self) -> Self {
        let end = self.skip_to(&[";", "{"]);
        if end.is("}") && end.at > self.at { end } else { end.skip() }
    }

    /// Gives up here.
    pub fn stuck<T>(self) -> Parsed<'a, T> {
        Err(nom::Err::Error(Stuck(obstacle::UNREADABLE)))
    }

    /// Makes a symbol visible from here on.
    pub fn declare(self, symbol: Symbol) -> Rc<Symbol> {
        let symbol = Rc::new(symbol);
        self.program.scopes.borrow_mut().declare(symbol.clone(), self.at);
        symbol
    }

    /// Notes that what starts here was read as `test` says.
    pub fn rely_on(self, test: String, names: Vec<Rc<Symbol>>) {
        self.program.facts.borrow_mut().insert(self.at, Fact { test, names });
    }

    /// Runs a parser one level deeper, within the limit.
    pub fn nested<T>(self, parser: impl FnOnce(Self) -> Parsed<'a, T>) -> Parsed<'a, T> {
        if self.depth == MOST_NESTING {
            return Err(nom::Err::Failure(Stuck(obstacle::DEEP)));
        }
        let (rest, found) = parser(Self { depth: self.depth + 1, ..self })?;
        Ok((Self { depth: self.depth, ..rest }, found))
    }

    /// Runs a parser in a scope of its own.
    pub fn scoped<T>(self, parser: impl FnOnce(Self) -> Parsed<'a, T>) -> Parsed<'a, T> {
        let mark = self.program.scopes.borrow_mut().open();
        let result = parser(self);
        let end = result.as_ref().map_or(self.at, |(rest, _)| rest.at);
        self.program.scopes.borrow_mut().close(mark, end);
        result
    }
}

/// Reads this word or sign.
pub fn sign<'a>(text: &'static str) -> impl Parser<Input<'a>, Output = (), Error = Stuck> {
    move |input: Input<'a>| if input.is(text) { Ok((input.next(), ())) } else { input.stuck() }
}

/// Reads any word.
pub fn word(input: Input<'_>) -> Parsed<'_, &str> {
    match input.token() {
        Some(token) if token.kind == Kind::Word => Ok((input.next(), &token.text)),
        _ => input.stuck(),
    }
}

impl ParseError<Input<'_>> for Stuck {
    fn from_error_kind(_: Input, _: ErrorKind) -> Self {
        Self(obstacle::UNREADABLE)
    }

    fn append(_: Input, _: ErrorKind, other: Self) -> Self {
        other
    }
}

impl<'a> nom::Input for Input<'a> {
    type Item = &'a Token;
    type Iter = Iter<'a, Token>;
    type IterIndices = Enumerate<Self::Iter>;

    fn input_len(&self) -> usize {
        self.end - self.at
    }

    fn take(&self, count: usize) -> Self {
        Self { end: self.at + count, ..*self }
    }

    fn take_from(&self, count: usize) -> Self {
        Self { at: self.at + count, ..*self }
    }

    fn take_split(&self, count: usize) -> (Self, Self) {
        (self.take_from(count), self.take(count))
    }

    fn position<P: Fn(Self::Item) -> bool>(&self, predicate: P) -> Option<usize> {
        self.iter_elements().position(predicate)
    }

    fn iter_elements(&self) -> Self::Iter {
        self.tokens().iter()
    }

    fn iter_indices(&self) -> Self::IterIndices {
        self.iter_elements().enumerate()
    }

    fn slice_index(&self, count: usize) -> Result<usize, Needed> {
        if count <= self.input_len() { Ok(count) } else { Err(Needed::Unknown) }
    }
}
