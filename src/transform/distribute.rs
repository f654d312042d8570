//! `distribute(s, "i")` gives each statement a copy of the loop, or with `together: true`, one copy
//! to all of them.
//!
//! ```text
//! for i                for i
//!   S(i)         =>      S(i)
//!   T(i)               for i
//!                        T(i)
//! ```
//!
//! The copies come in an order that dependences allow. It is refused where there is none.

use itertools::Itertools;

use super::edit::Edit;
use super::error::Result;
use super::step::LoopRef;

pub(super) fn distribute(edit: &mut Edit, target: &LoopRef, together: bool) -> Result<()> {
    let loops = edit
        .find_loops(target)?
        .into_iter()
        .map(|(leaf, level)| (edit.schedule.leaves[leaf].number, level));
    for (number, level) in loops.collect_vec() {
        let span = edit.schedule.span_of(edit.position(number), level);
        let chosen = span.clone().filter(|&leaf| edit.is_chosen(leaf));
        let parts =
            if together { vec![chosen.collect()] } else { chosen.map(|leaf| vec![leaf]).collect() };
        edit.force_apart(span, level, parts)?;
    }
    Ok(())
}
