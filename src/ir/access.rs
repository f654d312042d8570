//! Cells of variables, and their subscripts.

use serde::{Deserialize, Serialize};

use super::{Affine, Condition, Expr, VariableId};

/// One cell of a variable. A scalar has no subscripts.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Access {
    /// The variable.
    pub variable: VariableId,
    /// Slowest first: neighbours in the last subscript are neighbours in memory.
    pub subscripts: Vec<Subscript>,
}

/// A position in one dimension of an array.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Subscript {
    /// Known from the iteration.
    Affine(Affine),
    /// Known only at run time, so it may be any position.
    Computed(Expr),
}

impl Subscript {
    /// The position, if it is affine.
    pub fn as_affine(&self) -> Option<&Affine> {
        match self {
            Self::Affine(position) => Some(position),
            Self::Computed(_) => None,
        }
    }
}

impl Access {
    /// The cell at affine subscripts.
    pub fn new(variable: VariableId, subscripts: impl IntoIterator<Item = Affine>) -> Self {
        Self { variable, subscripts: subscripts.into_iter().map(Subscript::Affine).collect() }
    }

    /// The subscripts, if all are affine.
    pub fn cell(&self) -> Option<Vec<Affine>> {
        self.subscripts.iter().map(|subscript| subscript.as_affine().cloned()).collect()
    }

    /// The subscripts that are not affine.
    pub fn computed(&self) -> impl Iterator<Item = &Expr> {
        self.subscripts.iter().filter_map(|subscript| match subscript {
            Subscript::Affine(_) => None,
            Subscript::Computed(position) => Some(position),
        })
    }

    /// Holds where `other`, with its levels moved up by `shift`, may be the same cell of the array.
    pub fn may_meet(&self, other: &Self, shift: usize) -> Condition {
        let known = self.subscripts.iter().zip(&other.subscripts);
        let known = known.filter_map(|(a, b)| a.as_affine().zip(b.as_affine()));
        Condition::all(known.map(|(a, b)| Condition::equal(a, b.shift_levels(0, shift))))
    }

    /// Whether the cell may change with `level`.
    pub fn uses(&self, level: usize) -> bool {
        self.subscripts.iter().any(|subscript| match subscript {
            Subscript::Affine(position) => position.uses(level),
            Subscript::Computed(position) => position.uses(level),
        })
    }

    /// For an affine cell: the cell with no constant in its last subscript, and that constant.
    pub fn split_offset(&self) -> Option<(Self, i64)> {
        let offset = self.cell()?.last()?.offset();
        Some((self.moved(-offset), offset))
    }

    /// How many cells lie from this one to `other`, if both are in one row and that is a constant.
    pub fn distance_in_row(&self, other: &Self) -> Option<i64> {
        let ((row, column), (other_row, other_column)) =
            self.split_offset().zip(other.split_offset())?;
        (row == other_row).then_some((column - other_column).abs())
    }

    /// The cell that is this many further along the row, if the last subscript is affine.
    pub fn moved(&self, cells: i64) -> Self {
        let mut moved = self.clone();
        if let Some(Subscript::Affine(last)) = moved.subscripts.last_mut() {
            *last = last.clone() + cells;
        }
        moved
    }

    /// How many cells the address moves with each step of `level`, if it stays in its row.
    pub fn stride(&self, level: usize) -> Option<i64> {
        let slope = |subscript: &Subscript| match subscript {
            Subscript::Affine(position) => position.slope(level),
            Subscript::Computed(position) => position.slope(level),
        };
        let Some((last, rows)) = self.subscripts.split_last() else { return Some(0) };
        slope(last).filter(|_| rows.iter().all(|row| slope(row) == Some(0)))
    }

    /// Changes every affine value.
    pub fn map(&self, change: &impl Fn(&Affine) -> Affine) -> Self {
        let changed = self.subscripts.iter().map(|subscript| match subscript {
            Subscript::Affine(position) => Subscript::Affine(change(position)),
            Subscript::Computed(position) => Subscript::Computed(position.map(change)),
        });
        Self { variable: self.variable, subscripts: changed.collect() }
    }

    /// Applies [`Expr::rewrite`] to the computed subscripts.
    pub fn rewrite(&self, rule: &impl Fn(&Expr) -> Option<Expr>) -> Self {
        let rewritten = self.subscripts.iter().map(|subscript| match subscript {
            Subscript::Computed(position) => Subscript::Computed(position.rewrite(rule)),
            affine => affine.clone(),
        });
        Self { variable: self.variable, subscripts: rewritten.collect() }
    }

    /// Changes this cell, after the cells that its subscripts load.
    pub fn map_accesses(&self, change: &impl Fn(Access) -> Access) -> Self {
        change(self.rewrite(&|position| Some(position.map_accesses(change))))
    }
}
