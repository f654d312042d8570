//! Expressions as they are written, before any name has a meaning.

use super::obstacle::{self, Stuck};
use super::outline::Line;
use crate::frontend::shared::lex::{Kind, lists};
use crate::frontend::shared::obstacle::{DEEP, LARGE, MOST_NESTING, Obstacle};
use crate::frontend::shared::unit::Tokens;

const MOST_WORDS: usize = 100_000;
/// From the loosest to the tightest.
const PRECEDENCE: [&str; 8] =
    [".eqv. .neqv.", "||", "&&", "!", "== != < <= > >=", "+ -", "* /", "**"];

/// An expression, or an argument.
#[derive(Clone)]
pub struct Term<'a> {
    /// What it is.
    pub sort: Sort<'a>,
    /// What it is made of.
    pub parts: Vec<Term<'a>>,
    /// Where it stands.
    pub tokens: Tokens,
}

/// What a term is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sort<'a> {
    /// `x`
    Name(&'a str),
    /// `1.5d0`
    Number(&'a str),
    /// `.true.`
    Truth(bool),
    /// `x%name`
    Component(&'a str),
    /// `x(y, z)`, be it an array or a function.
    Applied,
    /// An operator with one operand or two.
    Operation(&'a str),
    /// `(x)`
    Group,
    /// `x:y:z`
    Triplet,
    /// A part of a triplet that is left out.
    Omitted,
    /// `name=x`
    Keyword(&'a str),
}

/// Reads terms from a line.
pub struct Cursor<'l, 'a> {
    line: &'l Line<'a>,
    /// The next word.
    pub at: usize,
    depth: usize,
}

type Read<'a> = Result<Term<'a>, Stuck>;

fn level(sign: &str) -> Option<usize> {
    PRECEDENCE.iter().position(|signs| lists(signs, sign))
}

impl<'l, 'a> Cursor<'l, 'a> {
    /// One before this word.
    pub fn new(line: &'l Line<'a>, at: usize) -> Self {
        Self { line, at, depth: 0 }
    }

    /// Steps over this sign, if it comes next.
    pub fn takes(&mut self, sign: &str) -> bool {
        let is_next = self.line.word(self.at) == sign;
        self.at += usize::from(is_next);
        is_next
    }

    /// Steps over this sign, which must come next. The empty one is the end of the line.
    pub fn expect(&mut self, sign: &str) -> Result<(), Stuck> {
        if self.takes(sign) { Ok(()) } else { self.stuck(obstacle::UNREADABLE) }
    }

    fn stuck<T>(&self, why: Obstacle) -> Result<T, Stuck> {
        let at = self.line.position(self.at.min(self.line.words.len().saturating_sub(1)));
        Err((why, at..at + 1))
    }

    fn made(&self, start: usize, sort: Sort<'a>, parts: Vec<Term<'a>>) -> Term<'a> {
        Term { sort, parts, tokens: self.line.position(start)..self.line.position(self.at) }
    }

    /// Any expression.
    pub fn term(&mut self) -> Read<'a> {
        if self.line.words.len() > MOST_WORDS { self.stuck(LARGE) } else { self.binary(0) }
    }

    fn binary(&mut self, loosest: usize) -> Read<'a> {
        if self.depth == MOST_NESTING {
            return self.stuck(DEEP);
        }
        self.depth += 1;
        let (start, sign) = (self.at, self.line.word(self.at));
        let mut left = match level(sign).filter(|_| matches!(sign, "!" | "+" | "-")) {
            Some(own) => {
                self.at += 1;
                let operand = self.binary(loosest.max(own + 1))?;
                self.made(start, Sort::Operation(sign), vec![operand])
            }
            None => self.designator()?,
        };
        while let sign = self.line.word(self.at)
            && let Some(own) = level(sign).filter(|own| *own >= loosest && sign != "!")
        {
            self.at += 1;
            let right = self.binary(own + usize::from(sign != "**"))?;
            left = self.made(start, Sort::Operation(sign), vec![left, right]);
        }
        self.depth -= 1;
        Ok(left)
    }

    fn designator(&mut self) -> Read<'a> {
        let start = self.at;
        let mut term = self.primary()?;
        loop {
            if self.takes(".") && self.at < self.line.words.len() {
                self.at += 1;
                term = self.made(start, Sort::Component(self.line.word(self.at - 1)), vec![term]);
            } else if self.line.word(self.at) == "(" {
                let parts = [term].into_iter().chain(self.arguments()?).collect();
                term = self.made(start, Sort::Applied, parts);
            } else {
                return Ok(term);
            }
        }
    }

    fn primary(&mut self) -> Read<'a> {
        let (start, text) = (self.at, self.line.word(self.at));
        let sort = match (self.line.words.get(start).map(|it| it.kind), text) {
            (Some(Kind::Word), _) => Sort::Name(text),
            (Some(Kind::Number), _) => Sort::Number(text),
            (Some(Kind::Quoted), _) => return self.stuck(obstacle::TEXT),
            (_, ".true." | ".false.") => Sort::Truth(text == ".true."),
            (_, "(" | "(/") if text == "(/" || self.line.word(start + 1) == "/" => {
                return self.stuck(obstacle::CONSTRUCTOR);
            }
            (_, "(") => {
                self.at += 1;
                let inner = self.binary(0)?;
                if self.takes(",") {
                    return self.stuck(obstacle::COMPLEX);
                }
                self.expect(")")?;
                return Ok(self.made(start, Sort::Group, vec![inner]));
            }
            _ => return self.stuck(obstacle::UNREADABLE),
        };
        self.at += 1;
        Ok(self.made(start, sort, Vec::new()))
    }

    /// A list in parentheses.
    pub fn arguments(&mut self) -> Result<Vec<Term<'a>>, Stuck> {
        self.expect("(")?;
        self.rest_of_arguments()
    }

    /// The same, after its opening parenthesis.
    pub fn rest_of_arguments(&mut self) -> Result<Vec<Term<'a>>, Stuck> {
        let mut arguments = Vec::new();
        while !self.takes(")") {
            if !arguments.is_empty() {
                self.expect(",")?;
            }
            let (start, name) = (self.at, self.line.word(self.at));
            let is_named = self.line.word(start + 1) == "=";
            self.at += 2 * usize::from(is_named);
            let value = self.subscript()?;
            arguments.push(if is_named {
                self.made(start, Sort::Keyword(name), vec![value])
            } else {
                value
            });
        }
        Ok(arguments)
    }

    fn subscript(&mut self) -> Read<'a> {
        let (start, mut parts) = (self.at, Vec::new());
        let omitted = self.made(start, Sort::Omitted, Vec::new());
        loop {
            let is_omitted = matches!(self.line.word(self.at), ":" | "::" | "," | ")");
            parts.push(if is_omitted { omitted.clone() } else { self.term()? });
            if self.takes("::") {
                parts.push(omitted.clone());
            } else if !self.takes(":") {
                break;
            }
        }
        if parts.len() == 1 {
            return Ok(parts.remove(0));
        }
        parts.resize(3, omitted);
        Ok(self.made(start, Sort::Triplet, parts))
    }
}
