//! Factorisations and solves, whose sums read what the nest itself has just finished. Only the
//! terms near the diagonal have to wait for one another, so index sets are split at the edges of
//! blocks, and the bulk becomes a plain contraction or matrix-vector product.

use itertools::Itertools;

use super::cells::Cell;
use super::nest::plan_blocks;
use super::plan::{Part, Plan, at_level, statements};
use super::roles::Roles;
use crate::ir::{Affine, Leaf};
use crate::transform::{Factor, Primitive, natural_lanes};

/// Blocks the sum's loop, and splits the loops whose results it reads.
pub fn by_reduction<'a>(before: &Plan<'a>, part: Part, heavy: usize) -> Option<Plan<'a>> {
    let leaf = before.leaf(heavy);
    let sum = *Roles::of(before, leaf, part.top)?.sums.first()?;
    let feeding = feeding_loops(before, part, leaf, sum);
    let counted = counting_as(before, leaf, sum)?;
    let mut plan = before.clone();
    let name = &leaf.loops[sum].name;
    plan.heading(format!(
        "{}: the sum over {name} reads results of {}.",
        statements(&before.numbers(part)),
        feeding.join(" and ")
    ));
    plan.note("Only those in its own block must wait for it, so the others are split off.");
    let size = plan.knob(&format!("{name}_block"), 96, [32, 48, 64, 128, 192]);
    let block = plan.tile(&before.numbers(part), name, size.clone(), at_level(part.top))?;
    let nest = plan.around(heavy, part.top);
    for other in feeding.iter().map(|name| counted(name)) {
        split_at(&mut plan, nest, &size, |size| format!("{other} < {size} * {block} + {size}"))?;
        split_at(&mut plan, nest, &size, |size| format!("{other} >= {size} * {block}"))?;
    }
    Some(plan_blocks(plan.if_legal(part).filter(|_| !feeding.is_empty())?, part, heavy, 1))
}

/// Blocks the outer loop, and splits off the terms that earlier blocks have finished.
pub fn by_rows<'a>(before: &Plan<'a>, part: Part) -> Option<Plan<'a>> {
    let leaf = before.heaviest(part);
    let (sum, rows) = (part.top + 1, &leaf.loops[part.top].name);
    let is_sum = |cell: &Cell| {
        cell.writes && cell.reads && cell.access.uses(part.top) && !cell.access.uses(sum)
    };
    if leaf.depth() != sum + 1
        || !before.cells(leaf).iter().any(is_sum)
        || !feeding_loops(before, part, leaf, sum).contains(rows)
    {
        return None;
    }
    let (counted, terms) = (counting_as(before, leaf, part.top)?, &leaf.loops[sum].name);
    let mut plan = before.clone();
    plan.heading(format!(
        "{}: the sum over {terms} reads results of {rows}.",
        statements(&before.numbers(part))
    ));
    plan.note("Those of earlier blocks are ready, so their terms are split off.");
    let lanes =
        natural_lanes(before.region(), before.leaves(part), before.context.machine.vector_bytes);
    // With no matrix to stream, the sums wait only for themselves, and want several vectors.
    let streams = |cell: &Cell| cell.access.uses(part.top) && cell.access.uses(sum);
    let size = if before.cells(leaf).iter().any(streams) { lanes.max(8) } else { 4 * lanes };
    let size = plan.knob(&format!("{rows}_block"), size, [8, 16, 32, 64]);
    let block = plan.tile(&before.numbers(part), rows, size.clone(), at_level(part.top))?;
    plan.split(&[leaf.number], part.top + 1, [&size], |[size]| {
        format!("{} < {size} * {block}", counted(terms))
    })?;
    let bulk = plan.around(leaf.number, part.top + 1);
    // The split pays only if it frees the rows.
    let mut freed = plan.clone();
    freed.step(
        &[leaf.number],
        Primitive::UnrollAndJam { target: rows.as_str().into(), factor: size },
    )?;
    freed.if_legal(bulk)?;
    Some(plan_blocks(plan.if_legal(part)?, part, leaf.number, 1))
}

fn split_at(
    plan: &mut Plan,
    nest: Part,
    size: &Factor,
    condition: impl Fn(&str) -> String,
) -> Option<()> {
    plan.split(&plan.numbers(nest), nest.top + 1, [size], |[size]| condition(size)).map(drop)
}

/// Spells a counter of the source so that it counts as the loop at `level` does.
fn counting_as(plan: &Plan, leaf: &Leaf, level: usize) -> Option<impl Fn(&str) -> String + use<>> {
    let counter = &leaf.counters
        [plan.region().schedule.leaves[leaf.statement].level_of(&leaf.loops[level].name)?];
    let (sign, offset) = [("", 1), ("-", -1)].into_iter().find_map(|(text, sign)| {
        Some((text, (Affine::level(level) - counter.clone() * sign).as_constant()?))
    })?;
    Some(move |name: &str| match offset {
        0 => format!("{sign}{name}"),
        1.. => format!("{sign}{name} + {offset}"),
        _ => format!("{sign}{name} - {}", -offset),
    })
}

/// The loops around `reader` that write, in some dimension, the positions that `sum` reads there.
fn feeding_loops(plan: &Plan, part: Part, reader: &Leaf, sum: usize) -> Vec<String> {
    let mut found = Vec::new();
    let cells = plan.cells(reader);
    // What goes into a temporary that it reads counts as read by it.
    let supplies = |other: &&Leaf| {
        let is_handed_on = |own: &Cell| {
            own.writes
                && own.written_as.subscripts.is_empty()
                && cells.iter().any(|cell| !cell.writes && cell.written_as == own.written_as)
        };
        other.depth() > sum && plan.cells(other).iter().any(is_handed_on)
    };
    let supplied = plan.leaves(part).iter().filter(supplies).flat_map(|other| plan.cells(other));
    for read in cells.iter().cloned().chain(supplied).filter(|cell| !cell.writes) {
        let Some(dimension) = read.dimension_along(sum) else { continue };
        for writer in plan.leaves(part) {
            for write in plan
                .cells(writer)
                .iter()
                .filter(|cell| cell.writes && cell.access.variable == read.access.variable)
            {
                let moving = (part.top..writer.depth()).filter(|&level| {
                    write.written_as.subscripts[dimension]
                        .as_affine()
                        .is_some_and(|at| writer.place(at).uses(level))
                });
                found.extend(moving.map(|level| &writer.loops[level].name));
            }
        }
    }
    let own = reader
        .loops
        .iter()
        .enumerate()
        .skip(part.top)
        .filter(|(level, _)| *level != sum)
        .map(|(_, each)| &each.name);
    own.filter(|name| found.contains(name)).cloned().collect_vec()
}
