//! Assignments. One to a section becomes loops, which read all that they need before they store.

use super::array::{Run, indexed, minus};
use super::statement::uncut;
use super::{Reader, Result, sides};
use crate::frontend::fortran::obstacle;
use crate::frontend::fortran::outline::Line;
use crate::frontend::fortran::term::{Sort, Term};
use crate::frontend::shared::build;
use crate::frontend::shared::syntax::{Declared, Expression, Form, Node, Shape, Statement};
use crate::frontend::shared::types::CType;
use crate::frontend::shared::unit::Tokens;
use crate::ir::Type;

/// What the counters of a section's dimensions are named after, fastest first.
const COUNTERS: [&str; 7] = ["i", "j", "k", "l", "m", "p", "q"];

pub fn assignment(target: &Node, value: &Node) -> Node {
    build::node(Form::Assign, vec![target.clone(), value.clone()], target.tokens.clone())
}

pub fn assign(target: &Node, value: &Node, tokens: &Tokens) -> Statement {
    Statement::simple(Shape::Expression(assignment(target, value)), tokens.clone())
}

pub fn declaration(temporary: &Node) -> Statement {
    let declarator = &temporary.tokens;
    let declared = temporary.as_name().map(|symbol| Declared {
        symbol: symbol.clone(),
        declarator: declarator.clone(),
        assignment: None,
    });
    Statement::simple(Shape::Declaration(declared.into_iter().collect()), declarator.clone())
}

/// A cell's subscripts, fastest first.
fn positions(cell: &Node) -> Vec<Node> {
    let rows = std::iter::successors(Some(cell), |it| it.operands.first());
    rows.take_while(|it| matches!(it.form, Form::Index)).map(|it| it.operands[1].clone()).collect()
}

fn moves(node: &Expression, counters: &[Node]) -> bool {
    counters.iter().filter_map(|it| it.as_name()).any(|counter| node.mentions(counter))
}

impl<'a> Reader<'a, '_> {
    pub(super) fn assignment(&mut self, line: &Line<'a>) -> Result<Statement> {
        let (left, right) = sides(line)?;
        let (runs, tokens) = (self.shape(&left)?, &line.tokens);
        let (counters, place) = self.counters(&runs, tokens);
        let (target, value) = (self.value(&left, &place)?, self.value(&right, &place)?);
        let Some(array) = target.base().and_then(Expression::as_name) else {
            return Err((obstacle::UNREADABLE, left.tokens));
        };
        if self.is_shared_work {
            return Err((obstacle::WORKSHARE, tokens.clone()));
        }
        if runs.is_empty() {
            return Ok(assign(&target, &value, tokens));
        }
        let bounds = runs.iter().flat_map(|run| [run.first.clone(), run.last.clone()]);
        if bounds.chain(positions(&target)).any(|it| it.mentions(array)) {
            return Err((obstacle::OWN_BOUNDS, left.tokens));
        }
        self.keep_allocation(&left, &right, &runs)?;

        let mut overlaps = false;
        let value = self.held(&value, &target, &counters, &mut overlaps);
        if !overlaps {
            return Ok(self.over(&counters, &runs, assign(&target, &value, tokens), tokens));
        }
        let staged = self.staging(&target, &runs, &counters, tokens);
        let filling = self.over(&counters, &runs, assign(&staged, &value, tokens), tokens);
        self.prelude.push(filling);
        Ok(self.over(&counters, &runs, assign(&target, &staged, tokens), tokens))
    }

    /// A counter for each dimension, and how many steps along it that is.
    pub(super) fn counters(&mut self, runs: &[Run], tokens: &Tokens) -> (Vec<Node>, Vec<Node>) {
        let each = runs.iter().zip(COUNTERS.iter().cycle()).map(|(run, stem)| {
            let counter = self.fresh(stem, Type::I64.into(), tokens);
            let steps = minus(&counter, &run.first);
            (counter, steps)
        });
        each.unzip()
    }

    /// The loops that run a statement at each place of a section.
    pub(super) fn over(
        &mut self,
        counters: &[Node],
        runs: &[Run],
        body: Statement,
        tokens: &Tokens,
    ) -> Statement {
        counters.iter().zip(runs).fold(body, |body, (counter, run)| {
            self.counting(counter, [run.first.clone(), run.last.clone()], None, uncut(body), tokens)
        })
    }

    /// A whole allocatable array takes the shape of what it is assigned. It must have it already.
    fn keep_allocation(&mut self, left: &Term<'a>, right: &Term<'a>, runs: &[Run]) -> Result<()> {
        if left.sort == Sort::Applied || !self.path(left)?.entry.has("ALLOCATABLE") {
            return Ok(());
        }
        for (own, given) in runs.iter().zip(self.shape(right)?) {
            let counts = self.spelled(&own.count).zip(self.spelled(&given.count));
            let (own, given) = counts.ok_or((obstacle::REALLOCATION, left.tokens.clone()))?;
            let end = right.tokens.end..right.tokens.end;
            self.rely_on((own != given).then(|| format!("{own} == {given}")), &end);
        }
        Ok(())
    }

    /// The value, with each single cell of the target's array read before the loops. Notes whether
    /// it still reads a cell that another iteration stores to.
    fn held(
        &mut self,
        value: &Node,
        target: &Node,
        counters: &[Node],
        overlaps: &mut bool,
    ) -> Node {
        if value.ty.element().is_none() && value.base_key() == target.base_key() {
            if !moves(value, counters) {
                let held = self.fresh("held", value.ty.clone(), &target.tokens);
                self.prelude.extend([declaration(&held), assign(&held, value, &value.tokens)]);
                return held;
            }
            let mut pairs = positions(target).into_iter().zip(positions(value));
            *overlaps |= pairs.any(|(own, read)| moves(&own, counters) && !own.is_same(&read));
        }
        let operands = value.operands.iter().map(|it| self.held(it, target, counters, overlaps));
        build::rebuilt(value, operands.collect())
    }

    /// The cell of a new array that keeps a value until all are computed. Where the section's
    /// length varies, that array is as long as the target's.
    fn staging(&mut self, target: &Node, runs: &[Run], counters: &[Node], tokens: &Tokens) -> Node {
        let rows = std::iter::successors(Some(target), |it| it.operands.first());
        let rows = rows.take_while(|it| matches!(it.form, Form::Index));
        let sections = rows.filter(|it| moves(&it.operands[1], counters));
        let (mut ty, mut place) = (target.ty.clone(), Vec::new());
        for ((row, run), counter) in sections.zip(runs).zip(counters) {
            let (length, position) = match &row.operands[0].ty {
                CType::Array(_, Some(extent)) if self.spelled(&run.count).is_none() => {
                    (extent.clone(), row.operands[1].clone())
                }
                _ => (run.count.clone(), minus(counter, &run.first)),
            };
            ty = CType::Array(ty.into(), Some(length));
            place.push(position);
        }
        let array = self.fresh("staged", ty, tokens);
        self.prelude.push(declaration(&array));
        indexed(array, &place)
    }
}
