//! The functions with which a recipe names regions, and asks about the nest and the machine.

use itertools::Itertools;
use rhai::{Dynamic, Map};

use super::arguments::WholeRegion;
use super::engine::{Call, Function};
use super::error::{Outcome, Problem};
use super::loop_queries::or_unit;
use crate::codegen;
use crate::ir::{Leaf, Names, Schedule};
use crate::transform::{Draft, Flow};

/// Each of them, by a typical call.
pub const FUNCTIONS: &[Function] = &[
    (r#"region() or region("name")"#, region),
    (r#"focus("name")"#, focus),
    ("regions()", regions),
    ("machine()", machine),
    ("statements(s)", |call| {
        about(call, |_, leaves| leaves.iter().map(|leaf| leaf.number as i64).collect())
    }),
    (r#"block("label")"#, |call| about(call, block)),
    ("depth(s)", |call| {
        about(call, |_, leaves| {
            leaves.iter().map(|leaf| leaf.depth() as i64).fold(0, i64::max).into()
        })
    }),
    ("loops(s)", |call| about(call, loops)),
    ("arrays(s)", |call| about(call, arrays)),
    ("is_perfect(s)", |call| {
        about(call, |draft, leaves| {
            leaves.iter().all(|leaf| leaf.depth() == shared(draft, leaves)).into()
        })
    }),
    ("shared_loops(s)", |call| about(call, |draft, leaves| (shared(draft, leaves) as i64).into())),
    ("inner_loops(s)", |call| about(call, inner_loops)),
    ("spaces(s)", |call| about(call, spaces)),
    ("dependences(s)", dependences),
    ("code(s)", code),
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

/// Answers a question about the statements that the call names, as the steps so far left them.
fn about(call: Call<'_>, answer: fn(&Draft, &[&Leaf]) -> Dynamic) -> Outcome<Dynamic> {
    let (session, selection) = (call.session.borrow(), call.arguments.last()?);
    let draft = session.draft(&selection)?;
    let leaves = draft.leaves(&selection.statements).map_err(Problem::from)?;
    Ok(answer(draft, &leaves))
}

/// The deepest statement's loops come first, so that they are in the order of a nest.
fn loops(_: &Draft, leaves: &[&Leaf]) -> Dynamic {
    let deepest_first = leaves.iter().sorted_by_key(|leaf| std::cmp::Reverse(leaf.depth()));
    deepest_first.flat_map(|leaf| &leaf.loops).map(|each| each.name.clone()).unique().collect()
}

/// With the statements go those that follow them in straight code, up to the next label.
fn block(draft: &Draft, leaves: &[&Leaf]) -> Dynamic {
    let region = draft.region();
    let follows = |head: usize, next: usize| {
        let numbers = [head, next].map(|statement| region.schedule.leaves[statement].number);
        let labels = |statement: usize| &region.statements[statement].labels;
        region.site.blocks.iter().any(|block| numbers.iter().all(|it| block.contains(it)))
            && (head + 1..=next).flat_map(labels).all(|label| labels(head).contains(label))
    };
    let is_held = |leaf: &&Leaf| {
        leaves.iter().any(|head| {
            head.number == leaf.number
                || head.statement < leaf.statement && follows(head.statement, leaf.statement)
        })
    };
    draft.schedule().leaves.iter().filter(is_held).map(|leaf| leaf.number as i64).collect()
}

fn arrays(draft: &Draft, leaves: &[&Leaf]) -> Dynamic {
    let region = draft.region();
    let references =
        leaves.iter().flat_map(|leaf| region.statements[leaf.statement].action.references());
    let variables = references.map(|reference| &region[reference.access.variable]);
    variables.filter(|each| each.rank() > 0).map(|each| each.name.clone()).unique().collect()
}

fn shared(draft: &Draft, leaves: &[&Leaf]) -> usize {
    let position = |leaf: &Leaf| draft.schedule().position(leaf.number);
    draft.schedule().shared(position(leaves[0]), position(leaves[leaves.len() - 1]))
}

fn map<const N: usize>(entries: [(&str, Dynamic); N]) -> Dynamic {
    Map::from_iter(entries.map(|(key, value)| (key.into(), value))).into()
}

fn inner_loops(draft: &Draft, leaves: &[&Leaf]) -> Dynamic {
    let schedule = draft.schedule();
    let innermost = leaves.iter().filter_map(|leaf| {
        let level = leaf.depth().checked_sub(1)?;
        let members = &schedule.leaves[schedule.span_of(schedule.position(leaf.number), level)];
        members.iter().all(|member| member.depth() == leaf.depth()).then_some((members, level))
    });
    let describe = |(members, level): (&[Leaf], usize)| {
        map([
            ("statements", members.iter().map(|member| member.number as i64).collect()),
            ("name", members[0].loops[level].name.clone().into()),
            ("level", (level as i64 + 1).into()),
        ])
    };
    innermost.unique_by(|(members, _)| members[0].number).map(describe).collect()
}

/// A line for each leaf: its loops, the counters that they give, and where it runs.
fn spaces(draft: &Draft, leaves: &[&Leaf]) -> Dynamic {
    let line = |leaf: &&Leaf| {
        let names = draft.region().names_at(leaf);
        format!(
            "statement {}: [{}] -> [{}] : {}",
            leaf.number,
            leaf.loops.iter().map(|each| &each.name).format(", "),
            leaf.counters.iter().map(|counter| names.affine(counter)).format(", "),
            names.condition(&leaf.domain)
        )
    };
    leaves.iter().map(line).join("\n").into()
}

fn dependences(call: Call<'_>) -> Outcome<Dynamic> {
    call.session.borrow_mut().spend()?;
    let (session, selection) = (call.session.borrow(), call.arguments.last()?);
    let draft = session.draft(&selection)?;
    let describe = |Flow { dependence, ends: [source, sink], distances }| {
        let range = |(least, most)| Dynamic::from_array(vec![or_unit(least), or_unit(most)]);
        map([
            ("kind", format!("{:?}", dependence.kind).to_lowercase().into()),
            ("array", draft.region()[dependence.variable()].name.clone().into()),
            ("source", (source.number as i64).into()),
            ("sink", (sink.number as i64).into()),
            ("distances", distances.into_iter().map(range).collect()),
        ])
    };
    let flows = draft.flows(&selection.statements).map_err(Problem::from)?;
    Ok(flows.into_iter().map(describe).collect())
}

fn code(call: Call<'_>) -> Outcome<Dynamic> {
    call.session.borrow_mut().spend()?;
    let (session, selection) = (call.session.borrow(), call.arguments.last()?);
    let draft = session.draft(&selection)?;
    let (whole, leaves) =
        (draft.schedule(), draft.leaves(&selection.statements).map_err(Problem::from)?);
    let mut part = Schedule { leaves: Vec::new(), ..whole.clone() };
    let mut previous = None;
    for leaf in leaves {
        let at = whole.position(leaf.number);
        let shared = previous.replace(at).map_or(0, |previous| whole.shared(previous, at));
        part.leaves.push(Leaf { shared, ..leaf.clone() });
    }
    let outline = codegen::outline(draft.region(), &part);
    Ok(outline.map_err(|cause| Problem::Step(cause.to_string()))?.into())
}
