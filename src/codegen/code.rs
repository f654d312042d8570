//! Code as the printers take it: unrolled, jammed, and with vector statements marked.

use crate::analysis::Reduction;
use crate::ir::{
    Access, Action, Affine, BinaryOp, Bound, Condition, Expr, ExprKind, Threads, VariableId,
};

#[derive(Debug)]
pub enum Code {
    /// Declares a register for the rest of the block.
    Declare(VariableId),
    /// Declares, by its number, the set of lanes in which the condition holds.
    Mask(usize, Lanes, Condition),
    If(Condition, Vec<Code>),
    Scope(Vec<Code>),
    Loop(Loop),
    Scalar(Action),
    /// `target = target OPERATOR operand`, which no other thread interrupts.
    Atomic {
        target: Access,
        operator: BinaryOp,
        operand: Expr,
    },
    Vector(VectorAction),
    Transpose(Block),
    /// Fills a register with the lanes of two others, laid end to end, from lane `by` on.
    Slide {
        target: VariableId,
        from: [VariableId; 2],
        by: usize,
        lanes: usize,
    },
    Prefetch(Access),
}

impl Code {
    /// A reduction as an atomic update.
    pub fn atomic(action: &Action) -> Option<Self> {
        let (Reduction { target, operand, .. }, (_, value)) =
            Reduction::of(action).zip(action.as_assignment())?;
        let ExprKind::Binary(operator, ..) = value.kind else { return None };
        Some(Self::Atomic { target: target.clone(), operator, operand: operand.clone() })
    }

    /// The cell, if this puts it in a scalar.
    pub fn as_scalar_load(&self) -> Option<&Access> {
        let Self::Scalar(Action::Assign { target, value }) = self else { return None };
        value.as_load().filter(|_| target.subscripts.is_empty())
    }
}

/// One variable that runs through phases, each taking up where the last one stopped.
#[derive(Debug)]
pub struct Loop {
    pub name: String,
    pub first: Bound,
    /// A cell of the first iteration. A long loop starts early by enough lanes to put it on a vector's
    /// boundary.
    pub align: Option<(Access, Lanes)>,
    pub threads: Option<Threads>,
    /// As [`crate::ir::Loop::curve`]. Such a loop has one phase.
    pub curve: Option<i64>,
    pub totals: Vec<(VariableId, BinaryOp)>,
    pub pragmas: Vec<String>,
    pub phases: Vec<Phase>,
}

impl Loop {
    /// How many loops inside this one, which is at `level`, make one rectangle with it and no more.
    pub fn rectangular_depth(&self, level: usize) -> usize {
        let [Phase { body, .. }] = &self.phases[..] else { return 0 };
        let [Code::Loop(inner @ Loop { align: None, curve: None, .. })] = &body[..] else {
            return 0;
        };
        let [Phase { last, .. }] = &inner.phases[..] else { return 0 };
        let mut ends = inner.first.values().into_iter().chain(last.values());
        let is_fixed = ends.all(|end| end.depth() <= level) && inner.pragmas.is_empty();
        if is_fixed { 1 + inner.rectangular_depth(level) } else { 0 }
    }
}

#[derive(Debug)]
pub struct Phase {
    /// The phase runs while the variable is at most this.
    pub last: Bound,
    pub step: i64,
    pub body: Vec<Code>,
}

/// Iterations of the loop at `level` that make one vector: its value, and the next ones.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Lanes {
    pub level: usize,
    pub step: i64,
    pub count: usize,
}

impl Lanes {
    /// The value in the lane with this number.
    pub fn moved(&self, value: &Affine, lane: &Affine) -> Affine {
        value.with(self.level, &(Affine::level(self.level) + lane.clone() * self.step))
    }

    /// The cell of the lane with this number, which may lie outside the vector.
    pub fn in_lane(&self, cell: &Access, lane: i64) -> Access {
        cell.map(&|value| self.moved(value, &lane.into()))
    }
}

/// An action for each lane. They may run in order, or all read before any writes.
#[derive(Debug)]
pub struct VectorAction {
    /// For the first lane.
    pub action: Action,
    pub lanes: Lanes,
    /// The number of the mask of the lanes that run, unless all do.
    pub mask: Option<usize>,
    /// Whether the mask could have no lane.
    pub may_be_empty: bool,
    /// Whether the target is a register whose other lanes are never used.
    pub may_overwrite: bool,
}

impl VectorAction {
    /// The lanes and the actions, if every statement is an assignment in all its lanes, or only
    /// fills a register.
    pub fn all_whole(run: &[Code]) -> Option<(Lanes, Vec<Action>)> {
        let statements = run
            .iter()
            .filter(|code| {
                !matches!(code, Code::Prefetch(_) | Code::Declare(_) | Code::Slide { .. })
                    && code.as_scalar_load().is_none()
            })
            .map(|code| match code {
                Code::Vector(vector)
                    if vector.mask.is_none() && vector.action.as_assignment().is_some() =>
                {
                    Some(vector)
                }
                _ => None,
            });
        let statements: Vec<_> = statements.collect::<Option<_>>()?;
        Some((
            statements.first()?.lanes,
            statements.iter().map(|vector| vector.action.clone()).collect(),
        ))
    }

    /// The action in all the lanes.
    pub fn whole(action: Action, lanes: Lanes) -> Self {
        Self { action, lanes, mask: None, may_be_empty: false, may_overwrite: false }
    }
}

/// As many neighbouring cells as there are lanes, in each lane's row. A register holds a column,
/// and holds nothing of use after a store.
#[derive(Debug)]
pub struct Block {
    /// The first column's cell in the first lane.
    pub first: Access,
    pub registers: Vec<VariableId>,
    pub lanes: Lanes,
    pub is_store: bool,
}
