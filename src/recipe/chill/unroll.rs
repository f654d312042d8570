//! `unroll`. Here that is a mark on the loop, so the statements that CHiLL writes for it only take
//! up their numbers.

use itertools::Itertools;

use super::Result;
use super::maps::Amount;
use super::nest::{Nest, Statement};
use crate::ir::{Affine, Term};
use crate::recipe::arguments::Arguments;
use crate::recipe::error::Problem;
use crate::transform::{Primitive, StepError};

/// Jams where the loops inside are one rectangular nest, and else repeats them.
pub fn unroll(nest: &mut Nest, given: &mut Arguments) -> Result<()> {
    repeat(nest, given, is_rectangular)
}

pub fn unroll_and_jam(nest: &mut Nest, given: &mut Arguments) -> Result<()> {
    repeat(nest, given, |_, _, _| true)
}

/// Whether the leaves run at the same iterations of the same loops, whose bounds do not depend on
/// the loop at `level`.
fn is_rectangular(nest: &Nest, leaves: &[usize], level: usize) -> bool {
    let (first, shared) = (nest.leaf(leaves[0]), nest.shared(leaves));
    let mut each = leaves.iter().map(|&leaf| nest.leaf(leaf));
    each.all(|leaf| leaf.depth() == shared && leaf.domain == first.domain)
        && !first
            .domain
            .conjuncts()
            .iter()
            .any(|bound| bound.uses(level) && bound.depth() > level + 1)
}

/// A factor of 0 unrolls the whole loop.
fn repeat(
    nest: &mut Nest,
    given: &mut Arguments,
    jams: fn(&Nest, &[usize], usize) -> bool,
) -> Result<()> {
    let (statement, level, Amount(factor)) =
        (given.required()?, given.required()?, given.required()?);
    given.optional::<i64>()?;
    if let Statement::Generated(purpose) = nest.numbered(statement)? {
        return nest.say(format!("// Statement {statement} {purpose}, and needs no step."));
    }
    let (leaves, level) = nest.loop_around(statement, level)?;
    let factor = if factor == 0 { all_trips(nest, &leaves, level)? } else { factor };
    if factor == 1 {
        return Ok(());
    }
    let target = nest.loop_at(&leaves, level);
    let is_innermost = leaves.iter().all(|&leaf| nest.leaf(leaf).depth() == level + 1);
    nest.step(
        &leaves,
        match is_innermost || !jams(nest, &leaves, level) {
            true => Primitive::Unroll { target, factor: factor.into() },
            false => Primitive::UnrollAndJam { target, factor: factor.into() },
        },
    )?;
    take_numbers(nest, &leaves, level, factor)
}

/// CHiLL sees a macro as its value, so here the new code relies on that value.
fn all_trips(nest: &mut Nest, leaves: &[usize], level: usize) -> Result<i64> {
    let (statements, target) = (nest.selection(leaves), nest.loop_at(leaves, level));
    if nest.draft.trips(&statements, &target)?.is_none() {
        let (first, last) = nest.ends(leaves, level, level)?;
        let symbols =
            [first.values(), last.values()].concat().into_iter().flat_map(Affine::symbols);
        for symbol in symbols.unique() {
            if let Some(value) = macro_value(nest, symbol) {
                let condition = format!("{} == {value}", nest.spell(&symbol.clone().into(), &[]));
                nest.step(&nest.all(), Primitive::Known { condition })?;
            }
        }
    }
    let trips = nest.draft.trips(&statements, &target)?.map(|trips| trips.max(1));
    trips.ok_or_else(|| {
        Problem::Step(format!(
            "the iterations of loop {target} grow in number with the sizes, so it cannot be unrolled in full; give a factor, or state a bound with known('n <= 16')"
        ))
    })
}

fn macro_value(nest: &Nest, term: &Term) -> Option<i64> {
    let Term::Parameter(number) = term else { return None };
    nest.draft.region().parameters[*number].value
}

/// CHiLL appends an assignment of the remainder if that varies, the statements again for each bound
/// that leaves one, and then the copies: as one statement if they can be.
fn take_numbers(nest: &mut Nest, leaves: &[usize], level: usize, factor: i64) -> Result<()> {
    let (first, last) = nest.ends(leaves, level, level)?;
    let (step, _) = nest
        .schedule()
        .stride(nest.schedule().position(leaves[0]), level)
        .map_err(StepError::from)?;
    let (mut varies, mut remainders) = (false, 0);
    for (first, last) in first.values().into_iter().cartesian_product(last.values()) {
        let length =
            (last.clone() - first).replace(&|term| macro_value(nest, term).map(Affine::from));
        let is_fixed = length.content() % (step * factor) == 0;
        varies |= !is_fixed;
        remainders +=
            usize::from(!is_fixed || (length.offset().div_euclid(step) + 1) % factor != 0);
    }
    let own = nest
        .statements_in(leaves)
        .into_iter()
        .map(|(number, _)| Statement::CopyOf(number))
        .collect_vec();
    let copies =
        if is_rectangular(nest, leaves, level) { 1 } else { own.len() * (factor as usize - 1) };
    let assignment = varies.then_some(Statement::Generated("counts what unrolling leaves over"));
    let cleanup = Statement::Generated("runs the iterations that unrolling leaves over");
    nest.statements.extend(assignment);
    nest.statements.extend(std::iter::repeat_n(cleanup, remainders * own.len()));
    nest.statements.extend(own.into_iter().cycle().take(copies));
    Ok(())
}
