//! Cuts text into lexemes, as the C preprocessor does. Any bytes will do.

use nom::branch::alt;
use nom::bytes::complete::{tag, take, take_till, take_until, take_while, take_while1};
use nom::character::complete::{digit1, one_of};
use nom::combinator::{opt, recognize, rest, value, verify};
use nom::multi::many0_count;
use nom::{IResult, Parser};

use crate::ir::Span;

const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";
const LONG_PUNCTUATORS: [&str; 23] = [
    "<<=", ">>=", "...", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "+=",
    "-=", "*=", "/=", "%=", "&=", "|=", "^=", "##",
];

/// What a lexeme is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// An identifier or a keyword.
    Word,
    /// A number, valid or not.
    Number,
    /// A string or a character constant.
    Quoted,
    /// Any other sign.
    Punctuator,
    /// A whole line that starts with `#`.
    Directive,
}

/// A token as the file has it.
#[derive(Debug, Clone)]
pub struct Lexeme {
    /// What it is.
    pub kind: Kind,
    /// Without line continuations. A directive's lacks comments and the `#`.
    pub text: String,
    /// Where it stands.
    pub span: Span,
    /// Whether space or a comment comes before it.
    pub spaced: bool,
    /// The first start of a line, outside comments, since the lexeme before.
    pub fresh_line: Option<usize>,
}

impl Lexeme {
    /// A directive's name and the rest of its line.
    pub fn directive(&self) -> Option<(&str, &str)> {
        (self.kind == Kind::Directive).then(|| first_word(&self.text))
    }

    /// Whether it is a directive after which macros may mean something else.
    pub fn changes_macros(&self) -> bool {
        matches!(self.directive(), Some(("define" | "undef" | "include", _)))
    }

    /// Adds it to `text`, after a space if it had one.
    pub fn append_to(&self, text: &mut String) {
        if self.spaced && !text.is_empty() {
            text.push(' ');
        }
        text.push_str(&self.text);
    }
}

/// The identifier that `text` starts with, and what follows.
pub fn first_word(text: &str) -> (&str, &str) {
    let (word, after) = text.split_at(text.bytes().take_while(|&byte| in_word(byte)).count());
    (word, after.trim_start())
}

/// Whether a list of words with blanks between them has this one.
pub fn lists(words: &str, word: &str) -> bool {
    words.split(' ').any(|listed| listed == word)
}

/// Where the text starts, after any byte-order mark.
pub fn text_start(bytes: &[u8]) -> usize {
    if bytes.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 }
}

#[derive(Clone, Copy)]
enum Piece {
    Gap,
    LineEnd,
    Token(Kind),
}

/// Every lexeme in `bytes`.
pub fn lex(bytes: &[u8]) -> Vec<Lexeme> {
    let (joined, cuts) = join_lines(bytes);
    let offset = |at: usize| at + cuts[cuts.partition_point(|cut| cut.0 <= at) - 1].1;
    let mut lexemes: Vec<Lexeme> = Vec::new();
    let (mut at, mut spaced, mut fresh_line) = (0, false, Some(text_start(bytes)));
    let mut in_directive = false;
    while let Ok((after, piece)) = piece(&joined[at..]) {
        let end = joined.len() - after.len();
        let span = offset(at)..offset(end - 1) + 1;
        match piece {
            Piece::Gap => {}
            Piece::LineEnd => (in_directive, fresh_line) = (false, fresh_line.or(Some(span.end))),
            Piece::Token(kind) => {
                let text = String::from_utf8_lossy(&joined[at..end]).into_owned();
                let lexeme = Lexeme { kind, text, span, spaced, fresh_line: fresh_line.take() };
                if let Some(directive) = lexemes.last_mut().filter(|_| in_directive) {
                    lexeme.append_to(&mut directive.text);
                    directive.span.end = lexeme.span.end;
                } else if lexeme.text == "#" && lexeme.fresh_line.is_some() {
                    in_directive = true;
                    lexemes.push(Lexeme { kind: Kind::Directive, text: String::new(), ..lexeme });
                } else {
                    lexemes.push(lexeme);
                }
            }
        }
        (at, spaced) = (end, !matches!(piece, Piece::Token(_)));
    }
    lexemes
}

/// The text without line continuations, and from each cut on, how many bytes are missing.
fn join_lines(bytes: &[u8]) -> (Vec<u8>, Vec<(usize, usize)>) {
    let mut at = text_start(bytes);
    let (mut joined, mut cuts) = (Vec::with_capacity(bytes.len()), vec![(0, at)]);
    while let Some(&byte) = bytes.get(at) {
        if byte == b'\\'
            && let Ok((after, _)) = (take_while(is_blank), line_end).parse(&bytes[at + 1..])
        {
            at = bytes.len() - after.len();
            cuts.push((joined.len(), at - joined.len()));
        } else {
            joined.push(byte);
            at += 1;
        }
    }
    (joined, cuts)
}

type Lexed<'a, T> = IResult<&'a [u8], T, ()>;

fn piece(input: &[u8]) -> Lexed<'_, Piece> {
    match *input.first().ok_or(nom::Err::Error(()))? {
        b'\n' | b'\r' => value(Piece::LineEnd, line_end).parse(input),
        byte if is_blank(byte) => value(Piece::Gap, take_while1(is_blank)).parse(input),
        b'"' | b'\'' => value(Piece::Token(Kind::Quoted), quoted).parse(input),
        byte if in_word(byte) && !byte.is_ascii_digit() => {
            value(Piece::Token(Kind::Word), take_while1(in_word)).parse(input)
        }
        b'(' | b')' | b',' | b';' => Ok((&input[1..], Piece::Token(Kind::Punctuator))),
        _ => alt((
            value(Piece::Gap, comment),
            value(Piece::Token(Kind::Number), number),
            value(Piece::Token(Kind::Punctuator), punctuator),
        ))
        .parse(input),
    }
}

/// Whether the byte can be part of an identifier.
pub fn in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$' || !byte.is_ascii()
}

fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\x0B' | b'\x0C' | 0)
}

fn ends_line(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}

fn line_end(input: &[u8]) -> Lexed<'_, &[u8]> {
    alt((tag("\r\n"), tag("\n"), tag("\r"))).parse(input)
}

fn comment(input: &[u8]) -> Lexed<'_, &[u8]> {
    let block = (tag("/*"), alt((recognize((take_until("*/"), take(2usize))), rest)));
    alt((recognize(block), recognize((tag("//"), take_till(ends_line))))).parse(input)
}

fn number(input: &[u8]) -> Lexed<'_, &[u8]> {
    let exponent = recognize((one_of("eEpP"), one_of("+-")));
    let digit = verify(take(1usize), |it: &[u8]| in_word(it[0]) || it == b".");
    recognize((opt(tag(".")), digit1, many0_count(alt((exponent, digit))))).parse(input)
}

/// Text that the preprocessor skips may have a lone quote, which reaches to the end of its line.
fn quoted(input: &[u8]) -> Lexed<'_, &[u8]> {
    let (inside, quote) = take(1usize)(input)?;
    let plain = take_while1(|byte| byte != quote[0] && byte != b'\\' && !ends_line(byte));
    let escape = recognize((tag("\\"), take(1usize)));
    recognize((many0_count(alt((plain, escape))), opt(tag(quote)))).parse(inside)
}

fn punctuator(input: &[u8]) -> Lexed<'_, &[u8]> {
    let long = LONG_PUNCTUATORS.iter().find(|sign| input.starts_with(sign.as_bytes()));
    take(long.map_or(1, |sign| sign.len()))(input)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spans_survive_continuations_marks_and_foreign_comments() {
        let text = b"\xEF\xBB\xBF# if /* \xE9\r\n */ A\r\nfo\\\r\no += 1e+3; // it's";
        let found: Vec<_> = lex(text).into_iter().map(|it| (it.text, it.span)).collect();
        let expected =
            [("if A", 3..19), ("foo", 21..27), ("+=", 28..30), ("1e+3", 31..35), (";", 35..36)];
        assert_eq!(found, expected.map(|(text, span)| (text.to_string(), span)));
    }
}
