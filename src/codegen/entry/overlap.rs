//! The test that no array that the region writes overlaps another that it touches.

use itertools::Itertools;

use crate::codegen::c::{Printer, Scope};
use crate::codegen::{Error, Result};
use crate::ir::{BinaryOp, Bound, Names, Region, Storage, Text, VariableId};

pub fn test(printer: &mut Printer, scope: &Scope) -> Result<()> {
    let region = scope.program.region;
    let in_memory = region
        .arguments()
        .filter(|(_, variable)| variable.storage != Storage::Invariant)
        .map(|(id, _)| id);
    let may_clash = |&[a, b]: &[VariableId; 2]| {
        (region.writes(a) || region.writes(b)) && !(region[a].distinct && region[b].distinct)
    };
    let pairs =
        in_memory.collect_vec().into_iter().array_combinations().filter(may_clash).collect_vec();
    let name =
        |end: &str, id: VariableId| scope.helpers.reserved(&format!("{end}_{}", region[id].name));
    let mut touched = Vec::new();
    for &id in pairs.iter().flatten().unique() {
        let Some(ranges) = ranges(region, id)? else { continue };
        let rows = scope.row_lengths(id).unwrap_or_default();
        let (lowest, highest): (Vec<_>, Vec<_>) = ranges.into_iter().unzip();
        for (end, corner) in [("low", lowest), ("high", highest)] {
            let cells =
                scope.flat(&rows, corner.iter().map(|at| scope.bound(at).cast("unsigned long")));
            let bytes =
                cells.binary(BinaryOp::Multiply, &Text::atom(region[id].ty.bytes().to_string()));
            printer.line(format!(
                "const unsigned long {} = (unsigned long){} + {bytes};",
                name(end, id),
                scope.variable(id)
            ));
        }
        touched.push(id);
    }
    for [a, b] in pairs.into_iter().filter(|pair| pair.iter().all(|id| touched.contains(id))) {
        let reaches = |a, b: VariableId| {
            format!("{} < {} + {}", name("low", a), name("high", b), region[b].ty.bytes())
        };
        printer.line(format!("if ({} && {}) return 0;", reaches(a, b), reaches(b, a)));
    }
    Ok(())
}

/// The lowest and highest position in each dimension, if the variable is ever touched.
fn ranges(region: &Region, variable: VariableId) -> Result<Option<Vec<(Bound, Bound)>>> {
    let unbounded =
        || Error::Unbounded(format!("what the region touches of {}", region[variable].name));
    if matches!(region[variable].storage, Storage::Rows { .. }) {
        return Err(unbounded());
    }
    let mut found = vec![Vec::new(); region[variable].rank()];
    for (number, statement) in region.statements.iter().enumerate() {
        let references = statement.action.references();
        for access in references
            .iter()
            .map(|each| each.access)
            .filter(|access| access.variable == variable)
            .unique()
        {
            for (position, found) in access.cell().ok_or_else(unbounded)?.iter().zip(&mut found) {
                found.extend(region.domain(number).range(position, 0)?);
            }
        }
    }
    let hull = |ranges: Vec<(Bound, Bound)>| {
        let (lowest, highest): (Vec<_>, Vec<_>) = ranges.into_iter().unzip();
        Bound::least(lowest).zip(Bound::greatest(highest))
    };
    Ok(found.into_iter().map(hull).collect())
}
