//! Vector loads and stores. None touches a cell that the statements around it do not name.

use itertools::Itertools;

use super::names::Scope;
use super::reads::Reads;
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
    /// Cells in `read` may be loaded too.
    pub fn load(&self, read: &Reads) -> Option<Text> {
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
            (1, None) if read.is_shared(self.first) => {
                Text::atom(helpers.held(ty, count, &whole(self.first)))
            }
            (1, None) => Text::new(whole(self.first), Precedence::Prefix),
            (-1, None) => {
                Text::atom(format!("{}({})", helpers.reverse(ty, count), whole(&self.lowest())))
            }
            _ => {
                let lead = self.lead(read).filter(|_| self.mask.is_none());
                let pieces = self.pieces()?.map(|(nth, first, mask)| match lead {
                    Some(lead) => (nth, whole(&first.moved(-lead))),
                    None => (nth, masked(&first, &mask)),
                });
                let merge = |(_, sofar): (usize, String), (nth, piece): (usize, String)| {
                    let pick = |lane: usize| match self.place_of(lane, lead.unwrap_or(0)) {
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

    /// Where the cells in between are read as well, as with the colours of a pixel, whole vectors can
    /// be loaded once for all of them. This is how far before the first lane's cell those start.
    fn lead(&self, read: &Reads) -> Option<i64> {
        let is_dense =
            |lead: &i64| (0..self.stride).all(|at| read.contains(&self.first.moved(at - lead)));
        (0..self.stride.min(WIDEST_STRIDE)).rfind(is_dense)
    }

    /// Which of the consecutive vectors holds a lane's cell, and where.
    fn place_of(&self, lane: usize, lead: i64) -> (usize, usize) {
        let at = lane * self.stride as usize + lead as usize;
        (at / self.lanes.count, at % self.lanes.count)
    }

    /// The consecutive vectors that the cells lie in, each with its first cell and its mask.
    fn pieces(&self) -> Option<impl Iterator<Item = (usize, Access, String)>> {
        let (count, bytes) = (self.lanes.count, self.scope.program[self.first.variable].ty.bytes());
        let has_masked_moves = matches!(bytes, 4 | 8) && matches!(bytes * count, 32 | 64);
        let applies = (2..=WIDEST_STRIDE).contains(&self.stride)
            && has_masked_moves
            && self.first.cell().is_some();
        let every: u64 =
            applies.then(|| (0..count as i64).map(|lane| 1 << (lane * self.stride)).sum())?;
        let spaced =
            self.mask.map(|mask| format!("{}({mask}, {every:#x}UL)", self.scope.helpers.deposit()));
        let all = u64::MAX >> (64 - count);
        Some((0..self.stride as usize).map(move |nth| {
            let mask = match &spaced {
                Some(spaced) => format!("({spaced} >> {} & {all:#x})", nth * count),
                None => format!("{:#x}", every >> (nth * count) & all),
            };
            (nth, self.first.moved((nth * count) as i64), mask)
        }))
    }
}
