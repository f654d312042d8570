//! Which cells of an array a region touches at given sizes.

use std::ops::Range;

use super::Error;
use crate::ir::{Access, Affine, Point, Region, Storage, Term, VariableId};

/// Positions from the first to the last that is touched, widened to reach position 0. `None` where
/// data decides.
pub(super) type Reach = Option<Range<i64>>;

/// The reach of each level of a variable: its tables of pointers if it has any, then its cells,
/// with rows that follow one another counted as one.
pub(super) fn reaches(region: &Region, id: VariableId, sizes: &Point) -> Result<Vec<Reach>, Error> {
    match &region[id].storage {
        Storage::Array { extents } => {
            let flat = |access: &Access| {
                let cell = access.cell()?;
                let inner = cell[1..].iter().zip(extents);
                Some(inner.fold(cell[0].clone(), |outer, (position, extent)| {
                    outer * extent.evaluate(sizes) + position
                }))
            };
            Ok(vec![reach(region, id, sizes, flat)?])
        }
        Storage::Rows { rank } => (0..*rank)
            .map(|at| reach(region, id, sizes, |access| access.subscripts[at].as_affine().cloned()))
            .collect(),
        _ => Ok(vec![Some(0..1)]),
    }
}

fn reach(
    region: &Region,
    id: VariableId,
    sizes: &Point,
    position: impl Fn(&Access) -> Option<Affine>,
) -> Result<Reach, Error> {
    let at_sizes = |value: &Affine| {
        value.replace(&|term| match term {
            Term::Parameter(number) => sizes.parameters.get(number).map(|&size| size.into()),
            _ => None,
        })
    };
    let mut reach = 0..0;
    for leaf in &region.schedule.leaves {
        let domain = leaf.domain.map(&at_sizes);
        let references = region.statements[leaf.statement].action.references();
        for reference in references.iter().filter(|reference| reference.access.variable == id) {
            let Some(position) = position(reference.access) else { return Ok(None) };
            if let Some((first, last)) = domain.range(&at_sizes(&leaf.place(&position)), 0)? {
                reach.start = reach.start.min(first.evaluate(sizes));
                reach.end = reach.end.max(last.evaluate(sizes).saturating_add(1));
            }
        }
    }
    Ok(Some(reach))
}
