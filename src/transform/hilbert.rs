//! `hilbert(s, "i", 4)` cuts that loop and the one inside it into squares of 4 × 4 iterations, and
//! visits each square along a Hilbert curve. The two loops then count squares. Each cell gets a
//! piece of each statement, and the step gives the new pieces' numbers.
//!
//! ```text
//! for i                for i
//!   for j        =>      for j
//!     S(i, j)              S(2 * i, 2 * j), S(2 * i, 2 * j + 1),
//!                          S(2 * i + 1, 2 * j + 1), S(2 * i + 1, 2 * j)
//! ```
//!
//! It is refused where a dependence would run backwards.

use super::edit::Edit;
use super::error::{Result, impossible};
use super::step::LoopRef;
use crate::ir::Affine;

pub(super) fn hilbert(edit: &mut Edit, outer: &LoopRef, side: i64) -> Result<Vec<usize>> {
    if ![2, 4, 8].contains(&side) {
        return impossible(format!(
            "the side of a Hilbert curve must be 2, 4 or 8, not {side}, since each cell has code of its own; tile first, and the cells are tiles"
        ));
    }
    let created = edit.unused_number();
    let mut numbers = created..;
    for (level, chosen) in edit.find_by_level(outer)? {
        edit.chosen = chosen;
        for span in edit.full_bands(level..level + 2)? {
            let mut pieces = Vec::new();
            for (nth, (row, column)) in curve(side).into_iter().enumerate() {
                let cell = [(level, row), (level + 1, column)];
                let cell = cell.map(|(level, offset)| Affine::level(level) * side + offset);
                for at in span.clone() {
                    let mut piece = edit.schedule.leaves[at].clone();
                    piece.substitute(&[&Affine::levels(0..level)[..], &cell].concat());
                    if nth > 0 {
                        piece.number = numbers.next().expect("numbers do not run out");
                    }
                    if nth > 0 || at > span.start {
                        piece.shared = piece.shared.max(level + 2);
                    }
                    pieces.push(piece);
                }
            }
            edit.schedule.leaves.splice(span, pieces);
        }
    }
    edit.harmonize();
    Ok((created..numbers.start).collect())
}

/// The cells of a square, from `(0, 0)` to `(side - 1, 0)`.
fn curve(side: i64) -> Vec<(i64, i64)> {
    if side == 1 {
        return vec![(0, 0)];
    }
    let half = side / 2;
    let quarters = |&(x, y): &(i64, i64)| {
        [(y, x), (x, y + half), (x + half, y + half), (side - 1 - y, half - 1 - x)]
    };
    let small = &curve(half);
    (0..4).flat_map(|quarter| small.iter().map(move |cell| quarters(cell)[quarter])).collect()
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    #[test]
    fn the_curve_steps_to_a_neighbour_and_visits_each_cell_once() {
        let cells = super::curve(8);
        assert!(cells.iter().copied().sorted().eq((0..8).cartesian_product(0..8)));
        let steps = cells.iter().tuple_windows();
        assert!(steps.map(|(a, b)| a.0.abs_diff(b.0) + a.1.abs_diff(b.1)).all(|step| step == 1));
    }
}
