//! Finds the rows and columns in flat subscripts such as `(i - 1) * n + j`.

use itertools::Itertools;

use super::polynomial::Polynomial;
use super::requirement::{Reach, Sizes, Solver};
use crate::ir::{Affine, Condition, Term};
use crate::isl::Result;

/// A smaller constant stride is as likely a sliding window's as a row's.
const LEAST_LIKELY_ROW: i64 = 32;
/// How many row lengths are tried for one dimension.
const MOST_CANDIDATES: usize = 6;

/// A flat array, seen as one of several dimensions.
pub struct Shape {
    /// The length of each dimension but the first.
    pub extents: Vec<Affine>,
    /// The subscripts of each access.
    pub cells: Vec<Vec<Affine>>,
    /// Keeps every subscript but the first within its dimension.
    pub requirement: Condition,
}

/// A shape in which every one of these positions has affine subscripts.
pub fn delinearise(
    solver: &mut Solver,
    accesses: &[(Polynomial, &Reach)],
) -> Result<Option<Shape>> {
    let mut splits = Vec::new();
    for extent in row_lengths(accesses) {
        splits.extend(split(solver, accesses, extent)?);
    }
    splits.sort_by_key(|split| split.requirement.conjuncts().len());
    for Split { extent, rows, columns, requirement } in splits {
        if let Some(mut shape) = delinearise(solver, &rows)? {
            shape.extents.push(extent);
            shape.cells.iter_mut().zip(columns).for_each(|(cell, column)| cell.push(column));
            return Ok(Some(Shape { requirement: shape.requirement & requirement, ..shape }));
        }
    }
    let cells: Option<_> = accesses.iter().map(|(at, _)| Some(vec![at.as_affine()?])).collect();
    Ok(cells.map(|cells| Shape { extents: Vec::new(), cells, requirement: Condition::TRUE }))
}

/// Positions as `row * extent + column`.
struct Split<'a> {
    extent: Affine,
    rows: Vec<(Polynomial, &'a Reach)>,
    columns: Vec<Affine>,
    requirement: Condition,
}

/// The strides of counters, shortest first, and then parameters that multiply something.
fn row_lengths(accesses: &[(Polynomial, &Reach)]) -> Vec<Affine> {
    let positions = || accesses.iter().map(|(position, _)| position);
    let strides = positions().flat_map(|position| {
        let counters = position.terms().filter(|term| Affine::from((*term).clone()).depth() > 0);
        counters.filter_map(|counter| position.stride(counter).as_affine())
    });
    let upright = strides.map(|stride| {
        let leading = stride.terms().first().map_or(stride.offset(), |(_, factor)| *factor);
        stride * leading.signum()
    });
    let factors = positions().flat_map(Polynomial::multiplied_terms).cloned().map(Affine::from);
    let candidates = upright.sorted().chain(factors);
    let lengths = candidates.filter(|length| length.depth() == 0 && *length != 1.into());
    lengths.unique().take(MOST_CANDIDATES).collect()
}

fn split<'a>(
    solver: &mut Solver,
    accesses: &[(Polynomial, &'a Reach)],
    extent: Affine,
) -> Result<Option<Split<'a>>> {
    let divided: Option<Vec<_>> = accesses.iter().map(|(at, _)| divide(at, &extent)).collect();
    let Some(divided) = divided else { return Ok(None) };
    let sizes = match extent.as_constant() {
        None => Sizes::Large,
        Some(_) if divided.iter().all(|(_, rest)| rest.depth() == 0) => return Ok(None),
        Some(LEAST_LIKELY_ROW..) => Sizes::Any,
        Some(_) => Sizes::Shown,
    };
    let (mut rows, mut columns, mut requirement) = (Vec::new(), Vec::new(), Condition::TRUE);
    'accesses: for ((row, rest), (_, reach)) in divided.into_iter().zip(accesses) {
        // `i * n + n - 1 - j` lies in row `i`, and `i * n + n + j` in the next.
        let likely = whole_rows(&rest, &extent);
        for carry in [likely, likely - 1, likely + 1] {
            let column = rest.clone() - extent.clone() * carry;
            let inside = Condition::within(0, &column, extent.clone() - 1);
            if let Some(required) = solver.require(reach, &inside, sizes)? {
                rows.push((&row + &carry.into(), *reach));
                columns.push(column);
                requirement = requirement & required;
                continue 'accesses;
            }
        }
        return Ok(None);
    }
    Ok(Some(Split { extent, rows, columns, requirement }))
}

/// About how many times `extent` goes into the part of `rest` that no counter changes.
fn whole_rows(rest: &Affine, extent: &Affine) -> i64 {
    match extent.terms().first() {
        Some((leading, factor)) => {
            let found = rest.terms().iter().find(|(term, _)| term == leading);
            found.map_or(0, |(_, coefficient)| coefficient / factor)
        }
        None => (rest.offset() + extent.offset() / 2).div_euclid(extent.offset()),
    }
}

/// A quotient and an affine remainder.
fn divide(position: &Polynomial, extent: &Affine) -> Option<(Polynomial, Affine)> {
    let (leading, divisor) = match extent.terms().first() {
        Some((term, factor)) => (Some(term), *factor),
        None => (None, extent.offset()),
    };
    let quotient_of = |(factors, coefficient): (&[Term], i64)| {
        let mut rest = factors.to_vec();
        if let Some(leading) = leading {
            rest.remove(factors.iter().position(|factor| factor == leading)?);
        }
        (!rest.is_empty() && coefficient % divisor == 0).then(|| (rest, coefficient / divisor))
    };
    let (mut quotient, mut rest) = (Polynomial::default(), position.clone());
    loop {
        let more = Polynomial::new(rest.products().filter_map(quotient_of));
        if more == Polynomial::default() {
            let divides = quotient != Polynomial::default() || position.as_affine().is_some();
            return Some((quotient, rest.as_affine().filter(|_| divides)?));
        }
        rest = &rest - &(&more * &extent.into());
        quotient = &quotient + &more;
    }
}
