//! The syntax that all directives share: words, some with arguments in parentheses.

use itertools::Itertools;

use super::{Result, refuse};
use crate::recipe::error::choices;
use crate::recipe::words::is_in_word;

/// `sizes(4, 2 * 8)`, or a bare word.
#[derive(Clone)]
pub struct Clause<'a> {
    pub name: &'a str,
    pub arguments: Vec<&'a str>,
}

/// The clauses of a directive that have not been asked for yet.
pub struct Clauses<'a> {
    unread: Vec<Clause<'a>>,
    asked: Vec<&'static str>,
}

/// The positions of the signs that no parentheses or brackets enclose.
fn outermost(text: &str, sign: char) -> impl Iterator<Item = usize> {
    let mut depth = 0;
    text.char_indices().filter_map(move |(at, each)| {
        depth += i32::from("([".contains(each)) - i32::from(")]".contains(each));
        (each == sign && depth == 0).then_some(at)
    })
}

fn items(text: &str) -> Vec<&str> {
    let ends = outermost(text, ',').chain([text.len()]);
    let items =
        ends.scan(0, |start, end| Some(text[std::mem::replace(start, end + 1)..end].trim()));
    if text.trim().is_empty() { Vec::new() } else { items.collect() }
}

/// The items of `[a, b]`. One item needs no brackets.
pub fn list(text: &str) -> Vec<&str> {
    text.strip_prefix('[').and_then(|text| text.strip_suffix(']')).map_or(vec![text], items)
}

impl<'a> Clause<'a> {
    /// An argument that is itself a clause, as in `first(2)`.
    pub fn of(text: &'a str) -> Result<Self> {
        let all = Clauses::of(text)?.unread.into_iter();
        all.exactly_one().or_else(|_| refuse(format!("expected one word or call, not `{text}`")))
    }

    /// Its only argument.
    pub fn single(&self) -> Result<&'a str> {
        match self.arguments[..] {
            [only] => Ok(only),
            _ => refuse(format!("`{}` takes one argument, in parentheses", self.name)),
        }
    }
}

impl<'a> Clauses<'a> {
    /// Blanks or commas stand between them.
    pub fn of(mut text: &'a str) -> Result<Self> {
        let mut unread = Vec::new();
        while !text.is_empty() {
            let (name, rest) =
                text.split_at(text.len() - text.trim_start_matches(is_in_word).len());
            if name.is_empty() {
                return refuse(format!("expected a word at `{text}`"));
            }
            let rest = rest.trim_start();
            let (inside, rest) = match (rest.starts_with('('), outermost(rest, ')').next()) {
                (false, _) => ("", rest),
                (true, Some(end)) => (&rest[1..end], &rest[end + 1..]),
                (true, None) => return refuse(format!("the `(` after `{name}` is not closed")),
            };
            unread.push(Clause { name, arguments: items(inside) });
            text = rest.trim_start_matches([' ', '\t', ',']);
        }
        Ok(Self { unread, asked: Vec::new() })
    }

    /// The clause with this name, if there is one.
    pub fn remove(&mut self, name: &'static str) -> Option<Clause<'a>> {
        self.asked.push(name);
        let at = self.unread.iter().position(|clause| clause.name == name)?;
        Some(self.unread.remove(at))
    }

    /// The arguments of the clause with this name, or none.
    pub fn arguments(&mut self, name: &'static str) -> Vec<&'a str> {
        self.remove(name).map(|clause| clause.arguments).unwrap_or_default()
    }

    /// Passes over every clause with one of these names.
    pub fn ignore(&mut self, names: &[&'static str]) {
        self.asked.extend(names);
        self.unread.retain(|clause| !names.contains(&clause.name));
    }

    /// The same clauses, with none counted as asked for.
    pub fn renewed(self) -> Self {
        Self { asked: Vec::new(), ..self }
    }

    /// Fails if a clause has not been asked for.
    pub fn finish(self, directive: &str) -> Result<()> {
        let Some(Clause { name, .. }) = self.unread.first() else { return Ok(()) };
        if self.asked.contains(name) {
            return refuse(format!("`{name}` is given twice"));
        }
        refuse(format!("{directive} has no clause `{name}`; {}", choices("clauses", &self.asked)))
    }
}

impl<'a> Iterator for Clauses<'a> {
    type Item = Clause<'a>;

    fn next(&mut self) -> Option<Clause<'a>> {
        (!self.unread.is_empty()).then(|| self.unread.remove(0))
    }
}
