//! The functions that decide how far a recipe's steps are checked.

use rhai::{Dynamic, FnPtr};

use super::engine::{Call, Function};
use super::error::{Outcome, is_misfit};
use crate::transform::Draft;

/// Each of them, by a typical call.
pub const FUNCTIONS: &[Function] =
    &[("legal() or legal(|| { ... })", legal), ("unchecked(|| { ... })", unchecked)];

/// With a block, whether its steps would fit and be legal. They are then taken back.
fn legal(Call { context, session, mut arguments }: Call<'_>) -> Outcome<Dynamic> {
    let block: Option<FnPtr> = arguments.optional()?;
    arguments.finish()?;
    session.borrow_mut().spend()?;
    let before = (session.borrow().setup.drafts.clone(), session.borrow().calls.clone());
    let tried = block.map(|block| block.call_within_context::<Dynamic>(&context, ())).transpose();
    let mut session = session.borrow_mut();
    let is_legal = tried.is_ok() && session.setup.drafts.iter().all(Draft::is_legal);
    (session.setup.drafts, session.calls) = before;
    match tried {
        Err(cause) if !is_misfit(&cause) => Err(cause),
        _ => Ok(is_legal.into()),
    }
}

fn unchecked(Call { context, session, arguments }: Call<'_>) -> Outcome<Dynamic> {
    let block: FnPtr = arguments.last()?;
    let outer = std::mem::replace(&mut session.borrow_mut().is_unchecked, true);
    let outcome = block.call_within_context(&context, ());
    session.borrow_mut().is_unchecked = outer;
    outcome
}
