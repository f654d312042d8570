//! Conditions as isl's sets, and back.

use itertools::Itertools;

use super::{Affine, Condition, Term, parameters_in};
use crate::isl::{self, Linear, Result, Set, Space};

pub(super) fn space_of(conditions: &[&Condition], least_depth: usize) -> Space {
    let values = conditions.iter().flat_map(|condition| condition.values()).collect_vec();
    Space {
        parameters: parameters_in(values.iter().copied()).into_iter().collect(),
        dimensions: values.iter().map(|value| value.depth()).fold(least_depth, usize::max),
    }
}

pub(super) fn to_set(condition: &Condition, space: &Space) -> Set {
    let mut rows =
        Rows { space, floors: Vec::new(), equalities: Vec::new(), inequalities: Vec::new() };
    let mut unions = Vec::new();
    for part in condition.conjuncts() {
        match part {
            Condition::NonNegative(value) => rows.require_non_negative(value),
            Condition::Zero(value) => rows.require_zero(value),
            compound => {
                let pieces = compound.disjuncts().iter().map(|piece| to_set(piece, space));
                unions.push(pieces.fold(Set::empty(space), Set::union));
            }
        }
    }
    let polyhedron =
        Set::polyhedron(space, rows.floors.len(), &rows.equalities, &rows.inequalities);
    unions.into_iter().fold(polyhedron, Set::intersect)
}

/// The constraint matrices of one polyhedron. Each floor becomes a hidden variable.
struct Rows<'a> {
    space: &'a Space,
    floors: Vec<Term>,
    equalities: Vec<Vec<i64>>,
    inequalities: Vec<Vec<i64>>,
}

impl Rows<'_> {
    fn require_non_negative(&mut self, value: &Affine) {
        let row = self.row(value);
        self.inequalities.push(row);
    }

    fn require_zero(&mut self, value: &Affine) {
        let row = self.row(value);
        self.equalities.push(row);
    }

    fn row(&mut self, value: &Affine) -> Vec<i64> {
        let mut row = vec![value.offset()];
        for (term, factor) in value.terms() {
            let column = self.column(term);
            row.resize(row.len().max(column + 1), 0);
            row[column] = *factor;
        }
        row
    }

    fn column(&mut self, term: &Term) -> usize {
        let first_level = 1 + self.space.parameters.len();
        match term {
            Term::Parameter(number) => {
                1 + self.space.parameters.partition_point(|other| other < number)
            }
            Term::Level(level) => first_level + level,
            Term::Floor(inner, divisor) => {
                let known = self.floors.iter().position(|floor| floor == term);
                let at = known.unwrap_or(self.floors.len());
                if known.is_none() {
                    self.floors.push(term.clone());
                    let remainder = (**inner).clone() - Affine::from(term.clone()) * *divisor;
                    self.require_non_negative(&remainder);
                    self.require_non_negative(&(-remainder + (divisor - 1)));
                }
                first_level + self.space.dimensions + at
            }
        }
    }
}

pub(super) fn from_set(set: Set) -> Result<Condition> {
    let atom = |constraint: isl::Constraint| {
        let value = numerator(&constraint.value);
        if constraint.is_equality {
            Condition::equal(value, 0)
        } else {
            Condition::at_most(0, value)
        }
    };
    let conjunction = |piece: Vec<isl::Constraint>| {
        Condition::all(piece.into_iter().map(atom).filter(|atom| !defines_floor(atom)))
    };
    Ok(Condition::any(set.pieces()?.into_iter().map(conjunction)))
}

/// isl lists the two inequalities that define each floor. Here they go without saying.
fn defines_floor(atom: &Condition) -> bool {
    let Condition::NonNegative(value) = atom else { return false };
    value.terms().iter().any(|(term, _)| match term {
        Term::Floor(inner, divisor) => {
            let range = Condition::within(0, &inner.modulo(*divisor), divisor - 1);
            range.conjuncts().contains(atom)
        }
        _ => false,
    })
}

fn numerator(linear: &Linear) -> Affine {
    let parameters =
        linear.parameters.iter().map(|&(number, factor)| Affine::parameter(number) * factor);
    let levels =
        linear.dimensions.iter().enumerate().map(|(level, &factor)| Affine::level(level) * factor);
    let floors = linear.floors.iter().map(|(inner, factor)| from_linear(inner) * *factor);
    parameters
        .chain(levels)
        .chain(floors)
        .fold(linear.constant.into(), |sum: Affine, term| sum + term)
}

pub(super) fn from_linear(linear: &Linear) -> Affine {
    numerator(linear).floor_div(linear.denominator)
}
