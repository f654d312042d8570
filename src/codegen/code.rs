//! Code as the printers take it: unrolled, jammed, and with vector statements marked.

use crate::ir::{Access, Action, Affine, BinaryOp, Bound, Condition, Threads, VariableId};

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

/// One variable that runs through phases, each taking up where the last one stopped.
#[derive(Debug)]
pub struct Loop {
    pub name: String,
    pub first: Bound,
    /// A cell of the first iteration. A long loop starts early by enough lanes to put it on a vector's
    /// boundary.
    pub align: Option<(Access, Lanes)>,
    pub threads: Option<Threads>,
    pub totals: Vec<(VariableId, BinaryOp)>,
    pub pragmas: Vec<String>,
    pub phases: Vec<Phase>,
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
    /// The lanes and the actions, if every statement is an assignment in all its lanes.
    pub fn all_whole(run: &[Code]) -> Option<(Lanes, Vec<Action>)> {
        let statements = run
            .iter()
            .filter(|code| !matches!(code, Code::Prefetch(_) | Code::Declare(_)))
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
