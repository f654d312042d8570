//! Cuts Fortran into lexemes. Any bytes will do.
//!
//! Each statement ends with a `;`, written or not. Signs are spelled as in C, so `%` is `.`.

use nom::branch::alt;
use nom::bytes::complete::{tag, take, take_while, take_while1};
use nom::character::complete::{alpha1, digit0, digit1, one_of};
use nom::combinator::{not, opt, recognize};
use nom::{IResult, Parser};

use super::lines::{Code, Lines};
use crate::frontend::shared::lex::{Kind, Lexeme, in_word, lists, text_start};
use crate::toolchain::SourceForm;

/// The keywords that start a declaration, or the head of a function.
pub const TYPES: &str =
    "integer real doubleprecision complex doublecomplex logical character byte type class";
const PREFIXES: &str = "pure impure elemental recursive non_recursive module";
const HEADS: &str = "function subroutine procedure";
const STATEMENTS: &str = "program submodule blockdata contains interface abstractinterface end \
    endprogram endmodule endsubmodule endblockdata endfunction endsubroutine endprocedure \
    endinterface endtype do enddo if then else elseif endif select endselect block endblock \
    associate endassociate where elsewhere endwhere forall endforall continue cycle exit goto call \
    return format dimension include allocate";
const SPELLINGS: [(&str, &str); 14] = [
    (".eq.", "=="),
    (".ne.", "!="),
    ("/=", "!="),
    (".lt.", "<"),
    (".le.", "<="),
    (".gt.", ">"),
    (".ge.", ">="),
    (".and.", "&&"),
    (".or.", "||"),
    (".not.", "!"),
    (".xor.", ".neqv."),
    ("%", "."),
    ("[", "(/"),
    ("]", ")"),
];

/// Whose view of the text is wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum View {
    /// Blanks always part words, and no word is a keyword.
    Preprocessor,
    /// A keyword is one [`Kind::Punctuator`] without blanks, such as `enddo`.
    Compiler,
}

/// Every lexeme in `bytes`. Only the first of a statement can have a fresh line.
pub fn lex(bytes: &[u8], form: SourceForm, view: View) -> Vec<Lexeme> {
    let Lines { code, directives: mut lexemes, .. } = Lines::new(bytes, form);
    for Code { text, offsets } in code {
        let ignores_blanks = form.is_fixed && view == View::Compiler;
        let kept = text.into_iter().zip(offsets).filter(|it| it.0 != b' ' || !ignores_blanks);
        let (text, offsets): (Vec<_>, Vec<_>) = kept.unzip();
        let mut start = 0;
        for text in text.split(|byte| *byte == b';') {
            let (offsets, lexemes) = (&offsets[start.min(offsets.len())..], &mut lexemes);
            Cutter { text, offsets, at: 0, ignores_blanks, lexemes }.statement(view);
            start += text.len() + 1;
        }
    }
    lexemes.sort_by_key(|lexeme| lexeme.span.start);
    let mut fresh_line = Some(text_start(bytes));
    for lexeme in &mut lexemes {
        lexeme.fresh_line = fresh_line.filter(|start| *start <= lexeme.span.start);
        let is_last = lexeme.kind == Kind::Directive || lexeme.text == ";";
        let line_end = || bytes[lexeme.span.end..].iter().position(|byte| *byte == b'\n');
        fresh_line = is_last.then(line_end).flatten().map(|at| lexeme.span.end + at + 1);
    }
    lexemes
}

/// Cuts one statement.
struct Cutter<'a> {
    text: &'a [u8],
    offsets: &'a [usize],
    at: usize,
    ignores_blanks: bool,
    lexemes: &'a mut Vec<Lexeme>,
}

impl<'a> Cutter<'a> {
    fn statement(mut self, view: View) {
        let Some(last) = self.text.iter().rposition(|byte| *byte != b' ') else { return };
        if view == View::Compiler {
            self.digits();
            let mut name = (take_while1(in_word), blanks, tag(":"), not(tag(":")));
            if name.parse(self.rest()).is_ok() {
                (0..2).for_each(|_| self.token());
            }
            self.keywords();
        }
        while !self.rest().is_empty() {
            self.token();
        }
        let end = self.offsets[last] + 1;
        let (kind, text) = (Kind::Punctuator, ";".into());
        self.lexemes.push(Lexeme { kind, text, span: end..end, spaced: false, fresh_line: None });
    }

    /// What is left after any blanks.
    fn rest(&mut self) -> &'a [u8] {
        self.at = self.text.len() - self.text[self.at..].trim_ascii_start().len();
        &self.text[self.at..]
    }

    fn push(&mut self, kind: Kind, length: usize) {
        let text = String::from_utf8_lossy(&self.text[self.at..][..length]).replace(' ', "");
        let text = SPELLINGS.iter().find(|it| it.0 == text).map_or(text, |it| it.1.into());
        let span = self.offsets[self.at]..self.offsets[self.at + length - 1] + 1;
        self.lexemes.push(Lexeme { kind, text, span, spaced: false, fresh_line: None });
        self.at += length;
    }

    fn token(&mut self) {
        if let Ok((_, (kind, text))) = token(self.rest()) {
            self.push(kind, text.len());
        }
    }

    /// A label or a length, which no exponent follows.
    fn digits(&mut self) {
        let length = self.rest().iter().take_while(|byte| byte.is_ascii_digit()).count();
        if length > 0 {
            self.push(Kind::Number, length);
        }
    }

    fn parentheses(&mut self) {
        let rest = self.rest();
        let after = after_brackets(rest).len();
        while self.rest().len() > after {
            self.token();
        }
    }

    fn keywords(&mut self) {
        let mut choices = &[TYPES, PREFIXES, HEADS, STATEMENTS][..];
        while !is_assignment(self.rest()) {
            let words = choices.iter().flat_map(|words| words.split(' '));
            let Some((length, word)) = words.filter_map(|it| Some((self.spells(it)?, it))).max()
            else {
                return;
            };
            self.push(Kind::Punctuator, length);
            match word {
                "if" | "elseif" => self.parentheses(),
                "do" => return self.digits(),
                _ if lists(TYPES, word) => {
                    if self.rest().starts_with(b"*") {
                        self.token();
                        self.digits();
                    }
                    self.parentheses();
                    choices = &[PREFIXES, "function"];
                }
                _ if lists(PREFIXES, word) => choices = &[TYPES, PREFIXES, HEADS],
                _ => return,
            }
        }
    }

    /// How many bytes the keyword takes, if it comes next.
    fn spells(&self, keyword: &str) -> Option<usize> {
        let rest = &self.text[self.at..];
        let mut letters = rest.iter().zip(1..).filter(|(byte, _)| **byte != b' ');
        let length = keyword
            .bytes()
            .try_fold(0, |_, wanted| Some(letters.next().filter(|it| *it.0 == wanted)?.1))?;
        (self.ignores_blanks || !rest.get(length).is_some_and(|it| in_word(*it))).then_some(length)
    }
}

/// What follows the bracket that closes the one at the start, if there is one at the start.
fn after_brackets(text: &[u8]) -> &[u8] {
    let mut depth = 0;
    for (at, byte) in text.iter().enumerate() {
        depth += i32::from(b"([".contains(byte)) - i32::from(b")]".contains(byte));
        if depth <= 0 {
            return &text[at + usize::from(at > 0)..];
        }
    }
    &[]
}

/// Tells `do10i=1.5` from `do10i=1,5`, and `if(i)=1` from `if(l)i=1`.
fn is_assignment(text: &[u8]) -> bool {
    let after_word = |text: &[u8]| text.iter().take_while(|byte| in_word(**byte)).count();
    let (mut rest, mut is_right) = (&text[after_word(text)..], false);
    loop {
        rest = match rest {
            [] => return is_right,
            [b'(' | b'[', ..] => after_brackets(rest),
            [b',', ..] => return false,
            [first, later @ ..] if is_right || b" =".contains(first) => {
                is_right |= *first == b'=';
                later
            }
            [b'%', later @ ..] => &later.trim_ascii_start()[after_word(later.trim_ascii_start())..],
            _ => return false,
        };
    }
}

type Lexed<'a, T> = IResult<&'a [u8], T, ()>;

fn blanks(input: &[u8]) -> Lexed<'_, &[u8]> {
    take_while(|byte| byte == b' ')(input)
}

fn token(input: &[u8]) -> Lexed<'_, (Kind, &[u8])> {
    let dotted = || recognize((tag("."), alpha1, tag(".")));
    let fraction = (not(dotted()), tag("."), digit0);
    let mantissa = alt((recognize((digit1, opt(fraction))), recognize((tag("."), digit1))));
    let exponent = (one_of("edq"), opt(one_of("+-")), digit1);
    let kind = || opt((tag("_"), take_while1(in_word)));
    let long = alt([tag("**"), tag("//"), tag("=="), tag("/="), tag("<="), tag(">="), tag("=>")]);
    alt((
        recognize((mantissa, opt(exponent), kind())).map(|it| (Kind::Number, it)),
        take_while1(in_word).map(|it| (Kind::Word, it)),
        recognize(one_of("'\"")).map(|it| (Kind::Quoted, it)),
        alt((dotted(), long, tag("::"), take(1usize))).map(|it| (Kind::Punctuator, it)),
    ))
    .parse(input)
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    fn words(text: &str, is_fixed: bool) -> String {
        let line_length = if is_fixed { 72 } else { 132 };
        let form = SourceForm { is_fixed, line_length, is_preprocessed: false };
        lex(text.as_bytes(), form, View::Compiler).iter().map(|it| &it.text).join(" ")
    }

    #[test]
    fn blanks_mean_nothing_in_fixed_form() {
        assert_eq!(words("      DO 10 E1 = 1, 5", true), "do 10 e1 = 1 , 5 ;");
        assert_eq!(words("      DO 10 E1 = 1. 5", true), "do10e1 = 1.5 ;");
        assert_eq!(words(" 1 0  IF(1.EQ.N)GO TO 20", true), "10 if ( 1 == n ) goto 20 ;");
        assert_eq!(words("\tX = A\nC it's\n\t1B ! c\n     !+1", true), "x = ab + 1 ;");
        assert_eq!(words(&format!("{:72}SEQ00010", "      REAL*8 D1"), true), "real * 8 d1 ;");
    }

    #[test]
    fn free_form_is_continued_in_words_and_strings() {
        assert_eq!(words("x = al& ! c\r\n\r\n  &pha; End  Do", false), "x = alpha ; enddo ;");
        assert_eq!(words("call f('a!&\n&;', &\n 1._dp)", false), "call f ( ' ' , 1._dp ) ;");
        assert_eq!(words("!$OMP do &\n!$omp& private(t)", false), "pragma omp do private(t)");
    }
}
