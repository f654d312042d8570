//! Turns gathers into transposes. Where each lane has a row of its own and consecutive statements
//! walk along those rows, a square block is moved as whole vectors and turned in registers.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::code::{Block, Code, Lanes, VectorAction};
use super::program::{Home, Program};
use crate::ir::{Access, Action, Expr, Reference};

/// Wider blocks do not fit in the registers.
const MOST_LANES: usize = 16;

/// The statements of one body, with blocks in registers where that is possible.
pub fn transpose_blocks(program: &mut Program, mut run: Vec<Code>) -> Vec<Code> {
    let Some((lanes, actions)) =
        VectorAction::all_whole(&run).filter(|(lanes, _)| lanes.count <= MOST_LANES)
    else {
        return run;
    };
    let references = actions.iter().flat_map(|action| action.references()).collect_vec();
    let strips = references
        .iter()
        .filter_map(|reference| Some((strip_of(reference.access, lanes)?, *reference)));
    let mut plans = Vec::new();
    for start in strips.clone().map(|((start, _), _)| start).unique() {
        let own = strips
            .clone()
            .filter(|((other, _), _)| *other == start)
            .map(|((_, column), reference)| (column, reference))
            .collect_vec();
        let is_written =
            references.iter().any(|each| each.writes && each.access.variable == start.variable);
        let elsewhere = references.iter().filter(|each| {
            each.access.variable == start.variable && !own.iter().any(|(_, own)| own == *each)
        });
        let single = run
            .iter()
            .filter_map(Code::as_scalar_load)
            .filter(|cell| cell.variable == start.variable);
        let mut others =
            elsewhere.map(|other| (other.access, lanes.count)).chain(single.map(|cell| (cell, 1)));
        let is_apart = !is_written || others.all(|other| is_other_strip(other, &start, lanes));
        let columns = Columns::of(&own);
        if is_apart
            && own
                .iter()
                .all(|(column, _)| own.iter().any(|(other, each)| other == column && each.certain))
            && columns.has_block(lanes.count)
            && program[start.variable].ty.has_vectors()
        {
            plans.push((start, columns));
        }
    }
    let (mut before, mut after) = (Vec::new(), Vec::new());
    for (start, columns) in plans {
        let ty = program[start.variable].ty;
        let home = Home::Register { lanes: lanes.count };
        let registers: BTreeMap<_, _> = columns
            .each
            .keys()
            .map(|&column| (column, program.add_symbol(start.variable, "col", ty, home.clone())))
            .collect();
        for code in &mut run {
            if let Code::Vector(vector) = code {
                vector.action =
                    vector.action.map_accesses(&|access| match strip_of(&access, lanes) {
                        Some((other, column)) if other == start => {
                            Access::new(registers[&column], [])
                        }
                        _ => access,
                    });
            }
        }
        before.extend(registers.values().copied().map(Code::Declare));
        for (is_store, code) in [(false, &mut before), (true, &mut after)] {
            for group in columns.groups(is_store, lanes.count) {
                let (first, registers) = (
                    start.moved(group[0]),
                    group.iter().map(|column| registers[column]).collect_vec(),
                );
                code.push(if let [only] = registers[..] {
                    let (target, source) = if is_store {
                        (first, Access::new(only, []))
                    } else {
                        (Access::new(only, []), first)
                    };
                    Code::Vector(VectorAction::whole(
                        Action::Assign { target, value: Expr::load(source, ty) },
                        lanes,
                    ))
                } else {
                    Code::Transpose(Block { first, registers, lanes, is_store })
                });
            }
        }
    }
    before.into_iter().chain(run).chain(after).collect()
}

/// For a cell that is in another row in each lane: the rows' cell with no constant in its last
/// subscript, and that constant.
fn strip_of(access: &Access, lanes: Lanes) -> Option<(Access, i64)> {
    let cell = access.cell()?;
    let (_, rows) = cell.split_last()?;
    let is_strip = rows.iter().any(|row| row.slope(lanes.level).is_some_and(|slope| slope != 0));
    access.split_offset().filter(|_| is_strip)
}

/// Whether `other`, in that many lanes, plainly stays clear of the strip's rows.
fn is_other_strip((other, count): (&Access, usize), start: &Access, lanes: Lanes) -> bool {
    let rows = other.subscripts.iter().zip(&start.subscripts).rev().skip(1);
    rows.filter_map(|(a, b)| a.as_affine().zip(b.as_affine())).any(|(a, b)| {
        let mut apart = 1 - lanes.count as i64..count as i64;
        let gap = (a.clone() - b).as_constant().zip(b.slope(lanes.level));
        gap.is_some_and(|(gap, slope)| apart.all(|apart| gap + apart * slope * lanes.step != 0))
    })
}

/// For each column of a strip, whether it must be loaded and whether it must be stored.
struct Columns {
    each: BTreeMap<i64, [bool; 2]>,
}

impl Columns {
    /// The references come in the order in which they run.
    fn of(references: &[(i64, Reference)]) -> Self {
        let mut each = BTreeMap::new();
        for (column, reference) in references {
            each.entry(*column).or_insert([!reference.writes, false])[1] |= reference.writes;
        }
        Self { each }
    }

    fn has_block(&self, count: usize) -> bool {
        [false, true]
            .into_iter()
            .any(|is_store| self.groups(is_store, count).iter().any(|group| group.len() > 1))
    }

    /// The columns to load or to store: `count` neighbours at a time, and the rest one by one. Blocks
    /// that are loaded may overlap.
    fn groups(&self, is_store: bool, count: usize) -> Vec<Vec<i64>> {
        let columns = self
            .each
            .iter()
            .filter(|(_, moves)| moves[usize::from(is_store)])
            .map(|(&column, _)| column)
            .collect_vec();
        let cut = |neighbours: &[i64]| {
            let blocks = neighbours.chunks_exact(count);
            let rest = match neighbours.len().checked_sub(count) {
                Some(start) if !is_store && blocks.remainder().len() > 2 => {
                    neighbours[start..].chunks(count)
                }
                _ => blocks.remainder().chunks(1),
            };
            blocks.chain(rest).map(<[i64]>::to_vec).collect_vec()
        };
        columns.chunk_by(|a, b| a + 1 == *b).flat_map(cut).collect()
    }
}
