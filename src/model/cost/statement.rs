//! What one statement asks of the core in an iteration of its innermost loop.

use std::collections::HashSet;

use itertools::Itertools;

use crate::ir::{Access, Affine, BinaryOp, Expr, ExprKind, Leaf};
use crate::model::cells::Cell;
use crate::model::plan::Plan;

/// Issue slots and registers for a loop body.
#[derive(Default)]
pub struct Demand {
    pub loads: f64,
    pub stores: f64,
    pub operations: f64,
    /// The cells that stay in registers for longer than one statement.
    held: HashSet<Access>,
    /// The loads and stores so far, which later statements share.
    moved: HashSet<(Access, bool)>,
}

/// How the cells of a reference's lanes get into a register, or out of it.
#[derive(Clone, Copy, PartialEq)]
enum Move {
    /// They stay there throughout the loop.
    Held,
    /// There is one cell for all lanes.
    Scalar,
    /// They are neighbours.
    Whole,
    /// They are in different rows, and a square block of those is transposed.
    Shuffled,
    /// They are this few cells apart.
    Spaced(f64),
    /// One by one.
    Gathered,
}

struct Statement<'a> {
    plan: &'a Plan<'a>,
    leaf: &'a Leaf,
    /// The level of the innermost loop, unless the statement runs once.
    repeated: Option<usize>,
    /// The level of the vector loop.
    vector: Option<usize>,
    lanes: f64,
}

impl Demand {
    pub fn registers(&self) -> f64 {
        self.held.len() as f64
    }

    pub fn add(&mut self, plan: &Plan, leaf: &Leaf, repeated: Option<usize>) {
        let vector = leaf.loops.iter().position(|each| each.lanes > 1);
        let lanes = vector.map_or(1.0, |level| leaf.loops[level].lanes as f64);
        let statement = Statement { plan, leaf, repeated, vector, lanes };
        let (cells, action) = (plan.cells(leaf), &plan.region().statements[leaf.statement].action);
        let is_vector = action.keeps_to_its_cells()
            && cells.iter().all(|cell| !cell.writes || statement.takes_vectors(cell));
        let offsets =
            leaf.loops.iter().map(|each| (0..each.jam).map(|copy| (copy * each.lanes) as i64));
        let copies = offsets.multi_cartesian_product().collect_vec();
        for (cell, (nth, copy)) in cells.iter().cartesian_product(copies.iter().enumerate()) {
            let access =
                cell.access.map(&|at| at.map_levels(|level| Affine::level(level) + copy[level]));
            let how = match statement.movement(cell) {
                Move::Whole | Move::Shuffled | Move::Spaced(_) if !is_vector => Move::Gathered,
                how => how,
            };
            // A block is live until its last column is done.
            if how == Move::Shuffled
                || (how == Move::Held && (cell.writes || !access.subscripts.is_empty()))
            {
                self.held.insert(access.clone());
            }
            for (is_used, writes) in [(cell.reads, false), (cell.writes, true)] {
                if is_used && self.moved.insert((access.clone(), writes)) {
                    let (slots, shuffles) = statement.cost(how, writes, nth == 0);
                    *if writes { &mut self.stores } else { &mut self.loads } += slots;
                    self.operations += if is_vector { shuffles } else { 0.0 };
                }
            }
        }
        let (width, passes) = if is_vector { (lanes, 1.0) } else { (1.0, lanes) };
        let parts = action.expressions().into_iter().flat_map(Expr::parts).unique();
        let arithmetic = passes * parts.map(|part| issue_slots(part, width)).sum::<f64>();
        let tests = if statement.is_out_of_step() { 16.0 * lanes } else { 0.0 };
        self.operations += (arithmetic + tests) * copies.len() as f64;
    }
}

impl Statement<'_> {
    fn movement(&self, cell: &Cell) -> Move {
        if cell.is_register || self.repeated.is_some_and(|level| !cell.access.uses(level)) {
            return Move::Held;
        }
        let Some(vector) = self.vector.filter(|&level| cell.access.uses(level)) else {
            return Move::Scalar;
        };
        let step = self.plan.context.trips.step(self.leaf, vector).0;
        let is_jammed_along_row = |level: usize| {
            self.leaf.loops[level].jam as f64 >= self.lanes
                && matches!(cell.access.stride(level), Some(1 | -1))
        };
        match cell.access.stride(vector).map(|stride| stride * step) {
            Some(1 | -1) => Move::Whole,
            None if self.repeated.is_some_and(is_jammed_along_row) => Move::Shuffled,
            // A load that overlaps a masked store has to wait for it.
            Some(stride @ 2..=4)
                if cell.bytes >= 4 && !(cell.writes && (cell.reads || step > 1)) =>
            {
                Move::Spaced(stride as f64)
            }
            _ => Move::Gathered,
        }
    }

    /// Whether a target lets the statement run as a vector.
    fn takes_vectors(&self, target: &Cell) -> bool {
        let has_lanes = self.vector.is_none_or(|level| target.access.uses(level));
        let has_partial_results =
            self.plan.draft.dependences().reduction(self.leaf.statement).is_some();
        self.plan.region()[target.access.variable].ty.has_vectors()
            && match self.movement(target) {
                Move::Held => has_lanes || has_partial_results,
                Move::Gathered => false,
                _ => has_lanes,
            }
    }

    /// Slots of the load or store units, and of the vector units.
    fn cost(&self, how: Move, writes: bool, is_first_copy: bool) -> (f64, f64) {
        match how {
            Move::Held => (0.0, 0.0),
            Move::Scalar => (1.0, 0.0),
            // An innermost vector loop aligns its first row, and slides the loads around it.
            Move::Whole if self.vector == self.repeated && (is_first_copy || !writes) => (1.2, 0.0),
            Move::Whole if writes => (2.5, 0.0),
            Move::Whole => (1.6, 0.0),
            Move::Shuffled => (1.6, 0.6 * self.lanes.log2()),
            Move::Spaced(stride) => (1.5 * stride, stride),
            Move::Gathered => (self.lanes, self.lanes),
        }
    }

    /// Whether rows that run together start at different strides, so that every value of the inner
    /// loop is visited and tested.
    fn is_out_of_step(&self) -> bool {
        (0..self.leaf.depth()).any(|level| {
            let (_, offset) = self.plan.context.trips.step(self.leaf, level);
            (0..level).any(|outer| self.leaf.loops[outer].width() > 1 && offset.uses(outer))
        })
    }
}

fn is_product(expr: &Expr) -> bool {
    expr.ty.is_float() && matches!(expr.kind, ExprKind::Binary(BinaryOp::Multiply, ..))
}

fn issue_slots(part: &Expr, lanes: f64) -> f64 {
    match &part.kind {
        ExprKind::Literal(_) | ExprKind::Load(_) | ExprKind::Index(_) => 0.0,
        ExprKind::Binary(BinaryOp::Divide | BinaryOp::Remainder, ..) if part.ty.is_float() => 10.0,
        ExprKind::Binary(BinaryOp::Divide | BinaryOp::Remainder, ..) => 12.0 * lanes,
        // It fuses with the product.
        ExprKind::Binary(BinaryOp::Add | BinaryOp::Subtract, left, right)
            if is_product(left) || is_product(right) =>
        {
            0.0
        }
        ExprKind::Call(name, _) if name.starts_with("fabs") => 1.0,
        ExprKind::Call(name, _) if name.starts_with("sqrt") => 18.0,
        ExprKind::Call(..) => 24.0 * lanes + 4.0 * (lanes - 1.0),
        _ => 1.0,
    }
}
