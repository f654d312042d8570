//! `for` loops: levels where their iterations are affine, and else loops within one statement.

use std::rc::Rc;

use super::number::Number;
use super::value::constant;
use super::{Lowering, Result};

use crate::frontend::final_value::Exit;
use crate::frontend::requirement::Reach;
use crate::frontend::shared::syntax::{Expression, Header, Node, Statement, Symbol};
use crate::ir::{Action, Affine, BinaryOp, Condition, Expr, ExprKind, Type, unused_name};

const MOST_LOOPS: usize = 16;

/// An affine loop around the statement at hand.
pub(super) struct OpenLoop {
    /// The id of its counter.
    pub symbol: usize,
    pub name: String,
    /// The counter, in terms of the loop's level.
    pub value: Affine,
    /// Whether that is known to lie within the counter's type.
    pub is_exact: bool,
    number: usize,
}

/// A loop that sets one counter, tests it and steps it.
struct Counting<'a> {
    counter: &'a Node,
    symbol: &'a Rc<Symbol>,
    first: &'a Node,
    next: &'a Node,
    test: &'a Node,
}

/// The values of an affine loop's level.
struct Course {
    /// The counter, in terms of the level.
    value: Affine,
    body: Condition,
    exit: Condition,
}

impl Lowering<'_> {
    /// Whether each loop that sets the variable may have a copy of its own.
    pub(super) fn is_private(&self, symbol: &Rc<Symbol>) -> bool {
        let is_own = self.context.is_own(symbol);
        symbol.ty.arithmetic().is_some()
            && !self.loose.contains(&symbol.id)
            && (is_own || !self.context.outlives(symbol, true))
    }

    pub(super) fn for_loop(&mut self, header: &Header, statement: &Statement) -> Result<()> {
        for counter in header.counters() {
            if self.is_private(counter) {
                self.declare(counter, &statement.tokens)?;
            }
        }
        let mut start: Vec<_> = header.start.iter().collect();
        if let Some((position, counting)) =
            counting(header, statement).filter(|_| self.nested.is_none())
        {
            let own = start.remove(position);
            start.iter().try_for_each(|other| self.assign(other, &other.tokens))?;
            let before = self.known.clone();
            if let Some(course) = self.commit(|it| it.course(&counting, statement)) {
                return self.affine_loop(&counting, course, statement);
            }
            (self.known, start) = (before, vec![own]);
        }
        let then = self.collect(|it| {
            start.iter().try_for_each(|start| it.assign(start, &start.tokens))?;
            it.forget(statement);
            let test =
                header.test.as_ref().map_or(Ok(constant(1, Type::I32)), |test| it.value(test))?;
            let body = it.collect(|it| {
                it.statement(&statement.inner[0])?;
                header.step.iter().try_for_each(|step| it.assign(step, &step.tokens))
            })?;
            it.emit(Action::While { test, body }, &statement.tokens)
        })?;
        self.forget(statement);
        if self.nested.is_some() || then.len() == 1 {
            return then.into_iter().try_for_each(|action| self.emit(action, &statement.tokens));
        }
        self.emit(
            Action::If { test: constant(1, Type::I32), then, otherwise: Vec::new() },
            &statement.tokens,
        )
    }

    fn open(&mut self, symbol: &Symbol, value: Affine, is_exact: bool) {
        let name = unused_name(&symbol.name, |name| {
            self.loops.iter().any(|it| it.name == name)
                || name != symbol.name && self.context.file.names.contains(name)
        });
        self.loops.push(OpenLoop {
            symbol: symbol.id,
            name,
            value,
            is_exact,
            number: self.loop_count,
        });
    }

    /// Reads something with the counter at `value`, and gives what that needs, not yet required.
    fn with_counter<T>(
        &mut self,
        symbol: &Symbol,
        value: &Affine,
        reading: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Option<(T, Vec<(Reach, Condition)>)> {
        let is_exact = symbol.ty.integer().is_some_and(|ty| !self.wraps(ty));
        self.open(symbol, value.clone(), is_exact);
        self.deferred = Some(Vec::new());
        let answer = reading(self);
        self.loops.pop();
        let needs = self.deferred.take();
        answer.zip(needs)
    }

    fn course(&mut self, counting: &Counting, statement: &Statement) -> Option<Course> {
        let Counting { counter, symbol, first, next, test } = *counting;
        let (ty, depth) = (counter.ty.integer().filter(|ty| *ty != Type::Bool)?, self.loops.len());
        let level = Affine::level(depth);
        let first = self.number_as(first, ty)?;
        let is_tame = !self.wraps(ty) && next.ty.integer() == Some(ty);
        let first = if self.wraps(ty) { first } else { self.exact(first)? };
        self.forget(&statement.inner[0]);

        let (next, _) = self.with_counter(symbol, &level, |it| it.number(next))?;
        let step = self.constant(&(next.single()? - &(&level).into())).filter(|step| *step != 0)?;
        let (value, stride) = (level.clone() * step.signum(), step.abs());
        let at_counter = Number::new(value.clone(), ty);
        let onward = if step > 0 { BinaryOp::GreaterEqual } else { BinaryOp::LessEqual };
        let is_first = self.compare(BinaryOp::Equal, &at_counter, &first)?;
        let mut course = self.compare(onward, &at_counter, &first)?;
        if stride > 1 {
            let in_step = first.cases.iter().map(|(case, first)| {
                Some(
                    Condition::equal((value.clone() - first.as_affine()?).modulo(stride), 0) & case,
                )
            });
            course = course & Condition::any(in_step.collect::<Option<Vec<_>>>()?);
        }

        let on_course =
            Reach { iterations: self.reach.iterations.clone() & &course, ..self.reach.clone() };
        let ((holds, lands), needs) = self.within(on_course.clone(), |it| {
            it.with_counter(symbol, &value, |it| it.loop_test(test, depth))
        })?;
        let shifted = |by: i64| holds.map(&|it| it.with(depth, &(level.clone() + by)));
        // The iterations are those where the test holds only if it never holds again once it fails.
        let resumes = on_course.iterations & !holds.clone() & shifted(stride);
        holds.bounds(depth).1.or((holds == Condition::FALSE).then(|| 0.into()))?;
        self.ask(|solver| solver.proves(&resumes, &Condition::FALSE)).filter(|never| *never)?;

        let tested = course.clone() & (is_first | shifted(-stride));
        let (body, exit) = (course & &holds, tested.clone() & !holds);
        for (reach, need) in needs {
            self.within(Reach { iterations: reach.iterations & &tested, ..reach }, |it| {
                it.require(need)
            })?;
        }
        let along = |part: &Condition| Reach {
            iterations: self.reach.iterations.clone() & part,
            ..self.reach.clone()
        };
        let (in_body, at_exit) = (along(&body), along(&exit));
        self.within(at_exit.clone(), |it| it.require(lands))?;
        let unchecked = Number { is_exact: is_tame, ..at_counter };
        self.within(in_body, |it| it.exact(unchecked.clone()))?;
        if !self.wraps(ty) {
            self.within(at_exit, |it| it.exact(unchecked))?;
        }
        Some(Course { value, body, exit })
    }

    /// The test, with `!=` read as the counter's not having passed its end, and what must then
    /// hold where the loop stops.
    fn loop_test(&mut self, test: &Expression, level: usize) -> Option<(Condition, Condition)> {
        let holds = self.condition(test)?;
        if let [Condition::NonNegative(a), Condition::NonNegative(b)] = holds.disjuncts()
            && a.clone() + b == (-2).into()
        {
            let short = if a.slope(level)? < 0 { a } else { b };
            return Some((Condition::at_most(0, short), Condition::equal(short, -1)));
        }
        Some((holds, Condition::TRUE))
    }

    fn affine_loop(
        &mut self,
        counting: &Counting,
        course: Course,
        statement: &Statement,
    ) -> Result<()> {
        let Course { value, body, exit } = course;
        if self.loops.len() == MOST_LOOPS {
            let message = format!("a region cannot have loops more than {MOST_LOOPS} deep");
            return self.refuse(&counting.test.tokens, message, "mark only the inner loops");
        }
        self.loop_count += 1;
        self.open(counting.symbol, value.clone(), true);
        let numbers = self.loops.iter().map(|open| open.number).collect();
        let exit = Exit { loops: numbers, points: exit & &self.domain, value };
        let outer = self.domain.clone();
        self.domain = body.clone() & &outer;
        let reach = Reach { iterations: body & &self.reach.iterations, ..self.reach.clone() };
        self.within(reach, |it| it.statement(&statement.inner[0]))?;
        self.loops.pop();
        (self.domain, self.shared) = (outer, self.shared.min(self.loops.len()));
        self.forget(statement);
        if self.is_private(counting.symbol) { Ok(()) } else { self.leave(counting, exit) }
    }

    /// Sees to the value that a loop leaves in a counter that is not its own.
    fn leave(&mut self, counting: &Counting, exit: Exit) -> Result<()> {
        let Counting { counter, symbol, .. } = *counting;
        if self.guard.is_some() {
            self.next.stored.insert(symbol.name.clone());
        }
        if !self.choices.stored.contains(&symbol.name) {
            let object = self.scalar(counter)?;
            self.exits.entry(object).or_default().push(exit);
            return Ok(());
        }
        let (outer, depth, ty) = (self.domain.clone(), self.loops.len(), self.type_of(counter)?);
        for (case, last) in self.ask(|_| exit.points.last(depth, depth + 1)).unwrap_or_default() {
            let value = Expr { kind: ExprKind::Index(exit.value.with(depth, &last[0])), ty };
            let target = self.cell(counter, true)?;
            self.domain = case & &outer;
            self.emit(Action::Assign { target, value }, &counting.test.tokens)?;
        }
        self.domain = outer;
        Ok(())
    }
}

/// The parts of a loop whose body leaves its counter alone, and which of its starts sets that.
fn counting<'a>(header: &'a Header, statement: &Statement) -> Option<(usize, Counting<'a>)> {
    let ([step], Some(test)) = (&header.step[..], &header.test) else { return None };
    let (counter, next) = step.as_assignment()?;
    let symbol = counter.as_name().filter(|it| header.counters().any(|set| set.id == it.id))?;
    let position = header.start.iter().position(|start| start.operands[0].is_same(counter))?;
    let first = &header.start[position].operands[1];
    // The other starts run before this one.
    let mut later = header.start[position + 1..].iter().map(|start| start.operands[0].base_key());
    let overtakes = later.any(|key| first.parts().iter().any(|part| part.base_key() == key));
    let is_changed = statement.inner[0].targets().any(|target| target.is_same(counter));
    (!overtakes && !is_changed)
        .then_some((position, Counting { counter, symbol, first, next, test }))
}
