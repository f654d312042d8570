//! The functions with which a recipe names regions, and asks about the nest and the machine.

use itertools::Itertools;
use rhai::Dynamic;

use super::arguments::WholeRegion;
use super::engine::{Call, Function};
use super::error::{Outcome, Problem};
use crate::ir::{Leaf, Region};
use crate::transform::Draft;

/// Each of them, by a typical call.
pub const FUNCTIONS: &[Function] = &[
    (r#"region() or region("name")"#, region),
    (r#"focus("name")"#, focus),
    ("regions()", regions),
    ("machine()", machine),
    ("legal()", legal),
    ("statements(s)", |call| {
        about(call, |_, leaves| leaves.iter().map(|leaf| leaf.number as i64).collect())
    }),
    ("depth(s)", |call| {
        about(call, |_, leaves| {
            leaves.iter().map(|leaf| leaf.depth() as i64).fold(0, i64::max).into()
        })
    }),
    ("loops(s)", |call| about(call, loops)),
    ("arrays(s)", |call| about(call, arrays)),
];

fn region(Call { session, mut arguments, .. }: Call<'_>) -> Outcome<Dynamic> {
    let session = session.borrow();
    let named =
        arguments.optional()?.map(|name: String| session.region_named(&name)).transpose()?;
    arguments.finish()?;
    Ok(Dynamic::from(WholeRegion(session.region(named)?)))
}

fn focus(Call { session, arguments, .. }: Call<'_>) -> Outcome<Dynamic> {
    let mut session = session.borrow_mut();
    session.focus = Some(session.region_named(&arguments.last::<String>()?)?);
    Ok(Dynamic::UNIT)
}

fn regions(Call { session, arguments, .. }: Call<'_>) -> Outcome<Dynamic> {
    arguments.finish()?;
    Ok(session.borrow().region_names().map(str::to_owned).collect())
}

/// A map with the keys of a machine file.
fn machine(Call { context, session, arguments }: Call<'_>) -> Outcome<Dynamic> {
    arguments.finish()?;
    let described = serde_json::to_string(&session.borrow().setup.machine);
    Ok(context.engine().parse_json(described.map_err(|cause| cause.to_string())?, true)?.into())
}

fn legal(Call { session, arguments, .. }: Call<'_>) -> Outcome<Dynamic> {
    arguments.finish()?;
    let mut session = session.borrow_mut();
    session.spend()?;
    Ok(session.setup.drafts.iter().all(Draft::is_legal).into())
}

/// Answers a question about the statements that the call names, as the steps so far left them.
fn about(call: Call<'_>, answer: fn(&Region, &[&Leaf]) -> Dynamic) -> Outcome<Dynamic> {
    let (session, selection) = (call.session.borrow(), call.arguments.last()?);
    let draft = session.draft(&selection)?;
    let leaves = draft.leaves(&selection.statements).map_err(Problem::from)?;
    Ok(answer(draft.region(), &leaves))
}

/// The deepest statement's loops come first, so that they are in the order of a nest.
fn loops(_: &Region, leaves: &[&Leaf]) -> Dynamic {
    let deepest_first = leaves.iter().sorted_by_key(|leaf| std::cmp::Reverse(leaf.depth()));
    deepest_first.flat_map(|leaf| &leaf.loops).map(|each| each.name.clone()).unique().collect()
}

fn arrays(region: &Region, leaves: &[&Leaf]) -> Dynamic {
    let references =
        leaves.iter().flat_map(|leaf| region.statements[leaf.statement].action.references());
    let variables = references.map(|reference| &region[reference.access.variable]);
    variables.filter(|each| each.rank() > 0).map(|each| each.name.clone()).unique().collect()
}
