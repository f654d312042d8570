//! The bounds of arrays, their cells, and the shapes of sections.

use std::collections::HashMap;

use super::variable::Variable;
use super::{Reader, Result, binary, integer, named};
use crate::frontend::fortran::listing::{Bound, Entry};
use crate::frontend::fortran::obstacle;
use crate::frontend::fortran::outline::Line;
use crate::frontend::fortran::term::{Cursor, Sort, Term};
use crate::frontend::shared::syntax::{Expression, Form, Node, Role};
use crate::frontend::shared::unit::Tokens;
use crate::frontend::shared::{LEAST_SIZE, build};
use crate::ir::BinaryOp::{Add, Divide, Multiply, Subtract};
use crate::ir::Type;

/// One dimension of an array.
pub struct Dimension {
    pub lower: Node,
    /// The last of an assumed-size array has none.
    pub extent: Option<Node>,
    /// Holds while the extent is right.
    pub test: Option<String>,
}

/// One dimension of a section, as the values that a loop over it takes in steps of 1.
#[derive(Clone)]
pub struct Run {
    pub first: Node,
    pub last: Node,
    /// How many there are, or else less than none.
    pub count: Node,
}

impl Run {
    fn new(first: Node, last: Node) -> Self {
        Self { count: plus(&minus(&last, &first), &integer(1, &last.tokens)), first, last }
    }
}

pub fn plus(left: &Node, right: &Node) -> Node {
    binary(Add, left, right)
}

pub fn minus(left: &Node, right: &Node) -> Node {
    if matches!(right.form, Form::Integer(0)) {
        left.clone()
    } else {
        binary(Subtract, left, right)
    }
}

/// The lower bounds that these lines allocate each array with, where they are one constant.
pub fn allocated<'a>(
    lines: impl Iterator<Item = &'a Line<'a>>,
) -> HashMap<&'a str, Vec<Option<i64>>> {
    let mut found: HashMap<_, Vec<_>> = HashMap::new();
    for line in lines {
        let Some(at) = line.words.iter().position(|it| it.text == "allocate") else { continue };
        for array in Cursor::new(line, at + 1).arguments().into_iter().flatten() {
            let [Term { sort: Sort::Name(name) | Sort::Component(name), .. }, bounds @ ..] =
                &array.parts[..]
            else {
                continue;
            };
            let lower =
                |it: &Term| if it.sort == Sort::Triplet { literal(&it.parts[0]) } else { Some(1) };
            let bounds: Vec<_> = bounds.iter().map(lower).collect();
            let agreed = found.entry(*name).or_insert(bounds.clone());
            agreed.iter_mut().zip(bounds).for_each(|(old, new)| *old = new.filter(|_| *old == new));
        }
    }
    found
}

fn literal(term: &Term) -> Option<i64> {
    match (term.sort, &term.parts[..]) {
        (Sort::Number(digits), _) => digits.parse().ok(),
        (Sort::Operation("-"), [operand]) => Some(-literal(operand)?),
        _ => None,
    }
}

impl<'a> Reader<'a, '_> {
    /// An array's dimensions. Adds the tests of their lower bounds.
    pub(super) fn dimensions(
        &mut self,
        array: &str,
        entry: &Entry,
        tests: &mut Vec<String>,
        tokens: &Tokens,
    ) -> Vec<Dimension> {
        let is_deferred = entry.shape == "AS_DEFERRED";
        let allocated =
            self.file.allocated.get(&*entry.name).filter(|it| it.len() == entry.bounds.len());
        let each = entry.bounds.iter().enumerate().map(|(at, [lower, upper])| {
            let [lbound, ubound, size] =
                ["lbound", "ubound", "size"].map(|it| format!("{it}({array}, {}, 8)", at + 1));
            let size =
                if self.is_intrinsic("size") { size } else { format!("({ubound} - {lbound} + 1)") };
            let allocated =
                allocated.filter(|_| is_deferred).and_then(|it| it[at]).map(Bound::Number);
            let [lower, upper] = [lower.as_ref().or(allocated.as_ref()), upper.as_ref()]
                .map(|it| self.declared_bound(it?, tokens).filter(|it| self.spelled(it).is_some()));
            tests.extend(
                lower.as_ref().and_then(|it| Some(format!("{lbound} == {}", self.spelled(it)?))),
            );
            let declared = lower.clone().zip(upper).map(|(lower, upper)| match lower.constant {
                Some(1) => upper,
                _ => Run::new(lower, upper).count,
            });
            let (extent, test) = match declared {
                _ if entry.shape == "AS_ASSUMED_SIZE" && at + 1 == entry.bounds.len() => {
                    (None, None)
                }
                Some(extent) if extent.constant.is_some_and(|it| it >= LEAST_SIZE.into()) => {
                    let value = integer(extent.constant.unwrap_or(0) as i64, tokens);
                    let value = build::cast(value, &Type::I64.into());
                    (Some(build::node(Form::Size(size), vec![value], tokens.clone())), None)
                }
                Some(extent) => {
                    let test = self.spelled(&extent).map(|it| format!("{size} == {it}"));
                    (Some(extent), test)
                }
                None => (Some(self.inquiry(&size, None, tokens)), None),
            };
            Dimension {
                lower: lower.unwrap_or_else(|| self.inquiry(&lbound, Some(1), tokens)),
                extent,
                test,
            }
        });
        each.collect()
    }

    fn inquiry(&mut self, spelling: &str, likely: Option<i128>, tokens: &Tokens) -> Node {
        named(&self.symbol(spelling, Type::I64.into(), Role::Constant, likely), tokens)
    }

    fn declared_bound(&mut self, bound: &Bound, tokens: &Tokens) -> Option<Node> {
        match bound {
            Bound::Number(value) => Some(integer(*value, tokens)),
            Bound::Name(space, name) => {
                let (own, entry) = self.entry(name)?;
                let is_plain = own.name == *space
                    && entry.bounds.is_empty()
                    && !entry.has("POINTER ALLOCATABLE");
                let variable = is_plain.then(|| self.variable(name, tokens).ok())??;
                variable.symbol.ty.integer().map(|_| named(&variable.symbol, tokens))
            }
            Bound::Binary(operator, operands) => {
                let left = self.declared_bound(&operands[0], tokens)?;
                Some(binary(*operator, &left, &self.declared_bound(&operands[1], tokens)?))
            }
        }
    }

    /// The text of an integer that no statement of the procedure changes.
    pub(super) fn spelled(&self, node: &Expression) -> Option<String> {
        let operand = |at: usize| match node.operands[at].form {
            Form::Binary(_) => Some(format!("({})", self.spelled(&node.operands[at])?)),
            _ => self.spelled(&node.operands[at]),
        };
        match &node.form {
            Form::Integer(value @ 0..0x8000_0000) => Some(value.to_string()),
            Form::Integer(value @ -0x7fff_ffff..0) => Some(format!("({value})")),
            Form::Size(name) => Some(name.clone()),
            Form::Name(symbol) => {
                let changes = self.assigned.contains(symbol.name.rsplit('%').next()?);
                (!changes && !self.notes.temporaries.contains(&symbol.id))
                    .then(|| symbol.name.clone())
            }
            Form::Binary(operator @ (Add | Subtract | Multiply | Divide)) => {
                let is_safe = *operator != Divide || node.operands[1].constant.is_some();
                is_safe.then_some(format!("{} {} {}", operand(0)?, operator.symbol(), operand(1)?))
            }
            Form::Cast if node.operands[0].ty.integer().is_some() => operand(0),
            _ => None,
        }
    }

    /// The whole of one dimension.
    pub(super) fn whole(&mut self, dimension: &Dimension, tokens: &Tokens) -> Result<Run> {
        let count = dimension.extent.clone().ok_or((obstacle::ARRAY, tokens.clone()))?;
        self.rely_on(dimension.test.clone(), tokens);
        let last = minus(&plus(&dimension.lower, &count), &integer(1, tokens));
        Ok(Run { first: dimension.lower.clone(), last, count })
    }

    /// The variable that a term names or takes a part of, and its subscripts.
    pub(super) fn designated<'t>(
        &mut self,
        term: &'t Term<'a>,
    ) -> Result<Option<(std::rc::Rc<Variable<'a>>, &'t [Term<'a>])>> {
        let (path, subscripts) = match term.sort {
            Sort::Applied => (&term.parts[0], &term.parts[1..]),
            _ => (term, &[][..]),
        };
        match path.sort {
            Sort::Name(name) if self.bound.iter().any(|it| it.0 == name) => Ok(None),
            Sort::Name(name) if term.sort == Sort::Applied && !self.is_variable(name) => Ok(None),
            Sort::Name(_) | Sort::Component(_) | Sort::Applied => {
                Ok(Some((self.path(path)?, subscripts)))
            }
            _ => Ok(None),
        }
    }

    /// The start of a triplet, and its step unless that is 1.
    fn start(&mut self, triplet: &Term<'a>, dimension: &Dimension) -> Result<(Node, Option<Node>)> {
        let first = self.given(&triplet.parts[0])?.unwrap_or(dimension.lower.clone());
        Ok((
            first,
            self.given(&triplet.parts[2])?.filter(|step| !matches!(step.form, Form::Integer(1))),
        ))
    }

    fn given(&mut self, part: &Term<'a>) -> Result<Option<Node>> {
        (part.sort != Sort::Omitted).then(|| self.value(part, &[])).transpose()
    }

    /// The dimensions of a term, fastest first. A scalar has none.
    pub(super) fn shape(&mut self, term: &Term<'a>) -> Result<Vec<Run>> {
        self.step(term)?;
        let Some((variable, subscripts)) = self.designated(term)? else {
            let parts = match term.sort {
                Sort::Applied if super::intrinsic::gives_scalar(&term.parts[0]) => &[][..],
                Sort::Applied => &term.parts[1..],
                _ => &term.parts,
            };
            let mut shapes = parts.iter().map(|part| self.shape(part));
            return shapes
                .find(|it| !it.as_ref().is_ok_and(Vec::is_empty))
                .unwrap_or(Ok(Vec::new()));
        };
        let mut runs = Vec::new();
        for (at, dimension) in variable.dimensions.iter().enumerate() {
            match subscripts.get(at) {
                None => runs.push(self.whole(dimension, &term.tokens)?),
                Some(triplet) if triplet.sort == Sort::Triplet => {
                    let (first, step) = self.start(triplet, dimension)?;
                    let last = match self.given(&triplet.parts[1])? {
                        Some(last) => last,
                        None => self.whole(dimension, &term.tokens)?.last,
                    };
                    runs.push(match step {
                        None => Run::new(first, last),
                        Some(step) => {
                            let count = binary(Divide, &plus(&minus(&last, &first), &step), &step);
                            Run { first: integer(1, &term.tokens), last: count.clone(), count }
                        }
                    });
                }
                Some(subscript) => runs.extend(self.shape(subscript)?),
            }
        }
        Ok(runs)
    }

    /// The cell that lies so many steps along each dimension of a section.
    pub(super) fn cell(
        &mut self,
        variable: &Variable,
        subscripts: &[Term<'a>],
        mut place: &[Node],
        tokens: &Tokens,
    ) -> Result<Node> {
        let mut next = || place.split_off_first().ok_or((obstacle::ARRAY, tokens.clone()));
        let mut positions = Vec::new();
        for (at, dimension) in variable.dimensions.iter().enumerate() {
            let subscript = match subscripts.get(at) {
                None => plus(&dimension.lower, next()?),
                Some(triplet) if triplet.sort == Sort::Triplet => {
                    match self.start(triplet, dimension)? {
                        (first, Some(step)) => plus(&first, &binary(Multiply, next()?, &step)),
                        (first, None) => plus(&first, next()?),
                    }
                }
                Some(scalar) if self.shape(scalar)?.is_empty() => self.value(scalar, &[])?,
                Some(vector) => self.value(vector, std::slice::from_ref(next()?))?,
            };
            // Old programs have real subscripts.
            let is_real = subscript.ty.arithmetic().is_some_and(Type::is_float);
            let subscript =
                if is_real { build::cast(subscript, &Type::I32.into()) } else { subscript };
            positions.push(minus(&subscript, &dimension.lower));
        }
        Ok(indexed(named(&variable.symbol, tokens), &positions))
    }
}

/// An array's cell at these positions, which count from zero, fastest first.
pub fn indexed(array: Node, positions: &[Node]) -> Node {
    let tokens = array.tokens.clone();
    let index = |row, at: &Node| build::node(Form::Index, vec![row, at.clone()], tokens.clone());
    positions.iter().rfold(array, index)
}
