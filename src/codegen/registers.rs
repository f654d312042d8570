//! Scalar replacement: a cell that stays put during a loop lives in a register meanwhile. Jamming
//! later repeats the register for each iteration in a group, which makes the register tile.

use std::ops::Range;

use itertools::Itertools;

use super::Result;
use super::program::{Effect, Home, Program, Side};
use crate::ir::{
    Access, Action, Affine, Condition, Expr, Leaf, Reference, VariableId, surely_written,
};

pub fn promote(program: &mut Program) -> Result<()> {
    let deepest = program.schedule.leaves.iter().map(Leaf::depth).max().unwrap_or(0);
    for level in 0..deepest {
        let leaves = program.schedule.leaves.iter().enumerate();
        let starts =
            leaves.filter(|(at, leaf)| leaf.depth() > level && (leaf.shared <= level || *at == 0));
        for anchor in starts.map(|(_, leaf)| leaf.number).collect_vec() {
            for cell in candidates(program, program.branch(anchor, level), level) {
                let own = program.branch(anchor, level);
                for span in [with_ends(program, own.clone(), level, &cell), own].into_iter().dedup()
                {
                    if is_undisturbed(program, span.clone(), level, &cell)? {
                        hold(program, span, level, &cell)?;
                        break;
                    }
                }
            }
        }
    }
    Ok(())
}

/// Each reference in `span`, with its leaf.
fn references<'a>(
    program: &'a Program,
    span: Range<usize>,
) -> impl Iterator<Item = (&'a Leaf, Reference<'a>)> {
    let leaves = program.schedule.leaves[span].iter();
    leaves.flat_map(|leaf| {
        program.references(leaf.number).into_iter().map(move |reference| (leaf, reference))
    })
}

/// The cells that the loop does not move, in arrays that it writes. A compiler hoists the others.
fn candidates(program: &Program, span: Range<usize>, level: usize) -> Vec<Access> {
    let all = references(program, span).collect_vec();
    let written = all
        .iter()
        .filter(|(_, each)| each.writes)
        .map(|(_, each)| each.access.variable)
        .unique()
        .collect_vec();
    let stays = |access: &Access| {
        access
            .cell()
            .is_some_and(|cell| !cell.is_empty() && cell.iter().all(|at| at.depth() <= level))
    };
    let is_parallel =
        all.iter().any(|(leaf, _)| leaf.loops[level..].iter().any(|each| each.threads.is_some()));
    let shared =
        all.iter().filter(|(leaf, each)| each.writes && program.tasks[leaf.number].is_atomic);
    let shared = shared.map(|(_, each)| each.access.variable).collect_vec();
    let cells = all
        .iter()
        .map(|(_, each)| each.access)
        .filter(|access| !shared.contains(&access.variable))
        .filter(|access| !is_parallel && written.contains(&access.variable) && stays(access));
    cells.unique().cloned().collect()
}

/// A loop's leaves, and the statements on either side that use the cell too.
fn with_ends(program: &Program, span: Range<usize>, level: usize, cell: &Access) -> Range<usize> {
    let leaves = &program.schedule.leaves;
    let is_end = |at: usize| {
        leaves[at].depth() == level
            && !program.tasks[leaves[at].number].is_atomic
            && references(program, at..at + 1).any(|(_, each)| each.access == cell)
    };
    let before =
        (0..span.start).rev().take_while(|&at| leaves[at + 1].shared == level && is_end(at));
    let after = (span.end..leaves.len()).take_while(|&at| leaves[at].shared == level && is_end(at));
    span.start - before.count()..span.end + after.count()
}

/// Whether the register would be the only way to the cell while the loop runs, for all the
/// iterations of outer loops that run together, and is sure to be used.
fn is_undisturbed(
    program: &Program,
    span: Range<usize>,
    level: usize,
    cell: &Access,
) -> Result<bool> {
    let same_array = references(program, span)
        .filter(|(_, each)| each.access.variable == cell.variable)
        .collect_vec();
    let users = same_array.iter().filter(|(_, each)| each.access == cell).collect_vec();
    let is_sure = |leaf: &Leaf, writes: bool| {
        users.iter().any(|(other, each)| {
            other.number == leaf.number && each.certain && (each.writes || !writes)
        })
    };
    // A cell that the region is sure to write may be written early, if no dependence was waved away.
    let is_free = |leaf: &Leaf| {
        let is_written =
            || leaf.domain.implies(&surely_written(program.region, cell, leaf.depth())?);
        program[cell.variable].home == Home::User
            && program.schedule.unchecked.is_empty()
            && is_written().unwrap_or(false)
    };
    if users.iter().any(|(leaf, each)| !is_sure(leaf, each.writes) && !is_free(leaf)) {
        return Ok(false);
    }
    let is_written = users.iter().any(|(_, each)| each.writes);
    for user in users.iter().map(|(leaf, _)| leaf).unique_by(|leaf| &leaf.domain) {
        let shift = user.depth();
        let (mut together, mut same) = (Condition::TRUE, Condition::TRUE);
        for (outer, each) in user.loops[..level].iter().enumerate() {
            let distance = Affine::level(shift + outer) - Affine::level(outer);
            let stride = if each.width() > 1 {
                program.stride(program.position(user.number), outer)?.0
            } else {
                0
            };
            let reach = (each.width() as i64 - 1) * stride;
            together = together & Condition::within(-reach, &distance, reach);
            same = same & Condition::equal(distance, 0);
        }
        for (leaf, other) in same_array.iter().filter(|(_, other)| other.writes || is_written) {
            let meet = cell.may_meet(other.access, shift)
                & &user.domain
                & leaf.domain.shift_levels(0, shift)
                & &together;
            if !meet.implies(&(Condition::from(other.access == cell) & &same))? {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

/// Keeps a cell in a new register during these loops and statements of a body at depth `level`.
pub fn hold(
    program: &mut Program,
    span: Range<usize>,
    level: usize,
    cell: &Access,
) -> Result<VariableId> {
    let [first, last] = [span.start, span.end - 1].map(|at| program.schedule.leaves[at].number);
    let uses = references(program, span).filter(|(_, each)| each.access == cell);
    let uses = uses
        .map(|(leaf, each)| (leaf.number, leaf.domain.clone(), each.writes, each.certain))
        .collect_vec();
    let ty = program[cell.variable].ty;
    let register =
        Access::new(program.add_symbol(cell.variable, "reg", ty, Home::Register { lanes: 1 }), []);
    program.tasks[first].declares.push((level, register.variable));
    for &(task, ..) in &uses {
        program.rewrite(task, |action| {
            action.map_accesses(&|access| if access == *cell { register.clone() } else { access })
        });
    }
    for (side, anchor, target, source) in
        [(Side::Before, first, &register, cell), (Side::After, last, cell, &register)]
    {
        let domains = uses
            .iter()
            .filter(
                |&&(.., writes, certain)| {
                    if side == Side::After { writes } else { !writes || !certain }
                },
            )
            .map(|(_, domain, ..)| domain.clone());
        let runs = Condition::any(domains).project(level)?;
        if runs != Condition::FALSE {
            let transfer =
                Action::Assign { target: target.clone(), value: Expr::load(source.clone(), ty) };
            program.add_leaf(side, (anchor, level), Vec::new(), runs, Effect::Do(transfer));
        }
    }
    Ok(register.variable)
}
