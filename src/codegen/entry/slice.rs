//! Cuts from a region the part that decides which cells of one array it touches.
//!
//! Such a slice runs before the region, on copies of its scalars, so it may read only arrays that
//! the region leaves alone.

use std::collections::BTreeSet;

use itertools::Itertools;

use crate::ir::{Access, Action, BinaryOp, Expr, ExprKind, Region, Storage, VariableId};

/// What to do in place of an access, given whether the region is sure to make it too.
pub type Note<'a> = &'a dyn Fn(&Access, bool) -> Vec<Action>;

/// Slices the statements of one region.
pub struct Slicer<'a> {
    region: &'a Region,
    /// The variables whose values cannot be known without running the region.
    unknown: BTreeSet<VariableId>,
    /// Those that it changes.
    changed: BTreeSet<VariableId>,
}

/// What is being cut out of one statement.
#[derive(Clone, Copy)]
struct Cut<'a> {
    note: Note<'a>,
    needed: &'a BTreeSet<VariableId>,
    is_sure: bool,
}

fn reads(expr: &Expr) -> impl Iterator<Item = &Access> {
    expr.parts().into_iter().filter_map(Expr::as_load)
}

impl<'a> Slicer<'a> {
    pub fn new(region: &'a Region) -> Self {
        let references = region.statements.iter().flat_map(|it| it.action.references());
        let changed: BTreeSet<_> =
            references.filter(|it| it.writes).map(|it| it.access.variable).collect();
        let is_array = |id: &VariableId| region[*id].rank() > 0;
        let unknown = changed.iter().copied().filter(is_array).collect();
        let mut slicer = Self { region, unknown, changed };
        loop {
            let before = slicer.unknown.len();
            region.statements.iter().for_each(|it| slicer.spread(&it.action, false));
            if slicer.unknown.len() == before {
                return slicer;
            }
        }
    }

    fn spread(&mut self, action: &Action, under_unknown: bool) {
        let (test, inner) = match action {
            Action::Assign { target, value } => {
                let is_unknown = under_unknown || self.is_unknown(value);
                return self.unknown.extend(is_unknown.then_some(target.variable));
            }
            Action::If { test, then, otherwise } => (test, then.iter().chain(&otherwise[..])),
            Action::While { test, body } => (test, body.iter().chain(&[])),
        };
        let under_unknown = under_unknown || self.is_unknown(test);
        inner.for_each(|action| self.spread(action, under_unknown));
    }

    fn is_unknown(&self, expr: &Expr) -> bool {
        reads(expr).any(|access| self.unknown.contains(&access.variable))
    }

    /// The actions, by statement, that run `note` for each access of the statement `noted`. There
    /// are none if that takes values which only the region itself can compute.
    pub fn slice(&self, noted: usize, note: Note) -> Option<Vec<(usize, Vec<Action>)>> {
        let mut needed = BTreeSet::new();
        loop {
            let mut sliced = Vec::new();
            for (number, statement) in self.region.statements.iter().enumerate() {
                if number == noted || !needed.is_empty() {
                    let note: Note = if number == noted { note } else { &|_, _| Vec::new() };
                    let actions = self
                        .action(&statement.action, Cut { note, needed: &needed, is_sure: true })?;
                    sliced.extend((!actions.is_empty()).then_some((number, actions)));
                }
            }
            let references = sliced.iter().flat_map(|it| &it.1).flat_map(Action::references);
            let read = references.filter(|it| !it.writes).map(|it| it.access.variable);
            let is_local = |id: &VariableId| {
                self.region
                    .variables
                    .get(id.0)
                    .is_some_and(|it| matches!(it.storage, Storage::Local { .. }))
            };
            let wanted: BTreeSet<_> =
                read.filter(|id| self.changed.contains(id) || is_local(id)).collect();
            if wanted.iter().any(|id| self.unknown.contains(id) || self.region[*id].rank() > 0) {
                return None;
            }
            if wanted.is_subset(&needed) {
                return Some(sliced);
            }
            needed.extend(wanted);
        }
    }

    fn actions(&self, actions: &[Action], cut: Cut) -> Option<Vec<Action>> {
        joined(actions.iter().map(|action| self.action(action, cut)))
    }

    fn action(&self, action: &Action, cut: Cut) -> Option<Vec<Action>> {
        match action {
            Action::Assign { target, value } => {
                let kept = cut.needed.contains(&target.variable).then(|| action.clone());
                joined([
                    self.expr(value, cut),
                    self.access(target, cut),
                    Some(Vec::from_iter(kept)),
                ])
            }
            Action::If { test, then, otherwise } => self.choice(test, cut, |taken, cut| {
                self.actions(if taken { then } else { otherwise }, cut)
            }),
            Action::While { test, body } => {
                let mut tested = self.expr(test, cut)?;
                let body = [self.actions(body, cut)?, tested.clone()].concat();
                tested
                    .extend((!body.is_empty()).then(|| Action::While { test: test.clone(), body }));
                Some(tested)
            }
        }
    }

    fn access(&self, access: &Access, cut: Cut) -> Option<Vec<Action>> {
        let inner = access.computed().map(|position| self.expr(position, cut));
        joined(inner.chain([Some((cut.note)(access, cut.is_sure))]))
    }

    fn expr(&self, expr: &Expr, cut: Cut) -> Option<Vec<Action>> {
        match &expr.kind {
            ExprKind::Load(access) => self.access(access, cut),
            ExprKind::Select(test, then, otherwise) => self.choice(test, cut, |taken, cut| {
                self.expr(if taken { then } else { otherwise }, cut)
            }),
            ExprKind::Binary(operator, left, right) if operator.short_circuits() => {
                self.choice(left, cut, |taken, cut| match taken == (*operator == BinaryOp::And) {
                    true => self.expr(right, cut),
                    false => Some(Vec::new()),
                })
            }
            _ => joined(expr.operands().into_iter().map(|operand| self.expr(operand, cut))),
        }
    }

    /// A test, and the arms that it chooses between. If it cannot be evaluated, both are taken,
    /// provided that this reads and divides nothing new.
    fn choice(
        &self,
        test: &Expr,
        cut: Cut,
        arm: impl Fn(bool, Cut) -> Option<Vec<Action>>,
    ) -> Option<Vec<Action>> {
        let mut actions = self.expr(test, cut)?;
        let guarded = |test: &Expr, then: Vec<Action>, otherwise: Vec<Action>| {
            let is_idle = then.is_empty() && otherwise.is_empty();
            (!is_idle).then(|| Action::If { test: test.clone(), then, otherwise })
        };
        if !self.is_unknown(test) {
            actions.extend(guarded(test, arm(true, cut)?, arm(false, cut)?));
            return Some(actions);
        }
        let tested = Action::While { test: test.clone(), body: Vec::new() };
        let certain = tested
            .references()
            .into_iter()
            .filter(|it| it.certain)
            .map(|it| it.access)
            .collect_vec();
        let is_harmless = |part: &Expr| match &part.kind {
            ExprKind::Load(access) => {
                let is_array =
                    self.region.variables.get(access.variable.0).is_some_and(|it| it.rank() > 0);
                let is_steady = || reads(part).all(|it| !self.changed.contains(&it.variable));
                !is_array || certain.contains(&access) && is_steady()
            }
            ExprKind::Binary(BinaryOp::Divide | BinaryOp::Remainder, _, divisor) => {
                matches!(&divisor.kind, ExprKind::Index(by) if by.as_constant() > Some(0))
            }
            _ => true,
        };
        for taken in [true, false] {
            let unsure = arm(taken, Cut { is_sure: false, ..cut })?;
            if !unsure.iter().flat_map(Action::expressions).flat_map(Expr::parts).all(is_harmless) {
                return None;
            }
            match self.known_start(test).filter(|_| taken) {
                Some(leading) => actions.extend(guarded(leading, unsure, Vec::new())),
                None => actions.extend(unsure),
            }
        }
        Some(actions)
    }

    /// The first part of `a && b && ...` that can be evaluated.
    fn known_start<'e>(&self, test: &'e Expr) -> Option<&'e Expr> {
        match &test.kind {
            _ if !self.is_unknown(test) => Some(test),
            ExprKind::Binary(BinaryOp::And, left, _) => self.known_start(left),
            _ => None,
        }
    }
}

fn joined(parts: impl IntoIterator<Item = Option<Vec<Action>>>) -> Option<Vec<Action>> {
    Some(parts.into_iter().collect::<Option<Vec<_>>>()?.concat())
}
