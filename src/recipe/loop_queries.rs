//! The functions with which a recipe asks about one loop.

use itertools::Itertools;
use rhai::Dynamic;

use super::arguments::{Arguments, Selection};
use super::engine::{Call, Function};
use super::error::{Outcome, Problem};
use crate::transform::{Draft, LoopRef, Statements};

/// Each of them, by a typical call.
pub const FUNCTIONS: &[Function] = &[
    (r#"level(s, "i")"#, |call| {
        about(call, |draft, s, target, _| Ok((draft.level(s, target)? as i64 + 1).into()))
    }),
    (r#"lift(s, "i")"#, |call| about(call, lift)),
    (r#"trips(s, "i")"#, |call| {
        about(call, |draft, s, target, _| Ok(or_unit(draft.trips(s, target)?)))
    }),
    (r#"is_parallel(s, "i")"#, |call| {
        about(call, |draft, s, target, _| Ok(draft.is_parallel(s, target)?.into()))
    }),
    (r#"footprint(s, "i", "A")"#, |call| {
        about(call, |draft, s, target, rest| {
            Ok(or_unit(draft.footprint(s, target, &rest.required::<String>()?)?))
        })
    }),
];

type Answer = fn(&Draft, &Statements, &LoopRef, &mut Arguments) -> Result<Dynamic, Problem>;

fn about(Call { session, mut arguments, .. }: Call<'_>, answer: Answer) -> Outcome<Dynamic> {
    let (selection, target): (Selection, LoopRef) = (arguments.required()?, arguments.required()?);
    let mut session = session.borrow_mut();
    session.spend()?;
    let value = answer(session.draft(&selection)?, &selection.statements, &target, &mut arguments)?;
    arguments.finish()?;
    Ok(value)
}

/// The number, or `()` where there is none.
pub fn or_unit(number: Option<i64>) -> Dynamic {
    number.map_or(Dynamic::UNIT, Dynamic::from_int)
}

fn lift(
    draft: &Draft,
    statements: &Statements,
    target: &LoopRef,
    _: &mut Arguments,
) -> Result<Dynamic, Problem> {
    let leaves = draft.find_loops(statements, target)?.into_iter().flat_map(|(span, _)| span);
    Ok(leaves.unique().map(|at| draft.schedule().leaves[at].number as i64).collect())
}
