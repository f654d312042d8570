//! Cells that the threads of a parallel loop can sum into: each on its own, or by turns.

use std::ops::Range;

use itertools::Itertools;

use super::copies::{CopiedReference, CopyGroup};
use super::dependence::Dependences;
use super::reduction::Reduction;
use crate::ir::{Affine, BinaryOp, Leaf, Schedule, VariableId};

/// The operator with which each thread's total joins the others', if the loop at `level` around
/// these leaves does nothing with the variable but reduce into one cell of it.
pub fn accumulator(
    dependences: &Dependences,
    schedule: &Schedule,
    (span, level): (Range<usize>, usize),
    variable: VariableId,
) -> Option<BinaryOp> {
    let mut terms = Vec::new();
    for leaf in &schedule.leaves[span] {
        let references = dependences.region().statements[leaf.statement].action.references();
        let mentions = references.iter().filter(|each| each.access.variable == variable).count();
        if mentions == 0 {
            continue;
        }
        let term = dependences.reduction(leaf.statement)?;
        let lifetime = dependences.lifetime_at(leaf.statement, variable);
        // Each iteration of a temporary's outer loops has a cell of its own.
        let instance = leaf.counters[..lifetime.map_or(0, |lifetime| lifetime.depth)].iter();
        let subscripts = term.target.cell()?.into_iter().map(|position| leaf.place(&position));
        let cell: Vec<Affine> = instance.cloned().chain(subscripts).collect();
        let in_operand = term.operand.parts().into_iter().filter_map(|part| part.as_load());
        // OpenMP may start a minimum from the largest finite number, and so lose an infinity.
        let is_plain = term.target.variable == variable
            && !in_operand.map(|access| access.variable).contains(&variable)
            && (term.is_exact() || !term.operator.compares())
            && cell.iter().all(|position| position.depth() <= level)
            && leaf.loops[..level].iter().all(|outer| outer.width() == 1)
            && leaf.copies.iter().all(|copy| copy.variable != variable);
        terms.push(is_plain.then_some((term.operator, lifetime, cell))?);
    }
    terms.into_iter().all_equal_value().ok().map(|(operator, ..)| operator)
}

/// The leaf's reduction, if its threads may share that by atomic updates, and their loop's level.
fn shared_term<'a>(dependences: &'a Dependences, leaf: &Leaf) -> Option<(Reduction<'a>, usize)> {
    let (term, (level, threads)) = dependences.reduction(leaf.statement).zip(leaf.threads())?;
    (threads.atomic && !term.operator.compares() && term.operand.ty.has_vectors())
        .then_some((term, level))
}

/// Whether the leaf is a reduction that its threads may make one atomic update.
pub fn can_be_atomic(dependences: &Dependences, leaf: &Leaf) -> bool {
    shared_term(dependences, leaf).is_some_and(|(term, _)| {
        leaf.loops.iter().all(|each| each.lanes == 1)
            && leaf.copies.iter().all(|copy| copy.variable != term.target.variable)
    })
}

/// The operator with which a thread's copy joins the array atomically, if the thread does nothing
/// with it but reduce into it, and may so start it from a neutral value.
pub fn subtotal(
    dependences: &Dependences,
    schedule: &Schedule,
    group: &CopyGroup,
) -> Option<BinaryOp> {
    let operator = |reference: &CopiedReference| {
        let (term, level) = shared_term(dependences, &schedule.leaves[reference.leaf])?;
        (level < group.copy.level && term.target == reference.access).then_some(term.operator)
    };
    let is_temporary = !dependences.lifetimes(group.copy.variable).ok()?.is_empty();
    let common = group.inside.iter().map(operator).all_equal_value().ok()?;
    common.filter(|it| {
        !is_temporary && matches!(it, BinaryOp::Add | BinaryOp::Multiply | BinaryOp::BitXor)
    })
}
