//! Statements: what runs at each point of an iteration space.

use serde::{Deserialize, Serialize};

use super::{Access, Affine, Expr, ExprKind, Span};

/// The unit that steps move. Its levels are the counters of the loops around it in the source.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Statement {
    /// What one instance does.
    pub action: Action,
    /// Its own label and those of the loops and blocks around it.
    pub labels: Vec<String>,
    /// Where it stands in the user's file.
    pub span: Span,
}

/// An effect on memory. Control flow that depends on data stays inside one action, so the affine
/// loops around it can still move.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Action {
    /// Stores a value of the target's type. `x += y` is spelled `x = x + y`.
    Assign {
        /// The cell written.
        target: Access,
        /// What it gets.
        value: Expr,
    },
    /// Chooses by whether `test` is not zero.
    If {
        /// Of any type.
        test: Expr,
        /// Runs where it is not zero.
        then: Vec<Action>,
        /// Runs where it is.
        otherwise: Vec<Action>,
    },
    /// A loop whose bounds are read from memory. Its counter is a variable like any other.
    While {
        /// Of any type.
        test: Expr,
        /// Runs as long as `test` is not zero.
        body: Vec<Action>,
    },
}

/// One mention of a cell in an action.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Reference<'a> {
    /// The cell.
    pub access: &'a Access,
    /// Whether it is written, and not read.
    pub writes: bool,
    /// Whether every run of the action makes the access.
    pub certain: bool,
}

impl Action {
    /// The target and the value, if this is an assignment.
    pub fn as_assignment(&self) -> Option<(&Access, &Expr)> {
        match self {
            Self::Assign { target, value } => Some((target, value)),
            _ => None,
        }
    }

    /// The same effect as one assignment, if this only chooses whether to set a scalar.
    pub fn as_selection(&self) -> Self {
        let sets_scalar = |choice: &Self| {
            choice.as_assignment().is_some_and(|(target, _)| target.subscripts.is_empty())
        };
        self.as_choice().filter(sets_scalar).unwrap_or_else(|| self.clone())
    }

    /// `x = c ? a : x`, if this is `if (c) x = a;`.
    pub fn as_choice(&self) -> Option<Self> {
        let Self::If { test, then, otherwise } = self else { return None };
        let ([Self::Assign { target, value }], []) = (&then[..], &otherwise[..]) else {
            return None;
        };
        let kept = Expr::load(target.clone(), value.ty);
        let kind = ExprKind::Select(test.clone().into(), value.clone().into(), kept.into());
        Some(Self::Assign { target: target.clone(), value: Expr { kind, ty: value.ty } })
    }

    /// Every read and write. An assignment's write comes after its reads.
    pub fn references(&self) -> Vec<Reference<'_>> {
        let mut references = Vec::new();
        self.collect_references(true, &mut references);
        references
    }

    fn collect_references<'a>(&'a self, certain: bool, found: &mut Vec<Reference<'a>>) {
        match self {
            Self::Assign { target, value } => {
                for read in target.computed().chain([value]) {
                    collect_reads(read, certain, found);
                }
                found.push(Reference { access: target, writes: true, certain });
            }
            Self::If { test, .. } | Self::While { test, .. } => {
                collect_reads(test, certain, found);
                self.inner().for_each(|action| action.collect_references(false, found));
            }
        }
    }

    fn inner(&self) -> impl Iterator<Item = &Self> {
        let (first, second): (&[Self], &[Self]) = match self {
            Self::Assign { .. } => (&[], &[]),
            Self::If { then, otherwise, .. } => (then, otherwise),
            Self::While { body, .. } => (body, &[]),
        };
        first.iter().chain(second)
    }

    /// Whether it has no loop, and after writing a cell touches no other of that variable. Its parts
    /// can then run one after another for several iterations at once.
    pub fn keeps_to_its_cells(&self) -> bool {
        let references = self.references();
        let writes = references.iter().enumerate().filter(|(_, each)| each.writes);
        let is_alone = |(at, write): (usize, &Reference)| {
            let mut later = references[at + 1..]
                .iter()
                .filter(|each| each.access.variable == write.access.variable);
            later.all(|other| other.access == write.access && write.access.cell().is_some())
        };
        let is_bare = |action: &Self| !matches!(action, Self::While { .. });
        is_bare(self) && self.inner().all(is_bare) && writes.clone().all(is_alone)
    }

    /// Every outermost expression: values, tests and the computed subscripts of targets.
    pub fn expressions(&self) -> Vec<&Expr> {
        match self {
            Self::Assign { target, value } => target.computed().chain([value]).collect(),
            Self::If { test, .. } | Self::While { test, .. } => {
                std::iter::once(test).chain(self.inner().flat_map(Self::expressions)).collect()
            }
        }
    }

    /// Changes every target, and every value and test.
    pub fn convert(
        &self,
        target: &impl Fn(&Access) -> Access,
        value: &impl Fn(&Expr) -> Expr,
    ) -> Self {
        let all =
            |actions: &[Self]| actions.iter().map(|action| action.convert(target, value)).collect();
        match self {
            Self::Assign { target: cell, value: stored } => {
                Self::Assign { target: target(cell), value: value(stored) }
            }
            Self::If { test, then, otherwise } => {
                Self::If { test: value(test), then: all(then), otherwise: all(otherwise) }
            }
            Self::While { test, body } => Self::While { test: value(test), body: all(body) },
        }
    }

    /// Changes every affine value.
    pub fn map(&self, change: &impl Fn(&Affine) -> Affine) -> Self {
        self.convert(&|target| target.map(change), &|value| value.map(change))
    }

    /// Changes every cell that is read or written.
    pub fn map_accesses(&self, change: &impl Fn(Access) -> Access) -> Self {
        self.convert(&|target| target.map_accesses(change), &|value| value.map_accesses(change))
    }

    /// Applies [`Expr::rewrite`] to every expression.
    pub fn rewrite(&self, rule: &impl Fn(&Expr) -> Option<Expr>) -> Self {
        self.convert(&|target| target.rewrite(rule), &|value| value.rewrite(rule))
    }
}

fn collect_reads<'a>(expr: &'a Expr, certain: bool, found: &mut Vec<Reference<'a>>) {
    for (position, operand) in expr.operands().into_iter().enumerate() {
        collect_reads(operand, certain && position < expr.certain_operands(), found);
    }
    found.extend(expr.as_load().map(|access| Reference { access, writes: false, certain }));
}
