//! What one statement asks of the core in an iteration of its innermost loop.

use std::collections::HashSet;

use itertools::Itertools;

use crate::ir::{Access, Affine, BinaryOp, Expr, ExprKind, Leaf};
use crate::model::cells::Cell;
use crate::model::plan::Plan;

/// For the values within one statement.
const SCRATCH_REGISTERS: usize = 3;

/// Issue slots and registers for a loop body.
#[derive(Default)]
pub struct Demand {
    pub loads: f64,
    pub stores: f64,
    pub operations: f64,
    /// Loads that take part of a vector that was just stored, and wait for it to reach the cache.
    pub stalls: f64,
    /// The cells that stay in registers for longer than one statement.
    held: HashSet<Access>,
    /// The cells that it only reads, and that stay in registers if there is room.
    constants: HashSet<Access>,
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
    /// Each is in the row of the next lane, which has it in a register.
    Passed,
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
    /// How many values must be spilled, and how many constants loaded again, with this many registers.
    pub fn overflow(&self, registers: usize) -> (f64, f64) {
        let spills = (self.held.len() + SCRATCH_REGISTERS).saturating_sub(registers);
        let all =
            (self.held.len() + self.constants.len() + SCRATCH_REGISTERS).saturating_sub(registers);
        (spills as f64, (all - spills) as f64)
    }

    /// Whether a vector that overlaps this one in part has been stored.
    fn follows_a_store(&self, read: &Access, lanes: f64) -> bool {
        let mut stores = self.moved.iter().filter(|(_, writes)| *writes);
        let row = |cell: &Access| {
            (cell.variable, cell.subscripts.split_last().map(|(_, row)| row.to_vec()))
        };
        let is_clear =
            |store| read.distance_in_row(store).is_some_and(|it| it == 0 || it as f64 >= lanes);
        read.subscripts.len() > 1
            && stores.any(|(store, _)| row(store) == row(read) && !is_clear(store))
    }

    pub fn add(&mut self, plan: &Plan, leaf: &Leaf, repeated: Option<usize>) {
        let vector = leaf.loops.iter().position(|each| each.lanes > 1);
        let lanes = vector.map_or(1.0, |level| leaf.loops[level].lanes as f64);
        let statement = Statement { plan, leaf, repeated, vector, lanes };
        let cells = plan.cells(leaf);
        let action = plan.region().statements[leaf.statement].action.as_selection();
        let is_vector = action.keeps_to_its_cells()
            && cells.iter().all(|cell| !cell.writes || statement.takes_vectors(cell));
        let live = plan.live_depth(leaf);
        let offsets = leaf.loops.iter().enumerate().map(|(level, each)| {
            let copies = if level < live { each.jam } else { each.unroll };
            (0..copies).map(|copy| (copy * each.lanes) as i64)
        });
        let copies = offsets.multi_cartesian_product().collect_vec();
        let movement = |cell| match statement.movement(cell) {
            Move::Whole | Move::Shuffled | Move::Passed | Move::Spaced(_) if !is_vector => {
                Move::Gathered
            }
            how => how,
        };
        let moves = cells.iter().map(|cell| (cell, movement(cell)));
        for ((cell, how), (nth, copy)) in moves.cartesian_product(copies.iter().enumerate()) {
            let access =
                cell.access.map(&|at| at.map_levels(|level| Affine::level(level) + copy[level]));
            let lasts = repeated.is_none_or(|level| !cell.moves_with(level));
            match how {
                // A block is live until its last column is done.
                Move::Shuffled => self.held.insert(access.clone()),
                Move::Held if cell.writes && lasts => self.held.insert(access.clone()),
                Move::Held if !cell.is_register => self.constants.insert(access.clone()),
                _ => false,
            };
            for (is_used, writes) in [(cell.reads, false), (cell.writes, true)] {
                if is_used && self.moved.insert((access.clone(), writes)) {
                    let (slots, shuffles) = statement.cost(how, writes, nth == 0);
                    self.stalls += f64::from(
                        how == Move::Whole
                            && !writes
                            && nth > 0
                            && self.follows_a_store(&access, lanes),
                    );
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
            None if self.repeated.is_some_and(is_jammed_along_row) => {
                self.across_rows(cell, vector)
            }
            // A load that overlaps a masked store has to wait for it.
            Some(stride @ 2..=4)
                if cell.bytes >= 4 && !(cell.writes && (cell.reads || step > 1)) =>
            {
                Move::Spaced(stride as f64)
            }
            _ => Move::Gathered,
        }
    }

    /// For a cell in another row in each lane, while the loop inside is jammed along the rows.
    fn across_rows(&self, cell: &Cell, vector: usize) -> Move {
        let (plan, leaf) = (self.plan, self.leaf);
        let body = plan.leaves(plan.around(leaf.number, leaf.depth() - 1));
        let cells = body.iter().flat_map(|leaf| plan.cells(leaf));
        let mut written =
            cells.filter(|other| other.writes && other.access.variable == cell.access.variable);
        let is_beside = |write: Cell| {
            let shifted =
                |by: i64| cell.access.map(&|at| at.with(vector, &(Affine::level(vector) + by)));
            [-1, 1].into_iter().any(|by| shifted(by).distance_in_row(&write.access).is_some())
        };
        if !plan.has_plain_loads(leaf) {
            Move::Gathered
        } else if written.any(is_beside) {
            Move::Passed
        } else {
            Move::Shuffled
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
            // gfortran turns a block by way of memory.
            Move::Shuffled if self.plan.region().site.fortran.is_some() => {
                (0.5 * self.lanes, 0.5 * self.lanes)
            }
            Move::Shuffled => (if writes { 2.5 } else { 1.6 }, 0.6 * self.lanes.log2()),
            Move::Passed => (1.0, 1.0),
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

/// Whether a function of the library takes an instruction or two.
pub fn is_instruction(name: &str) -> bool {
    ["abs", "fabs", "fmin", "fmax"].iter().any(|each| name.starts_with(each))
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
        ExprKind::Call(name, _) if is_instruction(name) => 1.5,
        // The comparison is part of a minimum or maximum.
        ExprKind::Select(..) if part.as_extreme().is_some() => 0.0,
        ExprKind::Call(name, _) if name.starts_with("sqrt") => 18.0,
        ExprKind::Call(..) => 24.0 * lanes + 4.0 * (lanes - 1.0),
        _ => 1.0,
    }
}
