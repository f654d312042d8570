//! Removes stores to scalars that nothing reads, such as an `int at = i * n + j;` that has gone
//! into the subscripts. They would hold loops in place, and draw warnings.

use std::collections::BTreeSet;

use crate::ir::{Action, Region, VariableId};

/// Gives the variables that lost a store. The statements that stay keep their numbers.
pub fn remove(region: &mut Region) -> BTreeSet<VariableId> {
    let mut idle = BTreeSet::new();
    loop {
        let references = region.statements.iter().flat_map(|it| it.action.references());
        let read: BTreeSet<_> =
            references.filter(|it| !it.writes).map(|it| it.access.variable).collect();
        let mut removed = Vec::new();
        let mut is_dead = |action: &Action| {
            let Action::Assign { target, .. } = action else { return false };
            let is_dead = !read.contains(&target.variable)
                && !region[target.variable].outlives
                && action.references().iter().all(|it| it.access.subscripts.is_empty());
            removed.extend(is_dead.then_some(target.variable));
            is_dead
        };
        let kept: Vec<_> =
            region.statements.iter().map(|it| pruned(&it.action, &mut is_dead)).collect();
        if removed.is_empty() || kept.iter().all(Option::is_none) {
            return idle;
        }
        idle.extend(removed);
        replace_actions(region, kept);
    }
}

fn pruned(action: &Action, is_dead: &mut impl FnMut(&Action) -> bool) -> Option<Action> {
    let mut all =
        |actions: &[Action]| actions.iter().filter_map(|it| pruned(it, is_dead)).collect();
    match action {
        Action::Assign { .. } => (!is_dead(action)).then(|| action.clone()),
        Action::If { test, then, otherwise } => {
            Some(Action::If { test: test.clone(), then: all(then), otherwise: all(otherwise) })
        }
        Action::While { test, body } => Some(Action::While { test: test.clone(), body: all(body) }),
    }
}

fn replace_actions(region: &mut Region, actions: Vec<Option<Action>>) {
    let statements = std::mem::take(&mut region.statements);
    let leaves = std::mem::take(&mut region.schedule.leaves);
    let mut shared = usize::MAX;
    for ((mut statement, mut leaf), action) in statements.into_iter().zip(leaves).zip(actions) {
        shared = shared.min(leaf.shared);
        if let Some(action) = action {
            statement.action = action;
            (leaf.statement, leaf.shared) = (region.statements.len(), shared);
            region.statements.push(statement);
            region.schedule.leaves.push(leaf);
            shared = usize::MAX;
        }
    }
}
