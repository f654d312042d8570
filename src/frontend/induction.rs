//! Reads a variable that steps with a loop, as `k` does in `k = 0; for (...) { y[k] = 1; k += 2; }`,
//! as a formula of the loop's counter. Its stores stay, but no longer chain the iterations.

use itertools::Itertools;

use crate::ir::{
    Access, Action, Affine, BinaryOp, Bound, Condition, Expr, ExprKind, Region, Subscript, Type,
    VariableId,
};

/// Keeps formulas far from overflow.
const LARGEST_CONSTANT: i64 = 1 << 20;

struct Induction {
    variable: VariableId,
    /// The statement that steps it.
    stepper: usize,
    step: i64,
    /// Its value at the top of an iteration, in terms of levels.
    value: Affine,
}

/// Substitutes every induction variable in its loop.
pub fn substitute(region: &mut Region) {
    for variable in (0..region.variables.len()).map(VariableId) {
        if let Some(induction) = Induction::of(region, variable) {
            induction.substitute(region);
        }
    }
}

impl Induction {
    /// A signed variable, which cannot wrap, that gets a constant before one loop and a constant
    /// more in each iteration.
    fn of(region: &Region, variable: VariableId) -> Option<Self> {
        if region[variable].rank() > 0 || !matches!(region[variable].ty, Type::I32 | Type::I64) {
            return None;
        }
        let writers = region.statements.iter().positions(|statement| {
            let references = statement.action.references();
            references.iter().any(|each| each.writes && each.access.variable == variable)
        });
        let (starter, stepper) = writers.collect_tuple()?;
        let stored = |at: usize| Some(region.statements[at].action.as_assignment()?.1);
        let (start, step) = (constant(stored(starter)?)?, offset(stored(stepper)?, variable)?);
        let [before, inside] = [starter, stepper].map(|at| &region.schedule.leaves[at]);
        let level = before.depth();
        let has_no_gaps = inside.domain.conjuncts().iter().all(|part| match part {
            Condition::NonNegative(value) => value.slope(level).is_some(),
            other => !other.uses(level),
        });
        let (Some(Bound::Affine(first)), _) = inside.domain.bounds(level) else { return None };
        let is_simple = has_no_gaps
            && inside.depth() == level + 1
            && region.schedule.shared(starter, stepper) == level
            && inside.domain.implies(&before.domain) == Ok(true);
        let value = (Affine::level(level) - first) * step + start;
        is_simple.then_some(Self { variable, stepper, step, value })
    }

    fn substitute(&self, region: &mut Region) {
        let stepper = &region.schedule.leaves[self.stepper];
        for at in region.schedule.span_of(self.stepper, stepper.depth() - 1) {
            let leaf = &region.schedule.leaves[at];
            if leaf.domain.implies(&stepper.domain) == Ok(true) {
                let stepped = if at > self.stepper { self.step } else { 0 };
                // A counter is its level or minus that, so placing also goes from levels to counters.
                let value = leaf.place(&(self.value.clone() + stepped));
                let action = &mut region.statements[at].action;
                *action = self.written_out(action, &value);
            }
        }
    }

    fn written_out(&self, action: &Action, value: &Affine) -> Action {
        // An affine subscript of a later dimension would need a test that it stays in its row.
        let direct = |mut access: Access| {
            if let Some(Subscript::Computed(position)) = access.subscripts.first()
                && let Some(offset) = offset(position, self.variable)
            {
                access.subscripts[0] = Subscript::Affine(value.clone() + offset);
            }
            access
        };
        action.map_accesses(&direct).rewrite(&|part| {
            let is_read = part.as_load()?.variable == self.variable;
            is_read.then(|| Expr { kind: ExprKind::Index(value.clone()), ty: part.ty })
        })
    }
}

fn constant(expr: &Expr) -> Option<i64> {
    let value = match &widened(expr)?.kind {
        ExprKind::Index(value) => value.as_constant()?,
        _ => return None,
    };
    (value.abs() <= LARGEST_CONSTANT).then_some(value)
}

/// The constant `c`, if `expr` is the variable plus `c`.
fn offset(expr: &Expr, variable: VariableId) -> Option<i64> {
    match &widened(expr)?.kind {
        ExprKind::Load(cell) => (cell.variable == variable).then_some(0),
        ExprKind::Binary(BinaryOp::Add, left, right) => {
            Some(offset(left, variable)? + constant(right)?)
        }
        ExprKind::Binary(BinaryOp::Subtract, left, right) => {
            Some(offset(left, variable)? - constant(right)?)
        }
        _ => None,
    }
}

/// The `int` or `long` under any conversions that keep its value.
fn widened(expr: &Expr) -> Option<&Expr> {
    match &expr.kind {
        _ if !matches!(expr.ty, Type::I32 | Type::I64) => None,
        ExprKind::Cast(operand) => widened(operand).filter(|inner| inner.ty <= expr.ty),
        _ => Some(expr),
    }
}
