//! Reads the statements of one procedure into a typed tree.

mod array;
mod assignment;
mod intrinsic;
mod loops;
mod statement;
mod value;
mod variable;

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::rc::Rc;

use itertools::Itertools;

use self::loops::OpenLoop;
use self::variable::Variable;
use super::lex::TYPES;
use super::listing::Listing;
use super::obstacle::Stuck;
use super::outline::{Line, Outline};
use super::term::{Cursor, Sort, Term};
use super::{Notes, Place};
use crate::frontend::shared::build;
use crate::frontend::shared::lex::{Kind, lists};
use crate::frontend::shared::program::Function;
use crate::frontend::shared::syntax::{Form, Node, Role, Statement, Symbol};
use crate::frontend::shared::types::CType;
use crate::frontend::shared::unit::{Tokens, Unit};
use crate::ir::{BinaryOp, Type, unused_name};

const LOGICAL: &str = "logical";

type Result<T> = std::result::Result<T, Stuck>;

/// Whether a number, or each cell of an array, is a logical value.
pub fn is_logical(ty: &CType) -> bool {
    ty.element().map_or(matches!(ty, CType::Arithmetic(_, LOGICAL)), is_logical)
}

/// An integer constant, of at least this type.
pub fn spell_integer(value: i128, ty: Type) -> String {
    let is_wide = ty == Type::I64 || value.abs() > i32::MAX.into();
    let kind = if is_wide { "_8" } else { "_4" };
    if value < 0 { format!("(-{}{kind} - 1{kind})", -value - 1) } else { format!("{value}{kind}") }
}

/// What all procedures of a file share.
pub struct File<'a> {
    unit: &'a Unit,
    listing: &'a Listing,
    outlines: &'a [Outline<'a>],
    flags: &'a [OsString],
    words: HashSet<&'a str>,
    /// The lower bounds that `allocate` statements give an array of this name, where all agree.
    allocated: HashMap<&'a str, Vec<Option<i64>>>,
}

impl<'a> File<'a> {
    /// Indexes a file.
    pub fn new(
        unit: &'a Unit,
        listing: &'a Listing,
        outlines: &'a [Outline],
        flags: &'a [OsString],
    ) -> Self {
        let words =
            unit.written.iter().map(|it| &it.text).chain(unit.tokens.iter().map(|it| &it.text));
        let allocated = array::allocated(outlines.iter().flat_map(|it| &it.lines));
        Self {
            unit,
            listing,
            outlines,
            flags,
            words: words.map(String::as_str).collect(),
            allocated,
        }
    }

    fn has_flag(&self, flag: &str) -> bool {
        self.flags.iter().any(|own| own == flag)
    }

    /// An outline and those around it.
    fn outward(&self, at: usize) -> impl Iterator<Item = &Outline<'a>> {
        std::iter::successors(self.outlines.get(at), |inner| self.outlines.get(inner.host?))
    }

    /// An outline's position in the listing, or one past its end.
    fn space(&self, at: usize) -> usize {
        let names = || self.outward(at).map(|it| &it.name);
        let is_own = |space: &usize| self.listing.outward(*space).map(|it| &it.name).eq(names());
        (0..self.listing.0.len()).find(is_own).unwrap_or(self.listing.0.len())
    }
}

/// The state of reading one procedure.
struct Reader<'a, 'n> {
    file: &'a File<'a>,
    notes: &'n mut Notes,
    outline: &'a Outline<'a>,
    /// Its position in the listing.
    space: usize,
    /// The token that first declares each name.
    declared: HashMap<&'a str, usize>,
    /// The names that stand before an `=`.
    assigned: HashSet<&'a str>,
    /// The variables that can be read where their names do not stand.
    exposed: HashSet<&'a str>,
    /// Whether any can be: it includes a file, or the flags make all of them static.
    exposes_all: bool,
    /// The tokens that may refer to each label.
    jumps: HashMap<u32, Vec<usize>>,
    /// Each statement function: its head, and its value.
    formulas: HashMap<&'a str, (Term<'a>, Term<'a>)>,

    /// By spelling, and by whether a construct declares it.
    variables: HashMap<(String, bool), Rc<Variable<'a>>>,
    /// What the arguments of statement functions and the indices of `do concurrent` stand for.
    bound: Vec<(&'a str, Node)>,
    /// What must run before the statement at hand.
    prelude: Vec<Statement>,
    /// How many terms of that statement have been read.
    steps: usize,

    /// The lines that are left.
    lines: &'a [Line<'a>],
    /// The token after the last line that was taken.
    end: usize,
    loops: Vec<OpenLoop<'a>>,
    /// The label of that line, while loops are open that it ends.
    ending: Option<u32>,
    depth: usize,
    /// How many constructs that declare names are open.
    scopes: usize,
    is_shared_work: bool,
}

/// The procedure with this position among the outlines.
pub fn procedure(file: &File, at: usize, notes: &mut Notes) -> (Function, Place) {
    let outline = &file.outlines[at];
    let mut reader = Reader::new(file, at, notes);
    let tokens = outline.tokens.clone();
    let own = reader.entry(&outline.name).map(|(_, entry)| entry);
    let arguments =
        own.iter().flat_map(|it| &it.arguments).map(|name| match reader.variable(name, &tokens) {
            Ok(variable) => variable.symbol.clone(),
            Err(_) => reader.symbol(name, CType::UNKNOWN, Role::Static, None),
        });
    let ty = CType::Function(CType::UNKNOWN.into(), arguments.collect());
    let name = if outline.name == super::outline::UNNAMED { "main" } else { &outline.name };
    let symbol = reader.symbol(name, ty, Role::Static, None);
    let has_targets = outline.lines.iter().filter(|it| it.keyword() != "format").any(|line| {
        let mut jumps = line.label.and_then(|it| reader.jumps.get(&it)).into_iter().flatten();
        jumps.any(|at| *at > line.tokens.start)
    });
    let body = OnceCell::from(Statement::block(reader.body(), tokens.clone()));
    let outermost = file.outward(at).last().unwrap_or(outline);
    let function = Function {
        symbol,
        opening: tokens.start,
        tokens,
        outermost: outermost.tokens.start,
        has_targets,
        body,
    };
    let is_pure = own.is_some_and(|it| it.has("PURE"));
    (function, Place { outermost: outermost.name.to_lowercase(), is_pure })
}

impl<'a, 'n> Reader<'a, 'n> {
    fn new(file: &'a File<'a>, at: usize, notes: &'n mut Notes) -> Self {
        let (unit, outline) = (file.unit, &file.outlines[at]);
        let mut reader = Self {
            file,
            notes,
            outline,
            space: file.space(at),
            declared: HashMap::new(),
            assigned: HashSet::new(),
            exposed: HashSet::new(),
            exposes_all: file.has_flag("-fno-automatic")
                || !outline.tokens.clone().all(|it| unit.is_own(it)),
            jumps: HashMap::new(),
            formulas: HashMap::new(),
            variables: HashMap::new(),
            bound: Vec::new(),
            prelude: Vec::new(),
            steps: 0,
            lines: &outline.lines,
            end: outline.tokens.start,
            loops: Vec::new(),
            ending: None,
            depth: 0,
            scopes: 0,
            is_shared_work: false,
        };
        outline.lines.iter().for_each(|line| reader.survey(line));
        for host in file.outward(at).skip(1) {
            host.lines.iter().for_each(|line| reader.note_formula(line));
        }
        for inner in (0..file.outlines.len()).filter(|it| file.outlines[*it].host == Some(at)) {
            let own = file.listing.0.get(file.space(inner)).map(|it| &it.entries);
            let is_own =
                |name: &str| own.and_then(|it| it.get(name)).is_some_and(|it| !it[0].is_inner);
            let words =
                unit.tokens[file.outlines[inner].tokens.clone()].iter().map(|it| it.text.as_str());
            reader.exposed.extend(words.filter(|name| !is_own(name)));
            reader.exposes_all |=
                file.outlines[inner].lines.iter().any(|it| it.keyword() == "include");
        }
        reader
    }

    /// Notes what a line says about the procedure as a whole.
    fn survey(&mut self, line: &'a Line<'a>) {
        let keyword = line.keyword();
        self.note_formula(line);
        self.exposes_all |= keyword == "include";
        let is_formula = keyword.is_empty() && self.formulas.contains_key(line.word(0));
        let is_assignment = line.is_assignment();
        for (at, word) in line.words.iter().enumerate().filter(|_| line.pragma().is_none()) {
            let text = word.text.as_str();
            if lists(TYPES, keyword) || keyword == "dimension" {
                self.declared.entry(text).or_insert(line.position(at));
            } else if line.word(at + 1) == "=" {
                self.assigned.insert(text);
            }
            if is_formula || keyword == "associate" || keyword == "select" {
                self.exposed.insert(text);
            }
            let is_jump = word.kind == Kind::Number && keyword != "do" && !is_assignment;
            if let Some(label) = text.parse().ok().filter(|_| is_jump) {
                self.jumps.entry(label).or_default().push(line.position(at));
            }
        }
    }

    fn note_formula(&mut self, line: &'a Line<'a>) {
        let name = line.word(0);
        if self.entry(name).is_some_and(|(_, entry)| entry.has("STATEMENT-PROC"))
            && let Ok(formula) = sides(line)
            && formula.0.sort == Sort::Applied
        {
            self.formulas.entry(name).or_insert(formula);
        }
    }

    fn symbol(&mut self, name: &str, ty: CType, role: Role, initial: Option<i128>) -> Rc<Symbol> {
        let at = self.declared.get(name).copied().filter(|_| role == Role::Automatic);
        self.notes.symbols += 1;
        let (id, at) = (self.notes.symbols, at.unwrap_or(self.outline.tokens.start));
        Rc::new(Symbol { id, at, name: name.into(), ty, role, initial })
    }

    /// A variable that lasts for the statement at these tokens.
    fn temporary(&mut self, name: String, ty: CType, tokens: &Tokens) -> Node {
        self.notes.symbols += 1;
        let (id, at, role) = (self.notes.symbols, tokens.start, Role::Automatic);
        self.notes.temporaries.insert(id);
        named(&Rc::new(Symbol { id, at, name, ty, role, initial: None }), tokens)
    }

    /// The same, with a name that the file does not have.
    fn fresh(&mut self, stem: &str, ty: CType, tokens: &Tokens) -> Node {
        self.temporary(unused_name(stem, |name| self.file.words.contains(name)), ty, tokens)
    }

    /// Notes that what stands at these tokens was read as `tests` say.
    fn rely_on(&mut self, tests: impl IntoIterator<Item = String>, tokens: &Tokens) {
        let noted = self.notes.tests.entry(tokens.start).or_default();
        *noted = std::mem::take(noted).into_iter().chain(tests).unique().collect();
    }
}

/// What stands on both sides of an assignment's `=`.
fn sides<'a>(line: &Line<'a>) -> Result<(Term<'a>, Term<'a>)> {
    let mut cursor = Cursor::new(line, 0);
    let target = cursor.term()?;
    cursor.expect("=")?;
    let value = cursor.term()?;
    cursor.expect("").map(|()| (target, value))
}

fn named(symbol: &Rc<Symbol>, tokens: &Tokens) -> Node {
    build::node(Form::Name(symbol.clone()), Vec::new(), tokens.clone())
}

/// The narrower of the usual integers that holds the value.
fn integer(value: i64, tokens: &Tokens) -> Node {
    let ty = if i32::try_from(value).is_ok() { Type::I32 } else { Type::I64 };
    build::integer(value.into(), ty, tokens.clone())
}

/// `left operator right`, which stands where `left` does. A comparison gives a logical value.
fn binary(operator: BinaryOp, left: &Node, right: &Node) -> Node {
    let (form, operands) = (Form::Binary(operator), vec![left.clone(), right.clone()]);
    match operator.compares() || operator.short_circuits() {
        true => build::typed(form, operands, logical(Type::I32), left.tokens.clone()),
        false => build::node(form, operands, left.tokens.clone()),
    }
}

fn logical(ty: Type) -> CType {
    CType::Arithmetic(ty, LOGICAL)
}

fn refused((why, tokens): Stuck) -> Node {
    build::node(Form::Refused(why), Vec::new(), tokens)
}
