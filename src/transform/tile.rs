//! `tile(s, ["i", "j"], [32, 16])` runs the loops block by block, and names the new loops.
//!
//! ```text
//! for i                for i_tile
//!   for j        =>      for j_tile
//!     S(i, j)              for i in 32 * i_tile .. 32 * i_tile + 32
//!                            for j in 16 * j_tile .. 16 * j_tile + 16
//!                              S(i, j)
//! ```
//!
//! The tile loop of a single loop goes outermost, and those of several directly around them. A
//! fourth argument names the loop to put them around. It is refused where a dependence would run
//! backwards between tiles.

use itertools::Itertools;

use super::edit::Edit;
use super::error::{Result, checked, impossible};
use super::step::{Factor, LoopRef};
use crate::ir::{Affine, Condition, Leaf, Loop, unused_name};

pub(super) fn tile(
    edit: &mut Edit,
    loops: &[LoopRef],
    sizes: &[Factor],
    place: Option<&LoopRef>,
) -> Result<Vec<String>> {
    if loops.is_empty() || loops.len() != sizes.len() {
        return impossible(format!(
            "tile needs a size for each loop, and has {} for {}",
            sizes.len(),
            loops.len()
        ));
    }
    let sizes: Vec<i64> =
        sizes.iter().map(|size| checked("tile size", size.value, 1..=1 << 20)).try_collect()?;
    let names = tile_names(edit, loops)?;
    let outermost = |levels: &[usize]| levels.iter().min().copied();
    if let Some(place) = place {
        for (leaf, level) in edit.find(place)? {
            let leaf = &edit.schedule.leaves[leaf];
            if let Some(tiled) =
                loops.iter().find(|each| each.level_in(leaf).is_some_and(|tiled| tiled < level))
            {
                return impossible(format!(
                    "the tile loop of {tiled} cannot go inside it, at {place}"
                ));
            }
        }
    }
    let top = |leaf: &Leaf, levels: &[usize]| match place {
        Some(place) => outermost(levels).map(|outermost| place.level_in(leaf).unwrap_or(outermost)),
        None => outermost(levels).map(|outermost| if loops.len() == 1 { 0 } else { outermost }),
    };
    for band in edit.bands(loops, top)? {
        let added = band.present.len();
        for (nth, (leaf, levels)) in
            edit.schedule.leaves[band.span].iter_mut().zip(&band.levels).enumerate()
        {
            for (offset, &position) in band.present.iter().enumerate() {
                let name = unused_name(&names[position], |name| leaf.level_of(name).is_some());
                leaf.insert_loop(band.top + offset, Loop::named(name));
            }
            for (offset, (&position, level)) in band.present.iter().zip(levels).enumerate() {
                let in_tile = Condition::in_block(
                    &Affine::level(level + added),
                    &Affine::level(band.top + offset),
                    sizes[position],
                );
                leaf.domain = in_tile & &leaf.domain;
            }
            if nth > 0 {
                leaf.shared += added;
            }
        }
    }
    Ok(names)
}

fn tile_names(edit: &Edit, loops: &[LoopRef]) -> Result<Vec<String>> {
    let mut names: Vec<String> = Vec::new();
    for target in loops {
        let (leaf, level) = edit.find(target)?[0];
        let is_taken = |name: &str| {
            names.iter().any(|other| other == name)
                || edit.chosen_leaves().any(|(_, leaf)| leaf.level_of(name).is_some())
        };
        names.push(unused_name(
            &format!("{}_tile", edit.schedule.leaves[leaf].loops[level].name),
            is_taken,
        ));
    }
    Ok(names)
}
