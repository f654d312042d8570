//! `alpha == 1.5` in a condition: a test of a scalar that is no size.

use nom::branch::alt;
use nom::character::complete::multispace0;
use nom::combinator::map_opt;
use nom::number::complete::double;
use nom::sequence::preceded;
use nom::{IResult, Parser};

use super::formula::{name, token};
use crate::ir::{Region, Storage, Switch, Type};

/// The switch that a comparison needs, and whether it asks for the switch to be on.
pub(super) fn comparison<'t>(region: &Region, text: &'t str) -> IResult<&'t str, (Switch, bool)> {
    let relation = alt(["==", "!="].map(token));
    let parts = (preceded(multispace0, name), relation, preceded(multispace0, double));
    map_opt(parts, |(name, relation, value): (&str, &str, f64)| {
        let (variable, scalar) = region.each_variable().find(|(_, each)| {
            each.storage == Storage::Invariant && (each.name == name || each.spelling == name)
        })?;
        let (value, fits) = match scalar.ty {
            Type::F32 => (f64::from(value as f32), (value as f32).is_finite()),
            ty if ty.is_float() => (value, value.is_finite()),
            _ => (value, f64::from(value as i32) == value),
        };
        fits.then_some((Switch { variable, ty: scalar.ty, value }, relation == "=="))
    })
    .parse(text)
}

/// Whether two switches test for the same bits.
pub(super) fn is_same(a: &Switch, b: &Switch) -> bool {
    a.test() == b.test()
}

/// The region with the switches that a condition needs, unless it has them all.
pub(super) fn extended(region: &Region, condition: &str) -> Option<Region> {
    let is_name = |each: char| each.is_alphanumeric() || "_.>".contains(each);
    let starts = condition.char_indices().filter(|&(at, _)| !condition[..at].ends_with(is_name));
    let mut switches = region.switches.clone();
    for (_, (switch, _)) in starts.filter_map(|(at, _)| comparison(region, &condition[at..]).ok()) {
        if !switches.iter().any(|known| is_same(known, &switch)) {
            switches.push(switch);
        }
    }
    (switches.len() > region.switches.len()).then(|| Region { switches, ..region.clone() })
}
