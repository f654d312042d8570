//! The declarations, as gfortran lists them under `-fdump-fortran-original`.
//!
//! The compiler has applied the implicit rules, worked out kinds and constants, and read the modules
//! of other files. What is taken from here about types and bounds is tested again on entry.

use std::collections::{HashMap, HashSet};

use nom::branch::alt;
use nom::bytes::complete::{tag, take_while1};
use nom::character::complete::{char, i64, one_of, space0};
use nom::combinator::{all_consuming, opt};
use nom::sequence::{delimited, preceded, separated_pair, terminated};
use nom::{IResult, Parser};

use crate::frontend::shared::lex::lists;
use crate::ir::BinaryOp;

/// Every program unit and procedure.
pub struct Listing(pub Vec<Namespace>);

/// What one of them declares.
#[derive(Default)]
pub struct Namespace {
    /// Its own name.
    pub name: String,
    /// The position of the one that contains it.
    pub host: Option<usize>,
    /// By name. Its `block` and `associate` constructs may give a name further meanings.
    pub entries: HashMap<String, Vec<Entry>>,
    /// The names in its `equivalence` statements.
    pub equivalenced: HashSet<String>,
    indent: usize,
}

/// A name, or a component of a derived type.
#[derive(Default, Clone, PartialEq)]
pub struct Entry {
    /// As it was declared, before any `use` renamed it.
    pub name: String,
    /// `REAL`, `DERIVED` and so on.
    pub class: String,
    /// A kind's number, or a derived type's name.
    pub kind: String,
    /// Whether a construct declares it.
    pub is_inner: bool,
    /// A named constant's value, if that is an integer.
    pub value: Option<i64>,
    /// `AS_EXPLICIT`, `AS_DEFERRED` and so on.
    pub shape: String,
    /// The lower and the upper bound of each dimension, where they are given and simple.
    pub bounds: Vec<[Option<Bound>; 2]>,
    /// A derived type's components.
    pub components: Vec<Entry>,
    /// A procedure's dummy arguments.
    pub arguments: Vec<String>,
    /// A function's result variable.
    pub result: String,
    attributes: Vec<String>,
}

/// A sum of constants and multiples of variables.
#[derive(Clone, PartialEq)]
pub enum Bound {
    /// A constant.
    Number(i64),
    /// A namespace, and a variable in it.
    Name(String, String),
    /// An operation on two of them.
    Binary(BinaryOp, Box<[Bound; 2]>),
}

impl Entry {
    /// Whether it has one of these attributes, which have blanks between them.
    pub fn has(&self, attributes: &str) -> bool {
        self.attributes.iter().any(|own| lists(attributes, own))
    }

    /// `(REAL 8)`
    fn set_type(&mut self, text: &str) {
        let mut words = items(inside(text)).into_iter().map(String::from);
        (self.class, self.kind) =
            (words.next().unwrap_or_default(), words.next().unwrap_or_default());
    }

    /// `(2 [0] AS_EXPLICIT 1 f:n 0 9 )`
    fn set_bounds(&mut self, text: &str) {
        if let [_, _, shape, bounds @ ..] = &items(inside(text))[..] {
            let read = |text| Some(all_consuming(bound).parse(text).ok()?.1);
            self.shape = (*shape).into();
            self.bounds =
                bounds.as_chunks().0.iter().map(|pair: &[&str; 2]| pair.map(read)).collect();
        }
    }

    /// `(u (REAL 8) POINTER DIMENSION (1 [0] AS_DEFERRED () () ))`
    fn component(text: &str) -> Option<Self> {
        let [name, ty, rest @ ..] = &items(inside(text))[..] else { return None };
        let attributes = rest.iter().map(|it| it.to_string()).collect();
        let mut entry = Self { name: (*name).into(), attributes, ..Self::default() };
        entry.set_type(ty);
        entry.set_bounds(rest.iter().find(|it| it.starts_with('('))?);
        Some(entry)
    }

    fn read(&mut self, line: &str) {
        let words = |text: &str| text.split_whitespace().map(String::from).collect::<Vec<_>>();
        match line.split_once(':').map(|(key, text)| (key.trim(), text.trim())) {
            _ if line.starts_with('(') => self.components.extend(Self::component(line)),
            Some(("type spec", text)) => self.set_type(text),
            Some(("attributes", text)) => self.attributes = words(&text.replace(['(', ')'], " ")),
            Some(("value", text)) => {
                self.value = text.split('_').next().and_then(|it| it.parse().ok())
            }
            Some(("Array spec", text)) => self.set_bounds(text),
            Some(("Formal arglist", text)) => self.arguments = words(text),
            Some(("result", text)) => self.result = text.into(),
            _ => {}
        }
    }
}

impl Listing {
    /// Passes over the lines that it does not know.
    pub fn new(text: &str) -> Self {
        let mut spaces: Vec<Namespace> = Vec::new();
        let (mut is_inner, mut open) = (false, None);
        for line in text.lines() {
            let (indent, line) = (line.len() - line.trim_start().len(), line.trim());
            if let Some(name) = line.strip_prefix("procedure name = ") {
                let host = spaces.iter().rposition(|it| it.indent < indent);
                // A submodule is `parent.name`, and a procedure with entries `master.0.name`.
                let name = name.rsplit('.').next().unwrap_or(name).into();
                spaces.push(Namespace { name, host, indent, ..Namespace::default() });
                (is_inner, open) = (false, None);
            }
            let Some(space) = spaces.last_mut() else { continue };
            if let Some(names) = line.strip_prefix("Equivalence: ") {
                let names = names.split(", ").filter_map(|it| it.split([':', '(']).nth(1));
                space.equivalenced.extend(names.map(String::from));
            } else if line.starts_with("symtree: ") {
                open = match line.split('\'').collect::<Vec<_>>()[..] {
                    [_, local, _, name, _] => {
                        let entry = Entry { name: name.into(), is_inner, ..Entry::default() };
                        space.entries.entry(local.into()).or_default().push(entry);
                        Some((local, indent))
                    }
                    _ => None,
                };
            } else if line == "code:" {
                (is_inner, open) = (true, None);
            } else if !line.is_empty() {
                open = open.filter(|(_, own)| indent > *own);
                let entries = open.and_then(|(local, _)| space.entries.get_mut(local));
                entries.and_then(|it| it.last_mut()).into_iter().for_each(|it| it.read(line));
            }
        }
        Self(spaces)
    }

    /// The namespace at this position, and then those around it.
    pub fn outward(&self, space: usize) -> impl Iterator<Item = &Namespace> {
        std::iter::successors(self.0.get(space), |inner| self.0.get(inner.host?))
    }

    /// The derived type of this name, which need not be in scope.
    pub fn derived(&self, space: usize, name: &str) -> Option<&Entry> {
        let spaces = self.outward(space).chain(&self.0);
        let mut entries = spaces.flat_map(|it| it.entries.values().flatten());
        entries.find(|it| it.name == name && it.has("DERIVED"))
    }
}

fn inside(text: &str) -> &str {
    text.strip_prefix('(').and_then(|it| it.strip_suffix(')')).unwrap_or_default()
}

/// The parts between the blanks that stand outside brackets.
fn items(text: &str) -> Vec<&str> {
    let mut depth = 0;
    let parts = text.split(|letter| {
        depth += i32::from("([".contains(letter)) - i32::from(")]".contains(letter));
        letter == ' ' && depth == 0
    });
    parts.filter(|part| !part.is_empty()).collect()
}

/// `(+ (* 2 f:n) 1)`
fn bound(input: &str) -> IResult<&str, Bound, ()> {
    let word = || take_while1(|it: char| it.is_alphanumeric() || "_$.".contains(it));
    let operand = || preceded(space0, bound);
    let pair = |operator, left, right| Bound::Binary(operator, Box::new([left, right]));
    let operation = (one_of("+-*"), operand(), operand()).map_opt(|parts| match parts {
        ('+', left, right) => Some(pair(BinaryOp::Add, left, right)),
        ('-', left, right) => Some(pair(BinaryOp::Subtract, left, right)),
        (_, factor @ Bound::Number(..1024), other) | (_, other, factor @ Bound::Number(..1024)) => {
            Some(pair(BinaryOp::Multiply, factor, other))
        }
        _ => None,
    });
    let negation =
        preceded(tag("U-"), operand()).map(|it| pair(BinaryOp::Subtract, Bound::Number(0), it));
    let conversion = delimited((tag("__convert_"), word(), tag("[[((")), bound, tag("))]]"));
    alt((
        terminated(i64, opt((char('_'), i64))).map(Bound::Number),
        delimited(
            char('('),
            alt((operation, negation, preceded(tag("parens"), operand()))),
            char(')'),
        ),
        conversion,
        separated_pair(word(), char(':'), word())
            .map(|(space, name): (&str, &str)| Bound::Name(space.into(), name.into())),
    ))
    .parse(input)
}
