//! Where each lane writes a row of its own and reads the row of the next lane, as in a wavefront,
//! the lanes read their own rows and hand the values on. All of the array can then stay in registers.
//!
//! The outermost lane reads a cell that no lane needs. So this is done only so far from the ends of
//! the loop that the nest writes that cell too.

use itertools::Itertools;

use super::code::{Code, Lanes, VectorAction};
use super::program::{Home, Program};
use super::scan::Loop;
use crate::ir::{Access, Action, Expr, Reference};

/// The lane before and the lane after.
const SIDES: [i64; 2] = [-1, 1];

/// How far from its ends the loop at `level` must stay, if it has reads to hand on.
pub fn margin(program: &Program, each: &Loop, level: usize, lanes: Lanes) -> Option<i64> {
    let references = each.unconditional_references(program).filter(|_| program.can_slide())?;
    let walks = |write: &&Reference| {
        write.writes
            && write.certain
            && each.step == 1
            && matches!(write.access.stride(level), Some(1 | -1))
    };
    let (writes, others): (Vec<&Reference>, Vec<_>) = references.iter().partition(walks);
    if others.iter().any(|other| other.writes && !other.access.subscripts.is_empty()) {
        return None;
    }
    let reads = others
        .iter()
        .cartesian_product(SIDES)
        .map(|(read, side)| lanes.in_lane(read.access, -side));
    let writes = writes.iter().filter(|write| write.access.stride(lanes.level).is_none());
    reads
        .cartesian_product(writes)
        .filter_map(|(own, write)| own.distance_in_row(write.access))
        .max()
}

/// Rewrites the statements of one body.
pub fn hand_on(program: &mut Program, run: Vec<Code>, margin: i64) -> Vec<Code> {
    let Some((lanes, actions)) = VectorAction::all_whole(&run) else { return run };
    let writes = actions.iter().filter_map(|action| Some(action.as_assignment()?.0)).collect_vec();
    let mut passer = Passer { program, lanes, writes, margin, code: Vec::new() };
    for code in run {
        let Code::Vector(mut vector) = code else {
            passer.code.push(code);
            continue;
        };
        let action = vector.action.clone();
        let reads = action.references().into_iter().filter(|each| each.certain && !each.writes);
        for read in reads.map(|each| each.access).unique() {
            if let Some(register) = passer.fetch(read) {
                // The target may be the same cell, and stays in memory.
                vector.action = vector.action.rewrite(&|part| {
                    (part.as_load()? == read).then(|| Expr::load(register.clone(), part.ty))
                });
            }
        }
        passer.code.push(Code::Vector(vector));
    }
    passer.code
}

struct Passer<'a, 'b> {
    program: &'a mut Program<'b>,
    lanes: Lanes,
    writes: Vec<&'a Access>,
    margin: i64,
    code: Vec<Code>,
}

impl Passer<'_, '_> {
    /// A register with what the lanes read, if their neighbours have it.
    fn fetch(&mut self, read: &Access) -> Option<Access> {
        self.program[read.variable].ty.has_vectors().then_some(())?;
        let (lanes, count) = (self.lanes, self.lanes.count);
        let side =
            SIDES.into_iter().find(|side| self.is_near_a_write(&lanes.in_lane(read, -side)))?;
        let own = lanes.in_lane(read, -side);
        let beyond = lanes.in_lane(&own, side * count as i64);
        let edge = if self.is_near_a_write(&beyond) {
            self.load(beyond, count)
        } else {
            let outermost = if side < 0 { 0 } else { count as i64 - 1 };
            let cell = self.load(lanes.in_lane(read, outermost), 1);
            self.load(cell, count)
        };
        let (own, edge) = (self.load(own, count).variable, edge.variable);
        let target = self.register(read, count).variable;
        let (from, by) = if side < 0 { ([edge, own], count - 1) } else { ([own, edge], 1) };
        self.code.push(Code::Slide { target, from, by, lanes: count });
        Some(Access::new(target, []))
    }

    fn is_near_a_write(&self, cell: &Access) -> bool {
        let mut distances = self.writes.iter().filter_map(|write| cell.distance_in_row(write));
        cell.stride(self.lanes.level).is_none() && distances.any(|distance| distance <= self.margin)
    }

    fn register(&mut self, like: &Access, lanes: usize) -> Access {
        let (origin, ty) = (self.program[like.variable].origin, self.program[like.variable].ty);
        let register = self.program.add_symbol(origin, "next", ty, Home::Register { lanes });
        self.code.push(Code::Declare(register));
        Access::new(register, [])
    }

    fn load(&mut self, cell: Access, lanes: usize) -> Access {
        let (target, ty) = (self.register(&cell, lanes), self.program[cell.variable].ty);
        let action = Action::Assign { target: target.clone(), value: Expr::load(cell, ty) };
        self.code.push(match lanes {
            1 => Code::Scalar(action),
            _ => Code::Vector(VectorAction::whole(action, self.lanes)),
        });
        target
    }
}
