//! Statements and constructs. One that cannot be read becomes an obstacle.

use super::{Reader, Result, logical, refused};
use crate::frontend::fortran::obstacle;
use crate::frontend::fortran::outline::Line;
use crate::frontend::fortran::term::Cursor;
use crate::frontend::shared::build;
use crate::frontend::shared::lex::{lex, lists};
use crate::frontend::shared::obstacle::{DEEP, MOST_NESTING, Obstacle};
use crate::frontend::shared::syntax::{Form, Node, Shape, Statement};
use crate::frontend::shared::types::CType;
use crate::ir::{Type, UnaryOp};

const CLOSING: &str = "enddo else elseif endif endselect endblock endassociate endwhere endforall";
/// These belong to the loop before them.
const CLOSING_PRAGMAS: [&str; 5] =
    ["omp end parallel do", "omp end do", "omp end simd", "omp enddo", "omp end loop"];

/// The statement without its closing `;`, so that no region can end with it: it is only a part of
/// what its lines say.
pub fn uncut(mut statement: Statement) -> Statement {
    let whole = statement.tokens.clone();
    statement.tokens.end = whole.end.saturating_sub(1).max(whole.start);
    let shorten = |inner: Statement| if inner.tokens == whole { uncut(inner) } else { inner };
    if !matches!(statement.shape, Shape::Block) || statement.inner.len() > 1 {
        statement.inner = statement.inner.into_iter().map(shorten).collect();
    }
    statement
}

impl<'a> Reader<'a, '_> {
    /// All statements of the procedure.
    pub(super) fn body(&mut self) -> Vec<Statement> {
        let mut statements = self.list();
        while let Some(stray) = self.take() {
            statements.push(Statement::simple(
                Shape::Refused(obstacle::UNREADABLE),
                stray.tokens.clone(),
            ));
            statements.extend(self.list());
        }
        statements
    }

    fn take(&mut self) -> Option<&'a Line<'a>> {
        let line = self.lines.split_off_first()?;
        self.ending = line.label.filter(|it| self.loops.iter().any(|open| open.label == Some(*it)));
        self.end = line.tokens.end;
        Some(line)
    }

    /// Takes the next line, if it has this keyword.
    pub(super) fn close(&mut self, keyword: &str) -> Option<&'a Line<'a>> {
        self.lines.first().filter(|line| line.keyword() == keyword).and_then(|_| self.take())
    }

    /// The statements up to the end of the innermost construct.
    pub(super) fn block(&mut self) -> Statement {
        let (start, inner) = (self.end, self.list());
        Statement::block(inner, start..self.end)
    }

    fn list(&mut self) -> Vec<Statement> {
        let mut statements: Vec<Statement> = Vec::new();
        while self.ending.is_none()
            && self.lines.first().is_some_and(|line| !lists(CLOSING, line.keyword()))
            && let Some(line) = self.take()
        {
            let closes = |text: &str| CLOSING_PRAGMAS.iter().any(|it| text.starts_with(it));
            if let Some(last) = statements.last_mut().filter(|_| line.pragma().is_some_and(closes))
            {
                last.tokens.end = line.tokens.end;
                continue;
            }
            let is_target = self.ending.is_none() && self.land(line, &mut statements);
            if line.keyword() != "continue" {
                let mut statement = self.statement(line);
                statement.tokens.start += usize::from(is_target);
                statements.push(if self.ending.is_some() { uncut(statement) } else { statement });
            }
        }
        statements
    }

    /// Whether something jumps to the line. If that is one `if (...) goto` among the statements so
    /// far, those after it go under the opposite test. Any other jump leaves an obstacle.
    fn land(&mut self, line: &Line, statements: &mut Vec<Statement>) -> bool {
        let jumps =
            line.label.filter(|_| line.keyword() != "format").and_then(|it| self.jumps.get(&it));
        let Some(jumps) = jumps else { return false };
        let skips = |it: &Statement| match (&it.shape, &it.inner[..], &jumps[..]) {
            (Shape::If(test), [goto], [at]) if goto.tokens == (at - 1..at + 2) => {
                matches!(goto.shape, Shape::Refused(obstacle::GOTO)).then(|| test.clone())
            }
            _ => None,
        };
        let found = statements.iter().enumerate().find_map(|(at, it)| Some((at, skips(it)?)));
        match found.filter(|_| line.keyword() == "continue") {
            Some((at, test)) => {
                let skipped = statements.split_off(at + 1);
                let choice = &mut statements[at];
                let rest = Statement::block(skipped, choice.tokens.end..line.tokens.start);
                let (form, tokens) = (Form::Unary(UnaryOp::Not), test.tokens.clone());
                choice.shape =
                    Shape::If(build::typed(form, vec![test], logical(Type::I32), tokens));
                (choice.inner, choice.tokens.end) = (vec![rest], line.tokens.end);
            }
            None => {
                let label = line.tokens.start..line.tokens.start + 1;
                statements.push(Statement::simple(Shape::Refused(obstacle::LABEL), label));
            }
        }
        true
    }

    /// The statement or the construct that a line starts, after what it needs to run first.
    fn statement(&mut self, line: &Line<'a>) -> Statement {
        let outer = std::mem::take(&mut self.prelude);
        (self.depth, self.steps) = (self.depth + 1, 0);
        let read = if self.depth > MOST_NESTING {
            Err((DEEP, line.tokens.clone()))
        } else {
            self.readable(line)
        };
        self.depth -= 1;
        let mut prelude = std::mem::replace(&mut self.prelude, outer);
        let tokens = line.tokens.start..self.end;
        let statement = match read {
            Ok(statement) if prelude.is_empty() => statement,
            Ok(statement) => {
                prelude.push(statement);
                let parts =
                    prelude.into_iter().map(|it| uncut(Statement { tokens: tokens.clone(), ..it }));
                Statement::block(parts.collect(), tokens.clone())
            }
            Err(stuck) => Statement::simple(Shape::Expression(refused(stuck)), tokens.clone()),
        };
        match line.name {
            Some(name) => Statement {
                shape: Shape::Label(name.into()),
                inner: vec![uncut(statement)],
                tokens,
            },
            None => statement,
        }
    }

    fn readable(&mut self, line: &Line<'a>) -> Result<Statement> {
        let innermost = self.loops.last();
        let is_bare = line.after_parentheses(1) == line.words.len();
        let shape = match line.keyword() {
            _ if let Some(text) = line.pragma() => self.pragma(text),
            _ if line.is_assignment() && !self.formulas.contains_key(line.word(0)) => {
                return self.assignment(line);
            }
            "do" => return Ok(self.do_loop(line)),
            "if" | "elseif" => return Ok(self.choice(line)),
            "call" => return Ok(self.call(line)),
            "select" => return Ok(self.construct(line, "endselect", obstacle::SELECT)),
            "block" => return Ok(self.construct(line, "endblock", obstacle::SCOPE)),
            "associate" => return Ok(self.construct(line, "endassociate", obstacle::SCOPE)),
            masked @ ("where" | "forall") => {
                if is_bare {
                    self.construct(line, &format!("end{masked}"), obstacle::MASKED);
                }
                Shape::Refused(obstacle::MASKED)
            }
            "cycle"
                if line.words.len() == 1
                    || innermost.is_some_and(|it| it.name == Some(line.word(1))) =>
            {
                Shape::Continue
            }
            "goto" if self.ends_iteration(line) => Shape::Continue,
            "continue" => Shape::Block,
            "return" => Shape::Return(None),
            "cycle" => Shape::Refused(obstacle::OUTER_CYCLE),
            "goto" => Shape::Refused(obstacle::GOTO),
            "exit" => Shape::Refused(obstacle::EXIT),
            _ => Shape::Refused(obstacle::STATEMENT),
        };
        Ok(Statement::simple(shape, line.tokens.start..self.end))
    }

    fn pragma(&mut self, text: &str) -> Shape {
        if text.starts_with("omp ") && text.contains("workshare") {
            self.is_shared_work = !text.starts_with("omp end");
        }
        for word in lex(text.as_bytes()) {
            let value = self
                .entry(&word.text)
                .and_then(|(_, entry)| entry.value.filter(|_| entry.has("PARAMETER")));
            self.notes.constants.extend(value.map(|value| ((self.end - 1, word.text), value)));
        }
        if text.starts_with('$') {
            Shape::Refused(obstacle::OPENMP)
        } else {
            Shape::Pragma(text.into())
        }
    }

    /// Whether a `goto` leads to the end of the innermost loop, where nothing more is done.
    fn ends_iteration(&self, goto: &Line) -> bool {
        let Some(label) = self.loops.last().and_then(|it| it.label) else { return false };
        let end = self.lines.iter().find(|it| it.label == Some(label));
        goto.word(1).parse() == Ok(label)
            && end.is_some_and(|it| lists("continue enddo", it.keyword()))
    }

    fn test(&mut self, line: &Line<'a>) -> Result<Node> {
        let mut cursor = Cursor::new(line, 1);
        cursor.expect("(")?;
        let test = cursor.term()?;
        cursor.expect(")")?;
        self.value(&test, &[])
    }

    fn choice(&mut self, line: &Line<'a>) -> Statement {
        let test = self.test(line).unwrap_or_else(refused);
        let rest = line.from(line.after_parentheses(1));
        let mut inner =
            vec![if rest.keyword() == "then" { self.block() } else { self.statement(&rest) }];
        if rest.keyword() == "then" {
            if let Some(next) = self.close("elseif") {
                inner.push(uncut(self.statement(next)));
            } else {
                inner.extend(self.close("else").map(|_| self.block()));
                self.close("endif");
            }
        }
        Statement { shape: Shape::If(test), inner, tokens: line.tokens.start..self.end }
    }

    /// A construct that no region may contain, though it may contain regions.
    fn construct(&mut self, line: &Line, closing: &str, why: Obstacle) -> Statement {
        self.scopes += 1;
        let inner = vec![self.block()];
        self.scopes -= 1;
        self.close(closing);
        Statement { shape: Shape::Refused(why), inner, tokens: line.tokens.start..self.end }
    }

    /// An obstacle, and after it the call, whose constant arguments are hints for the callee's sizes.
    fn call(&mut self, line: &Line<'a>) -> Statement {
        let terms = Cursor::new(line, 2).arguments().unwrap_or_default();
        let arguments =
            terms.iter().map(|it| self.value(it, &[]).unwrap_or_else(refused)).collect();
        self.prelude.clear();
        let tokens = &line.tokens;
        let call = build::typed(
            Form::Call(line.word(1).into()),
            arguments,
            CType::UNKNOWN,
            tokens.clone(),
        );
        let shapes = [Shape::Refused(obstacle::CALL), Shape::Expression(call)];
        Statement::block(
            shapes.map(|it| Statement::simple(it, tokens.clone())).into(),
            tokens.clone(),
        )
    }
}
