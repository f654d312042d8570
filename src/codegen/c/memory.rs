//! Vector loads and stores. None touches a cell that its lanes do not name.

use itertools::Itertools;

use super::names::Scope;
use crate::codegen::code::Lanes;
use crate::ir::{Access, Names, Precedence, Text};

/// Further apart than this, cells are cheaper to move one by one.
const WIDEST_STRIDE: i64 = 4;

/// The cells of the lanes, which lie `stride` apart in one row.
pub struct Cells<'a> {
    pub scope: &'a Scope<'a>,
    /// The first lane's.
    pub first: &'a Access,
    pub stride: i64,
    pub lanes: Lanes,
    pub mask: Option<&'a str>,
}

impl Cells<'_> {
    pub fn load(&self) -> Option<Text> {
        let (helpers, ty, count) =
            (self.scope.helpers, self.scope.program[self.first.variable].ty, self.lanes.count);
        let whole = |first: &Access| {
            format!("*(const {} *)&{}", helpers.vector(ty, count), self.scope.access(first))
        };
        let masked = |first: &Access, mask: &str| {
            format!("{}({}, {mask})", helpers.masked_load(ty, count), self.scope.address(first))
        };
        Some(match (self.stride, self.mask) {
            (1, Some(mask)) => Text::atom(masked(self.first, mask)),
            (1, None) => Text::new(whole(self.first), Precedence::Prefix),
            (-1, None) => {
                Text::atom(format!("{}({})", helpers.reverse(ty, count), whole(&self.lowest())))
            }
            _ => {
                let pieces = self.pieces()?.map(|(nth, first, mask)| (nth, masked(&first, &mask)));
                let merge = |(_, sofar): (usize, String), (nth, piece): (usize, String)| {
                    let pick = |lane: usize| match self.place_of(lane) {
                        (piece, at) if piece == nth => count + at,
                        (0, at) if nth == 1 => at,
                        _ => lane,
                    };
                    (
                        nth,
                        helpers.shuffle(
                            ty,
                            count,
                            [&sofar, &piece],
                            &(0..count).map(pick).join(", "),
                        ),
                    )
                };
                Text::atom(pieces.reduce(merge)?.1)
            }
        })
    }

    pub fn store(&self, value: impl FnOnce() -> Text) -> Option<String> {
        let (helpers, ty, count) =
            (self.scope.helpers, self.scope.program[self.first.variable].ty, self.lanes.count);
        let whole = |first: &Access| {
            format!("*({} *)&{}", helpers.vector(ty, count), self.scope.access(first))
        };
        let masked = |first: &Access, mask: &str, value: &str| {
            format!(
                "{}({}, {mask}, {value});",
                helpers.masked_store(ty, count),
                self.scope.address(first)
            )
        };
        Some(match (self.stride, self.mask) {
            (1, Some(mask)) => masked(self.first, mask, &value().to_string()),
            (1, None) => format!("{} = {};", whole(self.first), value()),
            (-1, None) => {
                format!("{} = {}({});", whole(&self.lowest()), helpers.reverse(ty, count), value())
            }
            _ => {
                let held = helpers.reserved("value");
                let mut stores = self.pieces()?.map(|(nth, first, mask)| {
                    let picked =
                        (0..count).map(|at| (nth * count + at) / self.stride as usize).join(", ");
                    masked(&first, &mask, &helpers.shuffle(ty, count, [&held, &held], &picked))
                });
                format!(
                    "{{ const {} {held} = {}; {} }}",
                    helpers.vector(ty, count),
                    value(),
                    stores.join(" ")
                )
            }
        })
    }

    /// The last lane's cell, where the lanes run backwards.
    fn lowest(&self) -> Access {
        self.first.moved(1 - self.lanes.count as i64)
    }

    /// Which of the consecutive vectors holds a lane's cell, and where.
    fn place_of(&self, lane: usize) -> (usize, usize) {
        let at = lane * self.stride as usize;
        (at / self.lanes.count, at % self.lanes.count)
    }

    /// The consecutive vectors that the cells lie in, each with its first cell and its mask.
    fn pieces(&self) -> Option<impl Iterator<Item = (usize, Access, String)>> {
        let (count, bytes) = (self.lanes.count, self.scope.program[self.first.variable].ty.bytes());
        let has_masked_moves = matches!(bytes, 4 | 8) && matches!(bytes * count, 32 | 64);
        let applies = (2..=WIDEST_STRIDE).contains(&self.stride)
            && self.mask.is_none()
            && has_masked_moves
            && self.first.cell().is_some();
        applies.then(move || {
            (0..=self.place_of(count - 1).0).map(move |nth| {
                let mask: u64 = (0..count)
                    .map(|lane| self.place_of(lane))
                    .filter(|(piece, _)| *piece == nth)
                    .map(|(_, at)| 1 << at)
                    .sum();
                (nth, self.first.moved((nth * count) as i64), format!("{mask:#x}"))
            })
        })
    }
}
