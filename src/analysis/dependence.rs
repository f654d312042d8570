//! Which instances of statements touch the same cell, and in which order the source runs them.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use itertools::Itertools;

use super::lifetime::{Lifetime, lifetimes};
use super::reduction::Reduction;
use crate::ir::{Access, Affine, Condition, Leaf, Reference, Region, VariableId};
use crate::isl::Result;

/// Pairs of instances that touch one cell, at least one of them to write it.
#[derive(Debug, Clone, PartialEq)]
pub struct Dependence {
    /// The statement that the source text runs first.
    pub source: usize,
    /// The one that it runs later.
    pub sink: usize,
    /// The cell, in terms of the source's counters.
    pub source_access: Access,
    /// The cell, in terms of the sink's counters.
    pub sink_access: Access,
    /// Which of them write.
    pub kind: Kind,
    /// The level of the loop that carries it, if one does.
    pub carrier: Option<usize>,
    /// What breaking it would take.
    pub strength: Strength,
    /// Over the source's counters and then the sink's. Their domains are left out.
    pairs: Condition,
}

/// Which ends of a dependence write.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A write, then a read.
    Flow,
    /// A read, then a write.
    Anti,
    /// Two writes.
    Output,
}

/// What it takes to break a dependence and keep the result.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    /// Nothing would do.
    Value,
    /// Nothing, as long as the two do not run at once: they are terms of a reduction.
    Reduction,
    /// A buffer for each [`Lifetime`] of the variable.
    Storage,
}

impl Dependence {
    /// The variable.
    pub fn variable(&self) -> VariableId {
        self.source_access.variable
    }

    /// The pairs of iterations of two leaves, over the source's levels and then the sink's.
    pub fn between(&self, source: &Leaf, sink: &Leaf) -> Condition {
        let later = sink.counters.iter().map(|counter| counter.shift_levels(0, source.depth()));
        let counters = source.counters.iter().cloned().chain(later).collect_vec();
        self.pairs.substitute(&counters)
            & &source.domain
            & sink.domain.shift_levels(0, source.depth())
    }

    /// The least and greatest distance along each loop that the two share in the source, where
    /// those are constants.
    pub fn distances(&self, region: &Region) -> Result<Vec<(Option<i64>, Option<i64>)>> {
        let (source, sink) =
            (&region.schedule.leaves[self.source], &region.schedule.leaves[self.sink]);
        let pairs = self.between(source, sink);
        (0..region.schedule.shared(self.source, self.sink))
            .map(|level| {
                pairs
                    .constant_range(&(Affine::level(source.depth() + level) - Affine::level(level)))
            })
            .collect()
    }
}

/// A region's dependences, worked out as they are asked for.
#[derive(Debug)]
pub struct Dependences {
    region: Rc<Region>,
    reassociate: bool,
    /// For each statement, the variables it touches and those it writes.
    touched: Vec<(BTreeSet<VariableId>, BTreeSet<VariableId>)>,
    lifetimes: Vec<OnceCell<Result<Vec<Lifetime>>>>,
    known: RefCell<ByStatements>,
    ignored: Vec<Ignored>,
}

/// Dependences that the user vouches never occur.
#[derive(Debug, Clone)]
pub struct Ignored {
    /// The statements that run first.
    pub sources: Vec<usize>,
    /// Those at the other end.
    pub sinks: Vec<usize>,
    /// The variable, and the level of the source's loop that would carry them. None means all.
    pub only: Option<(VariableId, usize)>,
}

type ByStatements = HashMap<(usize, usize), Rc<[Dependence]>>;

/// Past this many pairs of statements, keeping their dependences costs more than it saves.
const REMEMBERED_PAIRS: usize = 4096;

impl Dependences {
    /// With `reassociate`, the terms of floating-point reductions may come in any order too.
    pub fn new(region: Rc<Region>, reassociate: bool) -> Self {
        let touched = region.statements.iter().map(|statement| {
            let references = statement.action.references();
            let written = references.iter().filter(|reference| reference.writes);
            let variable = |reference: &Reference| reference.access.variable;
            (references.iter().map(variable).collect(), written.map(variable).collect())
        });
        Self {
            touched: touched.collect(),
            lifetimes: vec![OnceCell::new(); region.variables.len()],
            known: RefCell::default(),
            ignored: Vec::new(),
            region,
            reassociate,
        }
    }

    /// The dependences of a changed region, less those that are ignored here and `also`.
    pub fn revised(&self, region: Region, also: Vec<Ignored>) -> Self {
        let ignored = [self.ignored.clone(), also].concat();
        Self { ignored, ..Self::new(Rc::new(region), self.reassociate) }
    }

    /// Whether the user has vouched for any.
    pub fn ignores_any(&self) -> bool {
        !self.ignored.is_empty()
    }

    /// The region.
    pub fn region(&self) -> &Region {
        &self.region
    }

    /// The stretches in which a variable is only a temporary.
    pub fn lifetimes(&self, variable: VariableId) -> Result<&[Lifetime]> {
        let found = self.lifetimes[variable.0].get_or_init(|| lifetimes(&self.region, variable));
        found.as_deref().map_err(Clone::clone)
    }

    /// The lifetime that a statement's references to a variable are in, if one is known.
    pub fn lifetime_at(&self, statement: usize, variable: VariableId) -> Option<&Lifetime> {
        self.lifetimes(variable)
            .ok()?
            .iter()
            .find(|lifetime| lifetime.statements.contains(&statement))
    }

    /// The statement's reduction, if it is one whose terms may be reordered.
    pub fn reduction(&self, statement: usize) -> Option<Reduction<'_>> {
        Reduction::of(&self.region.statements[statement].action)
            .filter(|found| found.is_exact() || self.reassociate)
    }

    /// Every dependence in the region.
    pub fn all(&self) -> Result<Vec<Dependence>> {
        let statements = 0..self.region.statements.len();
        let each =
            statements.clone().cartesian_product(statements).map(|(a, b)| self.between(a, b));
        each.map_ok(|found| found.to_vec()).flatten_ok().collect()
    }

    /// Each cell of a variable that a statement writes, with the instances that write it last.
    pub fn last_writes(
        &self,
        statement: usize,
        variable: VariableId,
    ) -> Result<Vec<(Access, Condition)>> {
        let region = &*self.region;
        let depth = region.schedule.leaves[statement].depth();
        let references = region.statements[statement].action.references();
        let writes =
            references.iter().filter(|each| each.writes && each.access.variable == variable);
        let mut last =
            writes.map(|write| (write.access.clone(), region.domain(statement))).collect_vec();
        for sink in 0..region.statements.len() {
            for overwrite in
                self.between(statement, sink)?.iter().filter(|each| each.kind == Kind::Output)
            {
                for (_, instances) in
                    last.iter_mut().filter(|(cell, _)| *cell == overwrite.source_access)
                {
                    let pairs = region.domain(sink).shift_levels(0, depth) & &overwrite.pairs;
                    *instances = instances.minus(&pairs.project(depth)?)?;
                }
            }
        }
        last.retain(|(_, instances)| *instances != Condition::FALSE);
        Ok(last)
    }

    /// Whether one of the statements writes a variable that the other touches.
    pub fn may_conflict(&self, a: usize, b: usize) -> bool {
        let (a, b) = (&self.touched[a], &self.touched[b]);
        !a.0.is_disjoint(&b.1) || !a.1.is_disjoint(&b.0)
    }

    /// The dependences from one statement to another.
    pub fn between(&self, source: usize, sink: usize) -> Result<Rc<[Dependence]>> {
        if !self.may_conflict(source, sink) {
            return Ok(Rc::default());
        }
        if let Some(found) = self.known.borrow().get(&(source, sink)) {
            return Ok(found.clone());
        }
        let references = |statement: usize| self.region.statements[statement].action.references();
        let distinct = |statement| {
            references(statement).into_iter().unique_by(|each| (each.access, each.writes))
        };
        let mut found = Vec::new();
        for (first, second) in distinct(source).cartesian_product(distinct(sink).collect_vec()) {
            if first.access.variable == second.access.variable && (first.writes || second.writes) {
                self.find((source, first), (sink, second), &mut found)?;
            }
        }
        for Ignored { sources, sinks, only } in &self.ignored {
            if sources.contains(&source) && sinks.contains(&sink) {
                found.retain(|each| {
                    only.is_some_and(|(variable, carrier)| {
                        (each.variable(), each.carrier) != (variable, Some(carrier))
                    })
                });
            }
        }
        let found: Rc<[Dependence]> = found.into();
        let mut known = self.known.borrow_mut();
        if known.len() < REMEMBERED_PAIRS {
            known.insert((source, sink), found.clone());
        }
        Ok(found)
    }

    fn find(
        &self,
        (source, first): (usize, Reference),
        (sink, second): (usize, Reference),
        found: &mut Vec<Dependence>,
    ) -> Result<()> {
        let region = &*self.region;
        let depth = region.schedule.leaves[source].depth();
        let meet = first.access.may_meet(second.access, depth);
        if meet == Condition::FALSE {
            return Ok(());
        }
        let domains = region.domain(source) & region.domain(sink).shift_levels(0, depth);
        let shared = region.schedule.shared(source, sink);
        for level in 0..=shared {
            let pairs = runs_before(region, source, sink, level, 0, depth) & &meet;
            if (pairs.clone() & &domains).is_satisfiable()? {
                found.push(Dependence {
                    source,
                    sink,
                    source_access: first.access.clone(),
                    sink_access: second.access.clone(),
                    kind: match (first.writes, second.writes) {
                        (true, true) => Kind::Output,
                        (true, false) => Kind::Flow,
                        (false, _) => Kind::Anti,
                    },
                    carrier: (level < shared).then_some(level),
                    strength: self.strength(
                        (source, first.access),
                        (sink, second.access),
                        level,
                    )?,
                    pairs,
                });
            }
        }
        Ok(())
    }

    fn strength(
        &self,
        source: (usize, &Access),
        sink: (usize, &Access),
        level: usize,
    ) -> Result<Strength> {
        let lifetimes = self.lifetimes(source.1.variable)?;
        let lifetime =
            |statement| lifetimes.iter().find(|lifetime| lifetime.statements.contains(&statement));
        let (first, second) = (lifetime(source.0), lifetime(sink.0));
        let folds = |(statement, access): (usize, &Access)| {
            self.reduction(statement)
                .filter(|found| found.target == access)
                .map(|found| found.operator)
        };
        Ok(if first != second || first.is_some_and(|lifetime| level < lifetime.depth) {
            Strength::Storage
        } else if folds(source).is_some() && folds(source) == folds(sink) {
            Strength::Reduction
        } else {
            Strength::Value
        })
    }
}

/// Holds where the source text runs an instance of `first` before one of `second`, and `level` is
/// the first place where they part. Their counters start at levels `first_at` and `second_at`.
pub(super) fn runs_before(
    region: &Region,
    first: usize,
    second: usize,
    level: usize,
    first_at: usize,
    second_at: usize,
) -> Condition {
    // A counter and its level differ at most in sign, so each gives the other.
    let times = |statement: usize, at| {
        region.schedule.leaves[statement]
            .counters
            .iter()
            .map(|time| time.shift_levels(0, at))
            .collect_vec()
    };
    let (earlier, later) = (times(first, first_at), times(second, second_at));
    let parts = if level < region.schedule.shared(first, second) {
        Condition::less(&earlier[level], &later[level])
    } else {
        (first < second).into()
    };
    Condition::pairwise_equal(&earlier[..level], &later) & parts
}
