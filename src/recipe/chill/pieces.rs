//! The commands that cut a loop. Where a condition holds, the statements in the loop keep their
//! numbers; each that has other iterations too gets the next number for them.

use itertools::Itertools;

use super::Result;
use super::levels::simplest;
use super::maps::Amount;
use super::nest::{Leaves, Nest, Statement};
use crate::ir::Affine;
use crate::recipe::arguments::Arguments;
use crate::recipe::words::{replace_words, words};
use crate::transform::{Created, Primitive, StepError};

/// Each peeled iteration is a step, and has code of its own.
const MOST_PEELED: u64 = 64;

pub fn split(nest: &mut Nest, given: &mut Arguments) -> Result<()> {
    let ((mut leaves, level), condition): (_, String) = (nest.read_loop(given)?, given.required()?);
    let named = |word: &str| word.strip_prefix('L')?.parse::<i64>().ok();
    for word in words(&condition).filter_map(named) {
        nest.deepen(&leaves, nest.level(word)?)?;
    }
    let names = current_names(nest, &leaves);
    let condition = replace_words(&condition, |word| {
        let value =
            named(word).map(|level| nest.spell(&nest.value(leaves[0], level as usize - 1), &names));
        let grouped =
            value.map(|value| if value.contains(' ') { format!("({value})") } else { value });
        grouped.or_else(|| Some(nest.as_in_region(word)))
    });
    for part in condition.split("&&").flat_map(inequalities) {
        leaves = cut(nest, &leaves, level, part)?;
    }
    Ok(())
}

/// CHiLL cuts once for each inequality, so twice for an equation.
fn inequalities(comparison: &str) -> Vec<String> {
    match comparison.replace("==", "=").split_once('=') {
        Some((left, right)) if !left.ends_with(['<', '>', '!']) => [">=", "<="]
            .map(|relation| format!("{} {relation} {}", left.trim(), right.trim()))
            .into(),
        _ => vec![comparison.trim().to_owned()],
    }
}

/// A negative count takes iterations off the end.
pub fn peel(nest: &mut Nest, given: &mut Arguments) -> Result<()> {
    let (mut leaves, level) = nest.read_loop(given)?;
    let Amount(count) = given.optional()?.unwrap_or(Amount(1));
    if count.unsigned_abs() > MOST_PEELED {
        return Err(
            given.misuse(&format!("takes at most {MOST_PEELED} iterations, and split any number"))
        );
    }
    let ((first, last), names) = (nest.ends(&leaves, level, level)?, current_names(nest, &leaves));
    for taken in 1..=count.abs() {
        let (relation, end) = if count > 0 {
            (">=", simplest(&first) + taken)
        } else {
            ("<=", simplest(&last) - taken)
        };
        let condition = format!("{} {relation} {}", names[level], nest.spell(&end, &names));
        leaves = cut(nest, &leaves, level, condition)?;
    }
    Ok(())
}

/// What a condition must call each level. There, a counter's name means its value in the source.
fn current_names(nest: &Nest, leaves: &[usize]) -> Vec<String> {
    let means = |number: usize, name: &str, level: usize| {
        let leaf = nest.leaf(number);
        let counter = nest.draft.region().schedule.leaves[leaf.statement].level_of(name);
        let value =
            counter.map(|at| leaf.counters[at].clone()).or(leaf.level_of(name).map(Affine::level));
        value == Some(Affine::level(level))
    };
    let name =
        |(level, name): (usize, String)| match leaves.iter().all(|&leaf| means(leaf, &name, level))
        {
            true => name,
            false => format!("level({})", level + 1),
        };
    nest.names(leaves[0], usize::MAX).into_iter().enumerate().map(name).collect()
}

/// Gives the leaves that are left where the condition holds.
fn cut(nest: &mut Nest, leaves: &[usize], level: usize, condition: String) -> Result<Leaves> {
    if leaves.is_empty() {
        return Ok(Vec::new());
    }
    let before = leaves.iter().map(|&leaf| nest.leaf(leaf).clone()).collect_vec();
    let split = Primitive::Split { target: nest.loop_at(leaves, level), condition };
    let Created::Statements(failing) = nest.step(leaves, split)? else {
        unreachable!("a split creates statements")
    };
    // In textual order, each leaf that was cut has a new piece.
    let was_cut = before.iter().filter(|old| nest.leaf(old.number).domain != old.domain);
    let new = failing.iter().copied().filter(|leaf| !leaves.contains(leaf));
    let pieces = was_cut.map(|old| old.number).zip(new).collect_vec();
    for &(old, new) in &pieces {
        nest.strides.insert(new, nest.strides.get(&old).cloned().unwrap_or_default());
    }
    for (number, own) in nest.statements_in(leaves) {
        let (moved, mut kept): (Leaves, Leaves) =
            own.iter().partition(|leaf| failing.contains(leaf));
        let mut rest = moved;
        rest.extend(pieces.iter().filter(|(old, _)| own.contains(old)).map(|(_, new)| new));
        let Some(&first) = rest.first() else { continue };
        let runs = nest.leaf(first).domain.clone() & &nest.schedule().known;
        if runs.is_satisfiable().map_err(StepError::from)? {
            nest.statements.push(Statement::Own(rest));
        } else {
            kept.extend(rest);
        }
        nest.statements[number] = Statement::Own(kept);
    }
    Ok(leaves.iter().copied().filter(|leaf| !failing.contains(leaf)).collect())
}
