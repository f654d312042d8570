//! How much a region computes and touches, whatever its order.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Points;
use crate::ir::{Action, Affine, BinaryOp, Condition, Expr, ExprKind, Leaf, Point, Region, Type};

/// Bounds the time that one count may take.
const MOST_STEPS: usize = 20_000_000;

/// Exact counts for one run of the nest as it is written. A count is absent where data decides it,
/// or where the shapes are too intricate.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Work {
    /// Floating-point additions, subtractions, multiplications, divisions and calls. One on inputs
    /// alone, such as `alpha * A[i][k]`, counts once for each value of the loops that it uses.
    pub flops: Option<f64>,
    /// The least traffic there can be: each cell of an array that is read, and each that is written.
    pub bytes: Option<f64>,
    /// Whether every floating-point operation is on `float`.
    pub single_precision: bool,
}

impl Work {
    /// The work at these sizes, which give every parameter a value.
    pub fn of(region: &Region, sizes: &Point) -> Self {
        let values = region.statements.iter().flat_map(|it| it.action.expressions());
        let mut operations = values.flat_map(Expr::parts).filter(|part| is_flop(part));
        Self {
            flops: flops(region, sizes),
            bytes: bytes(region, sizes),
            single_precision: operations.all(|operation| operation.ty == Type::F32),
        }
    }

    /// Its `bytes` alone, which are quicker to count.
    pub fn bytes(region: &Region, sizes: &Point) -> Option<f64> {
        bytes(region, sizes)
    }
}

fn flops(region: &Region, sizes: &Point) -> Option<f64> {
    let of_leaf = region.schedule.leaves.iter().map(|leaf| {
        let action = region.statements[leaf.statement].action.map(&|value| leaf.place(value));
        let instances = count(&leaf.domain, leaf.depth(), sizes)?;
        let parts = action.expressions().into_iter().flat_map(Expr::parts).collect_vec();
        let branches = |part: &&Expr| part.certain_operands() < part.operands().len();
        if action.as_assignment().is_none() || parts.iter().any(branches) {
            return Some(flops_in_action(&action)? as f64 * instances);
        }
        let reads_results = |part: &Expr| {
            part.parts().into_iter().filter_map(Expr::as_load).any(|it| region.writes(it.variable))
        };
        let operations = parts.into_iter().filter(|part| is_flop(part)).unique();
        let needed =
            |it| if reads_results(it) { Some(instances) } else { values_of(it, leaf, sizes) };
        operations.map(needed).sum()
    });
    of_leaf.sum()
}

/// How many combinations there are of the loops that an expression varies with.
fn values_of(value: &Expr, leaf: &Leaf, sizes: &Point) -> Option<f64> {
    let used =
        (0..leaf.depth()).filter(|&level| value.uses(level)).map(Affine::level).collect_vec();
    count(&image(leaf, &used).project(used.len()).ok()?, used.len(), sizes)
}

/// Holds where the first levels are these values at some iteration, which the other levels give.
fn image(leaf: &Leaf, values: &[Affine]) -> Condition {
    let rank = values.len();
    let values = values.iter().map(|value| value.shift_levels(0, rank)).collect_vec();
    leaf.domain.shift_levels(0, rank) & Condition::pairwise_equal(&Affine::levels(0..rank), &values)
}

fn flops_in_action(action: &Action) -> Option<usize> {
    let all = |actions: &[Action]| actions.iter().map(flops_in_action).sum::<Option<usize>>();
    match action {
        Action::Assign { .. } => action.expressions().into_iter().map(flops_in).sum(),
        Action::If { test, then, otherwise } => {
            Some(flops_in(test)? + all(then).filter(|&it| Some(it) == all(otherwise))?)
        }
        Action::While { test, body } => Some(flops_in(test)? + all(body)?).filter(|&it| it == 0),
    }
}

fn flops_in(value: &Expr) -> Option<usize> {
    let operands: Vec<_> = value.operands().into_iter().map(flops_in).collect::<Option<_>>()?;
    let (certain, open) = operands.split_at(value.certain_operands().min(operands.len()));
    let chosen = match *open {
        [] | [0] => 0,
        [one, other] if one == other => one,
        _ => return None,
    };
    Some(usize::from(is_flop(value)) + certain.iter().sum::<usize>() + chosen)
}

fn is_flop(value: &Expr) -> bool {
    use BinaryOp::*;
    let arithmetic = matches!(
        value.kind,
        ExprKind::Binary(Add | Subtract | Multiply | Divide, ..) | ExprKind::Call(..)
    );
    arithmetic && value.ty.is_float()
}

fn bytes(region: &Region, sizes: &Point) -> Option<f64> {
    let arrays = region.arguments().filter(|(_, variable)| variable.rank() > 0).collect_vec();
    let each = arrays.into_iter().cartesian_product([false, true]).map(|((id, array), writes)| {
        let (rank, mut touched) = (array.rank(), Vec::new());
        for leaf in &region.schedule.leaves {
            let references = region.statements[leaf.statement].action.references().into_iter();
            for reference in references.filter(|it| it.access.variable == id && it.writes == writes)
            {
                let cell = reference.access.cell()?;
                touched.push(image(leaf, &cell.iter().map(|at| leaf.place(at)).collect_vec()));
            }
        }
        let cells = Condition::any(touched).project(rank).ok()?;
        Some(array.ty.bytes() as f64 * count(&cells, rank, sizes)?)
    });
    each.sum()
}

fn count(condition: &Condition, depth: usize, sizes: &Point) -> Option<f64> {
    Points::new(condition, depth, sizes).ok()?.count(MOST_STEPS)
}
