//! Assignments, blocks and choices.

use super::{Lowering, Result};
use crate::frontend::requirement::Reach;
use crate::frontend::shared::build;
use crate::frontend::shared::syntax::{Expression, Form, Node, Shape, Statement};
use crate::frontend::shared::unit::Tokens;
use crate::ir::{self, Action, BinaryOp, Condition, Expr, ExprKind, Leaf, Loop, Type, UnaryOp};

use super::value::convert;

const MOST_STATEMENTS: usize = 2000;

impl Lowering<'_> {
    pub(super) fn statement(&mut self, statement: &Statement) -> Result<()> {
        match &statement.shape {
            Shape::Expression(assignment) => self.assign(assignment, &statement.tokens)?,
            Shape::Declaration(names) => {
                names.iter().try_for_each(|name| self.declare(&name.symbol, &name.declarator))?;
            }
            Shape::If(test) => self.choice(test, statement)?,
            Shape::For(header) => self.for_loop(header, statement)?,
            Shape::Label(label) => {
                let first = self.leaves.len();
                self.labels.push(label.clone());
                self.statement(&statement.inner[0])?;
                self.labels.pop();
                let (level, leaves) = (self.loops.len(), &mut self.leaves[first..]);
                if leaves.iter().skip(1).all(|leaf| leaf.shared > level) {
                    let loops = leaves.iter_mut().filter_map(|leaf| leaf.loops.get_mut(level));
                    loops.for_each(|each| each.labels.push(label.clone()));
                }
            }
            _ => statement.inner.iter().try_for_each(|inner| self.statement(inner))?,
        }
        self.check_isl(&statement.tokens)
    }

    pub(super) fn assign(&mut self, assignment: &Expression, tokens: &Tokens) -> Result<()> {
        let (target, value) = (&assignment.operands[0], &assignment.operands[1]);
        let ty = self.type_of(target)?;
        let stored = convert(self.value(value)?, ty);
        let action = Action::Assign { target: self.cell(target, true)?, value: stored };
        if let Some(symbol) = target.as_name() {
            self.remember(symbol, value);
        }
        self.emit(action, tokens)
    }

    /// Adds an action to the statement that is being built, or makes it a statement.
    pub(super) fn emit(&mut self, action: Action, tokens: &Tokens) -> Result<()> {
        if let Some(actions) = &mut self.nested {
            actions.push(action);
            return Ok(());
        }
        let number = self.statements.len();
        if number == MOST_STATEMENTS {
            let message = format!("a region cannot have more than {MOST_STATEMENTS} statements");
            return self.refuse(tokens, message, "split it into several regions");
        }
        let action = match self.guard.clone() {
            Some(test) => Action::If { test, then: vec![action], otherwise: Vec::new() },
            None => action,
        };
        let span = self.context.file.unit.span(tokens);
        self.statements.push(ir::Statement { action, labels: self.labels.clone(), span });
        self.leaves.push(Leaf {
            number,
            statement: number,
            loops: self.loops.iter().map(|open| Loop::named(&open.name)).collect(),
            shared: std::mem::replace(&mut self.shared, self.loops.len()),
            domain: self.domain.clone(),
            counters: self.loops.iter().map(|open| open.value.clone()).collect(),
            copies: Vec::new(),
        });
        Ok(())
    }

    /// The actions that `work` emits, which data decides on.
    pub(super) fn collect(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<Vec<Action>> {
        let outer = self.nested.replace(Vec::new());
        self.within(Reach { conditional: true, ..self.reach.clone() }, work)?;
        Ok(std::mem::replace(&mut self.nested, outer).unwrap_or_default())
    }

    /// Forgets the values of the variables that a statement assigns to.
    pub(super) fn forget(&mut self, statement: &Statement) {
        for symbol in statement.targets().filter_map(|target| target.as_name()) {
            self.known.remove(&symbol.id);
        }
    }

    fn choice(&mut self, test: &Node, statement: &Statement) -> Result<()> {
        let affine =
            if self.nested.is_none() { self.commit(|it| it.condition(test)) } else { None };
        if let Some(holds) = affine {
            let outer = self.domain.clone();
            self.arms(test, statement, |it, taken, arm| {
                it.domain = outer.clone() & if taken { holds.clone() } else { !holds.clone() };
                it.statement(arm)
            })?;
            self.domain = outer;
        } else if let Some(nested) = self.with_affine_part_outside(test, statement) {
            self.statement(&nested)?;
        } else if let Some(assignment) = as_one_assignment(statement) {
            self.assign(&assignment, &statement.tokens)?;
        } else if self.nested.is_none() && statement.has_loop() {
            self.guarded(test, statement)?;
        } else {
            let value = self.value(test)?;
            let mut arms = self
                .arms(test, statement, |it, _, arm| it.collect(|it| it.statement(arm)))?
                .into_iter();
            let (then, otherwise) =
                (arms.next().unwrap_or_default(), arms.next().unwrap_or_default());
            self.emit(Action::If { test: value, then, otherwise }, &statement.tokens)?;
        }
        Ok(())
    }

    /// `if (i > 0 && x[i] > 0) ...` as one `if` within another, so that the first shapes the domain.
    fn with_affine_part_outside(
        &mut self,
        test: &Node,
        statement: &Statement,
    ) -> Option<Statement> {
        let (Form::Binary(BinaryOp::And), [_], None) =
            (&test.form, &statement.inner[..], &self.nested)
        else {
            return None;
        };
        let mut first = &test.operands[0];
        while matches!(first.form, Form::Binary(BinaryOp::And)) {
            first = &first.operands[0];
        }
        self.attempt(|it| it.condition(first))?;
        let choice = |at: usize, inner| Statement {
            shape: Shape::If(test.operands[at].clone()),
            inner,
            tokens: statement.tokens.clone(),
        };
        Some(choice(0, vec![choice(1, statement.inner.clone())]))
    }

    /// Lowers each arm of an `if`, telling `work` whether it is the first.
    fn arms<T>(
        &mut self,
        test: &Expression,
        statement: &Statement,
        mut work: impl FnMut(&mut Self, bool, &Statement) -> Result<T>,
    ) -> Result<Vec<T>> {
        let (before, mut results) = (self.known.clone(), Vec::new());
        for (arm, taken) in statement.inner.iter().zip([true, false]) {
            let implied: Condition = self.implied(test, taken);
            let reach = Reach { conditional: true, ..self.reach.under(&implied) };
            results.push(self.within(reach, |it| work(it, taken, arm))?);
            self.known = before.clone();
        }
        self.forget(statement);
        Ok(results)
    }

    /// Stores the test, and has each statement under it look at that.
    fn guarded(&mut self, test: &Expression, statement: &Statement) -> Result<()> {
        let outer = self.guard.take();
        let and_outer = |test: Expr| match outer.clone() {
            Some(outer) => Expr::binary(BinaryOp::And, outer, test, Type::I32),
            None => test,
        };
        let value = convert(convert(and_outer(self.value(test)?), Type::Bool), Type::I32);
        let flag = self.flag(&test.tokens);
        self.emit(Action::Assign { target: flag.clone(), value }, &test.tokens)?;
        let holds = Expr::load(flag, Type::I32);
        let fails =
            Expr { kind: ExprKind::Unary(UnaryOp::Not, holds.clone().into()), ty: Type::I32 };
        self.arms(test, statement, |it, taken, arm| {
            it.guard = Some(if taken { holds.clone() } else { and_outer(fails.clone()) });
            it.statement(arm)
        })?;
        self.guard = outer;
        Ok(())
    }
}

/// A statement that stores to one cell whichever way it goes, as one assignment.
fn as_one_assignment(statement: &Statement) -> Option<Node> {
    let statement = statement.unwrapped();
    match (&statement.shape, &statement.inner[..]) {
        (Shape::Expression(assignment), _) => Some(assignment.clone()),
        (Shape::If(test), [then, otherwise]) => {
            let (then, otherwise) = (as_one_assignment(then)?, as_one_assignment(otherwise)?);
            let target = Some(&then.operands[0]).filter(|it| it.is_same(&otherwise.operands[0]))?;
            let stored = |arm: &Node| build::cast(arm.operands[1].clone(), &target.ty);
            let operands = vec![test.clone(), stored(&then), stored(&otherwise)];
            let value = build::node(Form::Select, operands, statement.tokens.clone());
            let fits = value.ty.arithmetic().is_some();
            let whole =
                build::node(Form::Assign, vec![target.clone(), value], statement.tokens.clone());
            Some(whole).filter(|whole| fits && whole.as_assignment().is_some())
        }
        _ => None,
    }
}
