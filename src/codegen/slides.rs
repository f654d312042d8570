//! A stencil reads one row at several offsets, and all but one of those vectors straddle two cache
//! lines. Loading the aligned vectors around them, and sliding those together, is much cheaper.
//!
//! The aligned vectors reach up to a whole vector further, so this is done only that far from both
//! ends of the loop, where the original reads those cells too.

use std::collections::HashMap;

use itertools::Itertools;

use super::code::{Code, Lanes, VectorAction};
use super::program::{Home, Program};
use super::scan::Loop;
use crate::ir::{Access, Action, Expr, Reference, VariableId};

/// Narrower vectors straddle less often, and cost more to slide.
const VECTOR_BYTES: usize = 64;

/// Whether an innermost vector loop has rows to slide, and runs every statement in every iteration.
pub fn would_pay(program: &Program, each: &Loop, lanes: Lanes) -> bool {
    let references = each.unconditional_references(program).filter(|_| program.can_slide());
    references.is_some_and(|references| !rows(program, &references, lanes).is_empty())
}

/// The rows that are never written and read at several offsets, with no constant in their last
/// subscripts, and the least and greatest of those offsets.
fn rows(program: &Program, references: &[Reference], lanes: Lanes) -> Vec<(Access, (i64, i64))> {
    let is_written =
        |variable| references.iter().any(|each| each.writes && each.access.variable == variable);
    let is_wide = |variable: VariableId| {
        program[variable].ty.bytes() * lanes.count == VECTOR_BYTES
            && program[variable].ty.has_vectors()
    };
    let reads =
        references.iter().filter(|each| each.certain && each.access.stride(lanes.level) == Some(1));
    let reads =
        reads.filter(|each| is_wide(each.access.variable) && !is_written(each.access.variable));
    let reads = reads.filter_map(|each| each.access.split_offset()).unique().collect_vec();
    let offsets = |start: &Access| {
        reads
            .iter()
            .filter(|(other, _)| other == start)
            .map(|(_, offset)| *offset)
            .sorted()
            .collect_vec()
    };
    let close = |offsets: &[i64]| {
        offsets.array_windows().all(|[a, b]| b - a <= lanes.count as i64)
            && offsets.iter().any(|offset| (offset - offsets[0]) % lanes.count as i64 != 0)
    };
    let starts =
        reads.iter().map(|(start, _)| start).unique().map(|start| (start.clone(), offsets(start)));
    starts
        .filter(|(_, offsets)| close(offsets))
        .map(|(start, offsets)| (start, (offsets[0], offsets[offsets.len() - 1])))
        .collect()
}

/// Rewrites the statements of one body. Offsets are aligned as that of the cell `aligned` is.
pub fn slide(program: &mut Program, run: Vec<Code>, aligned: &Access) -> Vec<Code> {
    let Some(((lanes, actions), (_, middle))) =
        VectorAction::all_whole(&run).zip(aligned.split_offset())
    else {
        return run;
    };
    let references = actions.iter().flat_map(Action::references).collect_vec();
    let rows = rows(program, &references, lanes);
    let mut slider = Slider { program, lanes, middle, registers: HashMap::new(), code: Vec::new() };
    for code in run {
        let Code::Vector(mut vector) = code else {
            slider.code.push(code);
            continue;
        };
        for (start, offset) in
            vector.action.references().iter().filter_map(|each| each.access.split_offset())
        {
            if rows
                .iter()
                .any(|(row, (least, most))| *row == start && (*least..=*most).contains(&offset))
            {
                slider.register(&start, offset);
            }
        }
        vector.action = vector.action.map_accesses(&|access| {
            slider.registers.get(&access).map_or(access, |&held| Access::new(held, []))
        });
        slider.code.push(Code::Vector(vector));
    }
    slider.code
}

struct Slider<'a, 'b> {
    program: &'a mut Program<'b>,
    lanes: Lanes,
    middle: i64,
    registers: HashMap<Access, VariableId>,
    code: Vec<Code>,
}

impl Slider<'_, '_> {
    /// The register with the vector at `offset` in a row, which is filled when first asked for.
    fn register(&mut self, start: &Access, offset: i64) -> VariableId {
        let cell = start.moved(offset);
        if let Some(&known) = self.registers.get(&cell) {
            return known;
        }
        let (ty, count) = (self.program[start.variable].ty, self.lanes.count);
        let target =
            self.program.add_symbol(start.variable, "run", ty, Home::Register { lanes: count });
        let fill = match (offset - self.middle).rem_euclid(count as i64) {
            0 => Code::Vector(VectorAction::whole(
                Action::Assign {
                    target: Access::new(target, []),
                    value: Expr::load(cell.clone(), ty),
                },
                self.lanes,
            )),
            by => {
                let from = [offset - by, offset - by + count as i64]
                    .map(|offset| self.register(start, offset));
                Code::Slide { target, from, by: by as usize, lanes: count }
            }
        };
        self.code.extend([Code::Declare(target), fill]);
        self.registers.insert(cell, target);
        target
    }
}
