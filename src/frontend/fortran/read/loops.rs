//! `do` loops, as C's `for` with bounds that are evaluated once.

use super::assignment::assignment;
use super::statement::uncut;
use super::variable::cell_type;
use super::{Reader, Result, binary, integer, refused};
use crate::frontend::fortran::obstacle;
use crate::frontend::fortran::outline::Line;
use crate::frontend::fortran::term::{Cursor, Sort, Term};
use crate::frontend::shared::build;
use crate::frontend::shared::syntax::{Header, Node, Shape, Statement};
use crate::frontend::shared::unit::Tokens;
use crate::ir::BinaryOp::{Add, And, Greater, GreaterEqual, Less, LessEqual, Or};
use crate::ir::Type;

/// A loop around the line at hand.
pub struct OpenLoop<'a> {
    /// The label of its last statement.
    pub label: Option<u32>,
    pub name: Option<&'a str>,
}

/// A counter, its first and last value, and its step.
type Control = (Node, [Node; 2], Option<Node>);

impl<'a> Reader<'a, '_> {
    pub(super) fn do_loop(&mut self, line: &Line<'a>) -> Statement {
        let label = line.word(1).parse().ok();
        let mut cursor = Cursor::new(line, 1 + usize::from(label.is_some()));
        cursor.takes(",");
        let outer = self.bound.len();
        let controls = match (line.word(cursor.at), line.word(cursor.at + 1)) {
            (_, "=") => self.control(&mut cursor).map(|control| (vec![control], None)),
            ("concurrent", "(") => self.concurrent(line, cursor.at + 2),
            _ => Err((obstacle::WHILE, line.tokens.clone())),
        };
        self.loops.push(OpenLoop { label, name: line.name });
        let mut body = self.block();
        if self.ending.is_none() {
            self.close("enddo");
        }
        self.loops.pop();
        self.bound.truncate(outer);
        self.ending =
            self.ending.filter(|it| self.loops.iter().any(|open| open.label == Some(*it)));

        let tokens = line.tokens.start..self.end;
        let (controls, mask) = controls.unwrap_or_else(|stuck| {
            let stuck = refused(stuck);
            (vec![(stuck.clone(), [stuck.clone(), stuck], None)], None)
        });
        if let Some(mask) = mask {
            body = Statement {
                shape: Shape::If(mask),
                tokens: body.tokens.clone(),
                inner: vec![body],
            };
        }
        // Any order will do for `do concurrent`. This is gfortran's.
        controls.into_iter().fold(body, |body, (counter, ends, step)| {
            self.counting(&counter, ends, step, uncut(body), &tokens)
        })
    }

    fn control(&mut self, cursor: &mut Cursor<'_, 'a>) -> Result<Control> {
        let name = cursor.term()?;
        let counter = self.value(&name, &[])?;
        if counter.ty.arithmetic().is_some_and(Type::is_float) {
            return Err((obstacle::REAL_COUNTER, name.tokens));
        }
        let mut after = |sign| cursor.expect(sign).and_then(|()| self.value(&cursor.term()?, &[]));
        let ends = [after("=")?, after(",")?];
        let step = if cursor.takes(",") { Some(self.value(&cursor.term()?, &[])?) } else { None };
        cursor.expect("").map(|()| (counter, ends, step))
    }

    /// The indices, which hide the variables of their names, and the mask.
    fn concurrent(
        &mut self,
        line: &Line<'a>,
        start: usize,
    ) -> Result<(Vec<Control>, Option<Node>)> {
        let mut cursor = Cursor::new(line, start);
        let parts = cursor.rest_of_arguments()?;
        cursor.expect("")?;
        let (mut controls, mut mask) = (Vec::new(), None);
        for part in &parts {
            match (part.sort, &part.parts[..]) {
                (Sort::Keyword(name), [Term { sort: Sort::Triplet, parts, .. }]) => {
                    let ty = self
                        .entry(name)
                        .map_or(self.default_integer().into(), |it| cell_type(it.1));
                    let ends = [self.value(&parts[0], &[])?, self.value(&parts[1], &[])?];
                    let step = (parts[2].sort != Sort::Omitted).then(|| self.value(&parts[2], &[]));
                    let index = self.temporary(name.into(), ty, &line.tokens);
                    self.bound.push((name, index.clone()));
                    controls.push((index, ends, step.transpose()?));
                }
                _ => {
                    let before = self.prelude.len();
                    mask = Some(self.value(part, &[])?);
                    if self.prelude.len() > before {
                        return Err((obstacle::INTRINSIC, part.tokens.clone()));
                    }
                }
            }
        }
        Ok((controls, mask))
    }

    /// A loop. A bound or a step that its body may change is copied first.
    pub(super) fn counting(
        &mut self,
        counter: &Node,
        [first, last]: [Node; 2],
        step: Option<Node>,
        body: Statement,
        tokens: &Tokens,
    ) -> Statement {
        let step = step.unwrap_or_else(|| integer(1, &counter.tokens));
        let changed: Vec<_> =
            body.targets().chain([counter]).filter_map(|it| it.base_key()).collect();
        let mut start = Vec::new();
        let [last, step] = [("last", last), ("step", step)].map(|(stem, value)| {
            let value = build::cast(value, &counter.ty);
            if !value.names().any(|name| changed.iter().any(|(id, _)| *id == name.id)) {
                return value;
            }
            let copy = self.fresh(stem, counter.ty.clone(), tokens);
            start.push(assignment(&copy, &value));
            copy
        });
        start.push(assignment(counter, &first));
        let zero = integer(0, &counter.tokens);
        let [rising, falling] = [LessEqual, GreaterEqual].map(|it| binary(it, counter, &last));
        let test = match step.constant {
            Some(0..) => rising,
            Some(_) => falling,
            None => {
                let where_step = |sign, test| binary(And, &binary(sign, &step, &zero), test);
                binary(Or, &where_step(Greater, &rising), &where_step(Less, &falling))
            }
        };
        let step = vec![assignment(counter, &binary(Add, counter, &step))];
        let shape = Shape::For(Header { start, test: Some(test), step });
        Statement { shape, inner: vec![body], tokens: tokens.clone() }
    }
}
