//! Finds the bounds of each loop, and the tests that those leave to its statements.
//!
//! Every loop of the schedule becomes exactly one loop here. The legality of jamming rests on that,
//! and isl's own generator, which splits and drops loops, would not keep to it.

use std::ops::Range;

use itertools::Itertools;

use super::program::Program;
use super::{Error, Result};
use crate::ir::{self, Affine, Bound, Condition, Reference, Term, VariableId};

/// Loops and statements in sequence.
#[derive(Debug, Default)]
pub struct Body {
    pub registers: Vec<VariableId>,
    /// Each runs where its condition holds.
    pub items: Vec<(Condition, Item)>,
}

#[derive(Debug)]
pub enum Item {
    Loop(Box<Loop>),
    Task(usize),
}

#[derive(Debug)]
pub struct Loop {
    pub mode: ir::Loop,
    pub first: Bound,
    pub last: Bound,
    pub step: i64,
    /// A value that every iteration is whole steps from.
    pub offset: Affine,
    pub body: Body,
}

impl Loop {
    /// Every reference in the body, if that holds no loop and runs whole in each iteration.
    pub fn unconditional_references<'a>(&self, program: &'a Program) -> Option<Vec<Reference<'a>>> {
        let each = self.body.items.iter().map(|(guard, item)| match item {
            Item::Task(task) if *guard == Condition::TRUE => Some(program.references(*task)),
            _ => None,
        });
        Some(each.collect::<Option<Vec<_>>>()?.concat())
    }

    /// The first value from `first` on that is whole steps from `offset`.
    pub fn start(&self, first: &Bound, offset: &Affine) -> Bound {
        first.map(&|value| (value.clone() - offset).ceil_div(self.step) * self.step + offset)
    }
}

pub fn scan(program: &Program) -> Result<Body> {
    body(program, 0..program.schedule.leaves.len(), 0, &program.schedule.known)
}

fn body(program: &Program, span: Range<usize>, level: usize, context: &Condition) -> Result<Body> {
    let leaves = &program.schedule.leaves;
    let declared =
        leaves[span.clone()].iter().flat_map(|leaf| &program.tasks[leaf.number].declares);
    let registers =
        declared.filter(|(depth, _)| *depth == level).map(|(_, register)| *register).collect();
    let mut items = Vec::new();
    for branch in program.schedule.branches(span, level) {
        let leaf = &leaves[branch.start];
        if leaf.depth() > level {
            items.extend(scan_loop(program, branch, level, context)?);
        } else if (leaf.domain.clone() & context).is_satisfiable()? {
            items.push((leaf.domain.given(context)?, Item::Task(leaf.number)));
        }
    }
    Ok(Body { registers, items })
}

/// What all of a loop's leaves require of it that a shadow loses, as in `i < 4 * floor(n / 4)`.
fn floored_limits(
    program: &Program,
    leaf: usize,
    level: usize,
    context: &Condition,
) -> Result<Condition> {
    let is_floor = |(term, _): &(Term, i64)| matches!(term, Term::Floor(..));
    let is_limit = |part: &&Condition| match part {
        Condition::NonNegative(value) | Condition::Zero(value) => {
            value.depth() <= level + 1
                && value
                    .slope(level)
                    .is_some_and(|slope| slope == 0 || matches!(part, Condition::NonNegative(_)))
                && value.terms().iter().any(is_floor)
                && program.domains(leaf, level).all(|domain| domain.conjuncts().contains(part))
        }
        _ => false,
    };
    let mut limits = Condition::TRUE;
    for part in program.domains(leaf, level).take(1).flat_map(Condition::conjuncts).filter(is_limit)
    {
        if !context.implies(part)? {
            limits = limits & part;
        }
    }
    Ok(limits)
}

fn scan_loop(
    program: &Program,
    span: Range<usize>,
    level: usize,
    context: &Condition,
) -> Result<Option<(Condition, Item)>> {
    let outer = &program.schedule.leaves[span.start].loops;
    let mode = outer[level].clone();
    let shadows: Vec<_> = program
        .domains(span.start, level)
        .unique()
        .map(|domain| domain.shadow(level + 1))
        .try_collect()?;
    let reached = Condition::any(shadows);
    if !(reached.clone() & context).is_satisfiable()? {
        return Ok(None);
    }
    let hull = if reached.disjuncts().len() > 1 { reached.hull()? } else { reached.clone() };
    let limits = hull.given(context)? & floored_limits(program, span.start, level, context)?;
    let (range, guard) = limits.partition(|part| part.uses(level));
    let ((first, last), (loosest_first, loosest_last)) =
        (range.bounds(level), reached.bounds(level));
    let Some((first, last)) = first.or(loosest_first).zip(last.or(loosest_last)) else {
        return Err(Error::Unbounded(format!("loop {}", mode.name)));
    };
    let (mut step, mut offset) = program.stride(span.start, level)?;
    if mode.curve.is_some() || (0..level).any(|wide| outer[wide].width() > 1 && offset.uses(wide)) {
        // A curve takes no steps, and iterations that run together would be out of step.
        (step, offset) = (1, Affine::default());
    }
    let variable = Affine::level(level);
    let inside =
        first.at_most(&(&variable).into()) & Bound::from(&variable).at_most(&last) & &guard;
    let inside =
        inside.convex_part() & Condition::equal((variable - &offset).modulo(step), 0) & context;
    let body = body(program, span, level + 1, &inside)?;
    Ok(Some((guard, Item::Loop(Box::new(Loop { mode, first, last, step, offset, body })))))
}
