//! Finds the program units and procedures of a file, and the statements of each.

use crate::frontend::shared::lex::{Kind, lists};
use crate::frontend::shared::unit::{Token, Tokens, Unit};

/// What gfortran calls a main program that has no `program` statement.
pub const UNNAMED: &str = "MAIN__";
const ENDS: &str =
    "endprogram endmodule endsubmodule endblockdata endfunction endsubroutine endprocedure";

/// One statement, or one pragma.
#[derive(Clone)]
pub struct Line<'a> {
    /// All of it, with its closing `;`.
    pub tokens: Tokens,
    /// The number before it.
    pub label: Option<u32>,
    /// The name of the construct that it starts.
    pub name: Option<&'a str>,
    /// What lies between those and the `;`.
    pub words: &'a [Token],
}

impl<'a> Line<'a> {
    fn new(unit: &'a Unit, tokens: Tokens) -> Self {
        let all = &unit.tokens[tokens.clone()];
        let label = all[0].text.parse().ok().filter(|_| all[0].kind == Kind::Number);
        let words = &all[usize::from(label.is_some())..];
        let words = if all[0].kind == Kind::Directive { words } else { &words[..words.len() - 1] };
        match words {
            [name, colon, words @ ..] if colon.text == ":" => {
                Self { tokens, label, name: Some(&name.text), words }
            }
            _ => Self { tokens, label, name: None, words },
        }
    }

    /// The keyword that it starts with. An assignment has none.
    pub fn keyword(&self) -> &'a str {
        self.words.first().filter(|it| it.kind == Kind::Punctuator).map_or("", |it| &it.text)
    }

    /// Whether it has no keyword, and an `=` outside parentheses.
    pub fn is_assignment(&self) -> bool {
        let next = |at: &usize| (*at < self.words.len()).then(|| self.after_parentheses(*at));
        let mut outside = std::iter::successors(Some(0), next);
        self.keyword().is_empty() && outside.any(|at| self.word(at) == "=")
    }

    /// Its text, if it is a pragma.
    pub fn pragma(&self) -> Option<&'a str> {
        self.words.first().filter(|it| it.kind == Kind::Directive).map(|it| it.text.as_str())
    }

    /// The text of a word, or nothing past the end.
    pub fn word(&self, at: usize) -> &'a str {
        self.words.get(at).map_or("", |it| &it.text)
    }

    /// The position of a word among the unit's tokens.
    pub fn position(&self, word: usize) -> usize {
        self.tokens.end - 1 - self.words.len() + word
    }

    /// The word after the parenthesis that closes the one at `opening`.
    pub fn after_parentheses(&self, opening: usize) -> usize {
        let mut depth = 0;
        let closes = |at: &usize| {
            depth += i32::from(self.word(*at).starts_with('(')) - i32::from(self.word(*at) == ")");
            depth <= 0
        };
        (opening..self.words.len()).find(closes).map_or(self.words.len(), |at| at + 1)
    }

    /// The statement that the words from this one on make.
    pub fn from(&self, word: usize) -> Self {
        let tokens = self.position(word)..self.tokens.end;
        Self { tokens, label: None, name: None, words: &self.words[word..] }
    }

    fn find_keyword(&self, keywords: &str) -> Option<usize> {
        self.words.iter().position(|it| it.kind == Kind::Punctuator && lists(keywords, &it.text))
    }

    /// The name of what it starts, if it is a head, and whether that has statements of its own.
    fn head(&self, is_outermost: bool) -> Option<(String, bool)> {
        let joined = |from: usize| self.words[from..].iter().map(|it| it.text.as_str()).collect();
        match self.keyword() {
            "module" | "blockdata" if is_outermost => Some((joined(1), false)),
            "submodule" => Some((joined(self.after_parentheses(1)), false)),
            "program" => Some((joined(1), true)),
            _ => Some((
                self.word(self.find_keyword("function subroutine procedure")? + 1).into(),
                true,
            )),
        }
    }

    /// The keyword that ends it, if it starts an interface or the definition of a type.
    fn definition_end(&self) -> Option<&'static str> {
        let is_guard = self.word(1) == "is" && self.word(2) == "(";
        match self.keyword() {
            "interface" | "abstractinterface" => Some("endinterface"),
            "type" if self.word(1) != "(" && !is_guard => Some("endtype"),
            _ => None,
        }
    }
}

/// A program unit or a procedure.
pub struct Outline<'a> {
    /// Its name.
    pub name: String,
    /// The position of the one that contains it.
    pub host: Option<usize>,
    /// From its head to its `contains` or its end.
    pub tokens: Tokens,
    /// Its statements, without interfaces and the definitions of types.
    pub lines: Vec<Line<'a>>,
    /// Whether it can run, as a module cannot.
    pub runs: bool,
    /// Whether it is the main program.
    pub is_main: bool,
}

/// Whether what looked like the start of a main program may have included whole units.
fn only_includes(outline: &mut Outline) -> bool {
    outline.name == UNNAMED
        && outline.lines.iter().all(|it| it.keyword() == "include" || it.pragma().is_some())
}

/// In source order.
pub fn outlines(unit: &Unit) -> Vec<Outline<'_>> {
    let mut outlines: Vec<Outline> = Vec::new();
    let (mut open, mut skipping) = (None::<usize>, Vec::new());
    let (mut expects_head, mut start) = (true, 0);
    for (token, end) in unit.tokens.iter().zip(1..) {
        if token.text != ";" && (token.kind != Kind::Directive || end > start + 1) {
            continue;
        }
        let line = Line::new(unit, std::mem::replace(&mut start, end)..end);
        let keyword = line.keyword();
        if open.is_some()
            && !expects_head
            && line.head(true).is_some()
            && outlines.pop_if(only_includes).is_some()
        {
            (open, expects_head) = (None, true);
        }
        if let Some(closing) = line.definition_end() {
            skipping.push(closing);
        } else if !skipping.is_empty() {
            skipping.pop_if(|closing| *closing == keyword);
        } else if lists(ENDS, keyword) || keyword == "end" && line.words.len() == 1 {
            (open, expects_head) = (open.and_then(|at| outlines[at].host), true);
        } else if keyword == "contains" {
            expects_head = true;
        } else if let Some(at) = open.filter(|_| !expects_head) {
            outlines[at].tokens.end = end;
            outlines[at].lines.push(line);
        } else if line.pragma().is_none() && (keyword != "include" || open.is_none()) {
            let head = line.head(open.is_none());
            let (tokens, is_main) = (line.tokens.clone(), head.is_none() || keyword == "program");
            let lines = head.is_none().then_some(line).into_iter().collect();
            let (name, runs) = head.unwrap_or((UNNAMED.into(), true));
            outlines.push(Outline { name, host: open, tokens, lines, runs, is_main });
            (open, expects_head) = (Some(outlines.len() - 1), false);
        }
    }
    outlines.pop_if(only_includes);
    outlines
}
