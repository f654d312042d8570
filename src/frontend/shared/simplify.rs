//! Rewrites a region's syntax until each statement declares, assigns one cell, chooses or loops.

use std::collections::{BTreeSet, HashSet};

use super::context::Context;
use super::inline::{Inliner, Values};
use super::obstacle::{self, Obstacle};
use super::pragmas::Dropped;
use super::syntax::{Declared, Expression, Form, Header, Node, Role, Shape, Statement, sequence};
use super::types::CType;
use super::unit::Tokens;
use super::{LEAST_SIZE, build, increments};
use crate::frontend::Refusal;
use crate::ir::{BinaryOp, Type, UnaryOp};

type Result<T> = std::result::Result<T, Refusal>;

/// A simplified region.
pub struct Simple<'a> {
    /// Its statements, in a block.
    pub body: Statement,
    /// The functions whose bodies went into it.
    pub called: BTreeSet<&'a str>,
    /// Its pragmas.
    pub pragmas: Dropped,
}

/// Inlines calls and pointers, and splits chained assignments and declarations.
pub fn simplify<'a>(context: &Context<'a>) -> Result<Simple<'a>> {
    let lasting = context.lasting_declarations().flat_map(|(_, names)| names);
    let mut simplifier = Simplifier {
        context,
        inliner: Inliner::new(context.file),
        pointers: Values::new(),
        lasting: lasting.map(|name| name.symbol.id).collect(),
        pragmas: Dropped::default(),
    };
    let body =
        Statement::block(simplifier.list(context.statements, false)?, context.tokens.clone());
    Ok(Simple { body, called: simplifier.inliner.called, pragmas: simplifier.pragmas })
}

struct Simplifier<'a, 'c> {
    context: &'c Context<'a>,
    inliner: Inliner<'a>,
    pointers: Values,
    /// The symbols whose declarations move before the region.
    lasting: HashSet<usize>,
    pragmas: Dropped,
}

impl Simplifier<'_, '_> {
    fn refuse<T>(&self, why: Obstacle, tokens: &Tokens) -> Result<T> {
        Err(why.at(self.context.file.unit, tokens))
    }

    fn pure(&mut self, node: &Node) -> Result<Node> {
        self.inliner.pure(node, &self.pointers)
    }

    /// `ends_iteration` if nothing follows these statements in the body of a loop.
    fn list(&mut self, statements: &[Statement], ends_iteration: bool) -> Result<Vec<Statement>> {
        let (mut done, mut pointers) = (Vec::new(), Vec::new());
        for (at, statement) in statements.iter().enumerate() {
            let tokens = statement.tokens.clone();
            let is_last = ends_iteration && at + 1 == statements.len();
            let (shape, is_last) = match &statement.shape {
                Shape::Expression(node) => {
                    done.extend(evaluations(self.effects(node)?, &tokens));
                    continue;
                }
                Shape::Declaration(names) => {
                    for name in names {
                        done.extend(self.declaration(name, &tokens)?);
                        pointers.extend(
                            self.pointers.get(&name.symbol.id).map(|it| (done.len(), it.clone())),
                        );
                    }
                    continue;
                }
                Shape::If(test) if ends_iteration && skips(statement) => {
                    let goes_on = build::node(
                        Form::Unary(UnaryOp::Not),
                        vec![self.pure(test)?],
                        test.tokens.clone(),
                    );
                    let rest =
                        Statement::block(self.list(&statements[at + 1..], true)?, tokens.clone());
                    done.push(Statement { shape: Shape::If(goes_on), inner: vec![rest], tokens });
                    break;
                }
                Shape::Block => {
                    done.push(Statement::block(self.list(&statement.inner, is_last)?, tokens));
                    continue;
                }
                Shape::Pragma(text) => {
                    self.pragmas.add(self.context.file.unit, text, &tokens)?;
                    continue;
                }
                Shape::Continue if ends_iteration => break,
                Shape::If(test) => (Shape::If(self.pure(test)?), is_last),
                Shape::For(header) => (Shape::For(self.header(header, &tokens)?), true),
                Shape::Label(_) => (statement.shape.clone(), is_last),
                Shape::Continue => return self.refuse(obstacle::CONTINUE, &tokens),
                Shape::Return(_) => return self.refuse(obstacle::RETURN, &tokens),
                Shape::Refused(why) => return self.refuse(*why, &(tokens.start..tokens.start + 1)),
            };
            let arm = |arm: &[Statement]| {
                Ok(Statement::block(self.list(arm, is_last)?, arm[0].tokens.clone()))
            };
            let inner = statement.inner.chunks(1).map(arm).collect::<Result<_>>()?;
            done.push(Statement { shape, inner, tokens });
        }
        pointers
            .iter()
            .try_for_each(|(from, address)| self.check_fixed(address, &done[*from..]))?;
        Ok(done)
    }

    /// The plain assignments that evaluating `node` comes to.
    fn effects(&mut self, node: &Node) -> Result<Vec<Node>> {
        let mut assignments = Vec::new();
        for part in sequence(node).iter().flat_map(increments::in_order) {
            if part.as_assignment().is_some() {
                self.assign(&part, &mut assignments)?;
            } else {
                self.pure(&part)?;
            }
        }
        Ok(assignments)
    }

    /// Gives the target, which holds the value of the whole.
    fn assign(&mut self, node: &Node, assignments: &mut Vec<Node>) -> Result<Node> {
        let (target, value) = (self.pure(&node.operands[0])?, &node.operands[1]);
        let value = match value.form {
            Form::Assign => {
                let cell = self.assign(value, assignments)?;
                // In `x = p[p[0]] = 1`, the subscript may name another cell once it is stored.
                let bases = cell.parts().into_iter().filter(|part| part.path().is_some());
                if bases.filter(|base| base.base_key() == cell.base_key()).count() > 1 {
                    return self.refuse(obstacle::SIDE_EFFECT, &value.tokens);
                }
                cell
            }
            _ => self.pure(value)?,
        };
        assignments.push(assignment(&target, value, &node.tokens));
        Ok(target)
    }

    fn declaration(&mut self, name: &Declared, tokens: &Tokens) -> Result<Vec<Statement>> {
        let Declared { symbol, declarator, assignment: initialiser } = name;
        if !matches!(symbol.role, Role::Automatic | Role::Register) {
            return self.refuse(obstacle::DECLARATION, tokens);
        }
        let assignments = match (&symbol.ty, initialiser) {
            (CType::Pointer(..), Some(initialiser)) => {
                let address = build::cast(self.pure(&initialiser.operands[1])?, &symbol.ty);
                self.pointers.insert(symbol.id, address);
                return Ok(Vec::new());
            }
            (CType::Array(..), Some(initialiser)) => self.fill(initialiser)?,
            (CType::Arithmetic(..), Some(initialiser)) => self.effects(initialiser)?,
            (CType::Arithmetic(..) | CType::Array(..), None) => Vec::new(),
            _ => return self.refuse(obstacle::DECLARATION, declarator),
        };
        let bare = Shape::Declaration(vec![Declared { assignment: None, ..name.clone() }]);
        let declaration =
            (!self.lasting.contains(&symbol.id)).then(|| Statement::simple(bare, tokens.clone()));
        Ok(declaration.into_iter().chain(evaluations(assignments, tokens)).collect())
    }

    /// An assignment for each cell of a short array.
    fn fill(&mut self, initialiser: &Expression) -> Result<Vec<Node>> {
        let (array, list, tokens) =
            (&initialiser.operands[0], &initialiser.operands[1], &initialiser.tokens);
        let is_flat = array.ty.element().is_some_and(|cell| cell.arithmetic().is_some());
        let (Form::List, true, Some(length @ ..LEAST_SIZE)) =
            (&list.form, is_flat, array.ty.length())
        else {
            return self.refuse(obstacle::INITIALISER, tokens);
        };
        let integer = |value: i64| build::integer(value.into(), Type::I32, tokens.clone());
        let each = (0..length).map(|at| {
            let value = self.pure(list.operands.get(at as usize).unwrap_or(&integer(0)))?;
            let cell = build::node(Form::Index, vec![array.clone(), integer(at)], tokens.clone());
            Ok(assignment(&cell, value, tokens))
        });
        each.collect()
    }

    fn header(&mut self, header: &Header, tokens: &Tokens) -> Result<Header> {
        let Header { start, test, step } = counting_down(header).unwrap_or_else(|| header.clone());
        let Some(test) = test else {
            return self.refuse(obstacle::ENDLESS, &(tokens.start..tokens.start + 1));
        };
        let mut all = |nodes: &[Node]| -> Result<Vec<Node>> {
            Ok(nodes.iter().map(|node| self.effects(node)).collect::<Result<Vec<_>>>()?.concat())
        };
        let (start, step) = (all(&start)?, all(&step)?);
        Ok(Header { start, test: Some(self.pure(&test)?), step })
    }

    /// A pointer's initialiser stands for it only while nothing that it reads is changed.
    fn check_fixed(&self, address: &Expression, scope: &[Statement]) -> Result<()> {
        let written: HashSet<_> =
            scope.iter().flat_map(Statement::targets).map(|it| it.base_key()).collect();
        let parents =
            address.parts().into_iter().filter(|part| !matches!(part.form, Form::Address));
        let mut reads =
            parents.flat_map(|part| &part.operands).filter(|it| it.ty.arithmetic().is_some());
        match reads.find(|read| read.base_key().is_some() && written.contains(&read.base_key())) {
            Some(read) => Err(self.context.file.unit.refusal(
                &read.tokens,
                "this changes while the pointer that was computed from it is in use",
                "store the offset in a variable of its own first",
            )),
            None => Ok(()),
        }
    }
}

fn assignment(target: &Node, value: Node, tokens: &Tokens) -> Node {
    build::node(Form::Assign, vec![target.clone(), value], tokens.clone())
}

fn evaluations(nodes: Vec<Node>, tokens: &Tokens) -> impl Iterator<Item = Statement> {
    nodes.into_iter().map(|node| Statement::simple(Shape::Expression(node), tokens.clone()))
}

/// Whether it is `if (...) continue;`.
fn skips(choice: &Statement) -> bool {
    matches!(&choice.inner[..], [arm] if matches!(arm.unwrapped().shape, Shape::Continue))
}

/// `for (i = n; i-- > 0;)` as `for (i = n - 1; i + 1 > 0; i--)`.
fn counting_down(header: &Header) -> Option<Header> {
    let ([start], Some(test), []) = (&header.start[..], &header.test, &header.step[..]) else {
        return None;
    };
    let compares = matches!(test.form, Form::Binary(operator) if operator.compares());
    let step = if compares { &test.operands[0] } else { test };
    let ((counter, next), (set, first)) = (step.as_assignment()?, start.as_assignment()?);
    let falls =
        matches!((&step.form, &next.form), (Form::Postfix, Form::Binary(BinaryOp::Subtract)));
    let is_plain = counter.ty.integer().is_some_and(|ty| ty != Type::Bool) && counter.is_same(set);
    let symbol = counter.as_name().filter(|_| falls && is_plain)?;
    let by_one = |operator, value: Node| {
        build::cast(build::binary(operator, value, next.operands[1].clone()), &counter.ty)
    };
    let before = by_one(BinaryOp::Add, counter.clone());
    let test = match compares {
        true if test.operands[1].mentions(symbol) => return None,
        true => build::rebuilt(test, vec![before, test.operands[1].clone()]),
        false => before,
    };
    let first = by_one(BinaryOp::Subtract, build::cast(first.clone(), &counter.ty));
    Some(Header {
        start: vec![assignment(counter, first, &start.tokens)],
        test: Some(test),
        step: vec![step.clone()],
    })
}
