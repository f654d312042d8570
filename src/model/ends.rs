//! The statements that start and finish a short sum, such as a bias and a clamp. Inside the sum's
//! register tile they cost no pass over memory.

use itertools::Itertools;

use super::cells::Cell;
use super::plan::{Plan, at_level, statements};
use super::roles::{Roles, body_cells, split_target};
use crate::ir::{ExprKind, Leaf};
use crate::transform::Primitive;

/// A longer sum is cut into blocks, and hides a pass anyway.
const MOST_TERMS: f64 = 256.0;

/// Fuses each short contraction with its ends.
pub fn join(mut plan: Plan) -> Plan {
    let nests = plan.nests(plan.whole()).into_iter();
    let heavy = nests.map(|anchor| plan.heaviest(plan.around(anchor, 0)).number).collect_vec();
    for number in heavy {
        plan = joined(&plan, number).unwrap_or(plan);
    }
    plan
}

/// The ends that are in all the loops which the sum's cell moves with.
pub fn beside(plan: &Plan, sum: &Leaf, top: usize) -> Vec<usize> {
    let Some(short) = Short::of(plan, sum, top) else { return Vec::new() };
    let is_beside = |end: &&Leaf| {
        let [first, last] = [end.number, sum.number].map(|number| plan.position(number));
        plan.schedule().shared(first.min(last), first.max(last)) == short.kept.len()
            && short.spans_as(end)
    };
    short.ends(plan).filter(is_beside).map(|end| end.number).collect()
}

fn joined<'a>(before: &Plan<'a>, heavy: usize) -> Option<Plan<'a>> {
    let sum = before.leaf(heavy);
    let short = Short::of(before, sum, 0)?;
    let ends = short.ends(before).collect_vec();
    if ends.len() == beside(before, sum, 0).len() {
        return None;
    }
    let members = ends.iter().map(|end| end.number).chain([heavy]).collect_vec();
    let names = |leaf: &Leaf, levels: &[usize]| {
        levels.iter().map(|&level| leaf.loops[level].name.clone()).collect_vec()
    };
    let mut plan = before.clone();
    plan.heading(format!("{}: a short sum, fused with its ends.", statements(&members)));
    plan.permute(&[heavy], &names(sum, &[&short.kept[..], &short.roles.sums].concat()))?;
    for end in &ends {
        plan.permute(&[end.number], &names(end, &short.levels_in(before, end)?))?;
    }
    plan.step(&members, Primitive::Fuse { target: at_level(short.kept.len() - 1) })?;
    let is_whole = beside(&plan, plan.leaf(heavy), 0).len() == ends.len();
    plan.if_legal(before.whole()).filter(|_| is_whole)
}

/// A contraction with few terms.
struct Short<'a> {
    sum: &'a Leaf,
    target: Cell<'a>,
    roles: Roles,
    /// The loops that are no sums.
    kept: Vec<usize>,
}

impl<'a> Short<'a> {
    fn of(plan: &'a Plan, sum: &'a Leaf, top: usize) -> Option<Self> {
        let roles = Roles::of(plan, sum, top)?;
        let target = split_target(&body_cells(plan, sum)?)?.0.clone();
        let trips = plan.context.trips.of(sum);
        let terms: f64 = roles.sums.iter().map(|&level| trips[level]).product();
        let kept = (0..sum.depth()).filter(|level| !roles.sums.contains(level)).collect();
        (terms <= MOST_TERMS && !target.written_as.subscripts.is_empty()).then_some(Self {
            sum,
            target,
            roles,
            kept,
        })
    }

    /// The statements that could be ends, with none but others of them between them and the sum.
    fn ends(&self, plan: &'a Plan) -> impl Iterator<Item = &'a Leaf> {
        let (earlier, later) = plan.schedule().leaves.split_at(plan.position(self.sum.number));
        let is_end = move |leaf: &&Leaf| self.is_end(plan, leaf);
        earlier.iter().rev().take_while(is_end).chain(later[1..].iter().take_while(is_end))
    }

    /// Whether it writes each of the sum's cells once, by plain arithmetic on whole vectors.
    fn is_end(&self, plan: &Plan, leaf: &Leaf) -> bool {
        let action = &plan.region().statements[leaf.statement].action;
        let (Some((_, value)), Some(levels)) = (action.as_assignment(), self.levels_in(plan, leaf))
        else {
            return false;
        };
        let column = self.kept.iter().position(|&level| level == self.roles.column);
        let is_in_rows = |cell: &Cell| {
            column.is_some_and(|at| matches!(cell.access.stride(levels[at]), Some(0 | 1)))
        };
        plan.cells(leaf).iter().all(is_in_rows)
            && value.parts().iter().all(|part| !matches!(part.kind, ExprKind::Call(..)))
    }

    /// For each kept loop, the loop with which the leaf moves through the sum's cells in the same way.
    fn levels_in(&self, plan: &Plan, leaf: &Leaf) -> Option<Vec<usize>> {
        let is_target = |cell: &Cell| cell.access.variable == self.target.access.variable;
        let written = plan.cells(leaf).into_iter().find(|cell| cell.writes).filter(is_target)?;
        let twin = |&level: &usize| {
            let dimension = self.target.dimension_along(level)?;
            (0..leaf.depth()).find(|&own| written.dimension_along(own) == Some(dimension))
        };
        self.kept
            .iter()
            .map(twin)
            .collect::<Option<Vec<_>>>()
            .filter(|levels| levels.len() == leaf.depth() && levels.iter().all_unique())
    }

    /// Whether the leaf has the sum's bounds, so that no test comes between them.
    fn spans_as(&self, leaf: &Leaf) -> bool {
        let (outer, _) = self.sum.domain.partition(|bound| bound.depth() <= leaf.depth());
        let [own, theirs] = [&outer, &leaf.domain].map(|domain| domain.conjuncts());
        own.len() == theirs.len() && own.iter().all(|bound| theirs.contains(bound))
    }
}
