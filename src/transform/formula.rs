//! Affine formulas as recipes spell them: `i < k + 1 && j % 2 == 0`.
//!
//! `/`, `%` and `floor_div` take a positive constant, and round down. Loopy's spellings are read too: `and`,
//! `or`, `=`, `2i`, `0 <= i < n`, and `[i / 32]` or `floor(i / 32)`.

use std::cell::RefCell;

use itertools::Itertools;
use nom::branch::alt;
use nom::bytes::complete::tag;
use nom::character::complete::{alpha1, alphanumeric1, digit0, multispace0, one_of, u32};
use nom::combinator::{all_consuming, map_opt, not, opt, recognize};
use nom::multi::{many0, many0_count, many1, separated_list1};
use nom::sequence::{delimited, preceded, terminated};
use nom::{IResult, Parser};

use super::error::{Result, StepError, impossible};
use super::switches;
use crate::ir::{Affine, Condition, Leaf, Parameter, Region, Term};

const LONGEST: usize = 1000;
const DEEPEST: usize = 16;
/// With sizes up to `Parameter::LIMIT`, products then stay far inside 64 bits.
pub(super) const LARGEST_COEFFICIENT: u64 = 1 << 20;

/// The names that a formula may use. A later one hides an earlier one.
pub(super) struct Scope<'a> {
    region: &'a Region,
    names: Vec<(String, Affine)>,
    unknown: RefCell<Option<String>>,
}

impl<'a> Scope<'a> {
    /// The region's sizes.
    pub fn of_sizes(region: &'a Region) -> Self {
        let sizes = region.parameters.iter().enumerate().flat_map(|(number, size)| {
            [&size.spelling, &size.name].map(|name| (name, Affine::parameter(number)))
        });
        Self { region, names: Vec::new(), unknown: RefCell::default() }.with(sizes)
    }

    /// The statement's counters as the source has them, else loops that steps made, else sizes.
    /// `level(2)` is the second loop as it is now.
    pub fn of_leaf(region: &'a Region, leaf: &Leaf) -> Self {
        let counters = region.schedule.leaves[leaf.statement].loops.iter().map(|each| &each.name);
        let levels = (1..).map(|level| format!("level({level})"));
        Self::of_sizes(region)
            .with(levels.zip(Affine::levels(0..leaf.depth())))
            .with_loops(leaf, leaf.depth())
            .with(counters.zip(leaf.counters.clone()))
    }

    /// Adds the leaf's first `count` loops.
    pub fn with_loops(self, leaf: &Leaf, count: usize) -> Self {
        self.with(leaf.loops.iter().map(|each| &each.name).zip(Affine::levels(0..count)))
    }

    pub fn with(mut self, names: impl IntoIterator<Item = (impl ToString, Affine)>) -> Self {
        self.names.extend(names.into_iter().map(|(name, value)| (name.to_string(), value)));
        self
    }

    pub fn condition(&self, text: &str) -> Result<Condition> {
        let complaint = "is not an affine condition: compare sums of loops and sizes, which only constants multiply or divide, as in \"i < 2 * k + 1\"";
        let condition = self.read(text, |text| self.any(text), complaint)?;
        condition.values().into_iter().try_for_each(check_size)?;
        Ok(condition)
    }

    pub fn value(&self, text: &str) -> Result<Affine> {
        let complaint = "is not affine: add up loops and sizes, which only constants multiply or divide, as in \"2 * k + 1\"";
        let value = self.read(text, |text| self.sum(text), complaint)?;
        check_size(&value).map(|()| value)
    }

    /// The whole of `text`, as `parser` reads it.
    pub fn read<'t, T>(
        &self,
        text: &'t str,
        parser: impl Fn(&'t str) -> IResult<&'t str, T>,
        complaint: &str,
    ) -> Result<T> {
        let depths = text.chars().scan(0_usize, |depth, character| {
            let (opens, closes) = ("([".contains(character), ")]".contains(character));
            *depth = depth.saturating_add_signed(isize::from(opens) - isize::from(closes));
            Some(*depth)
        });
        if text.len() > LONGEST || depths.max() > Some(DEEPEST) {
            return impossible(format!(
                "a formula may have at most {LONGEST} characters, and {DEEPEST} levels of parentheses"
            ));
        }
        let parsed = all_consuming(terminated(parser, multispace0)).parse(text);
        match (parsed, self.unknown.take()) {
            (Ok((_, read)), _) => Ok(read),
            (Err(_), Some(name)) => {
                let names = self.names.iter().map(|(name, _)| name.clone());
                let choices = names
                    .filter(|name| !name.contains(' ') && !name.starts_with("level("))
                    .unique()
                    .collect();
                Err(StepError::Unknown { kind: "loop or size", name, choices })
            }
            (Err(_), None) => impossible(format!("{:?} {complaint}", text.trim())),
        }
    }
}

pub(super) fn check_size(value: &Affine) -> Result<()> {
    for (term, factor) in value.terms() {
        if factor.unsigned_abs() > LARGEST_COEFFICIENT {
            return impossible("a factor in a formula may be at most 2^20");
        }
        if let Term::Floor(inner, _) = term {
            check_size(inner)?;
        }
    }
    if value.magnitude() > Parameter::LIMIT as u64 {
        return impossible("a constant in a formula may be at most 2^40");
    }
    Ok(())
}

/// A name, which may be a field's: `g->rows`.
pub(super) fn name(text: &str) -> IResult<&str, &str> {
    let rest = many0_count(alt((alphanumeric1, tag("_"), tag("->"), tag("."))));
    recognize((alt((alpha1, tag("_"))), rest, opt((tag("("), digit0, tag(")"))))).parse(text)
}

pub(super) fn token<'a>(
    text: &'static str,
) -> impl Parser<&'a str, Output = &'a str, Error = nom::error::Error<&'a str>> {
    preceded(multispace0, tag(text))
}

impl Scope<'_> {
    fn any<'t>(&self, text: &'t str) -> IResult<&'t str, Condition> {
        let all = separated_list1(alt(["&&", "and"].map(token)), |text| self.test(text));
        separated_list1(alt(["||", "or"].map(token)), all.map(Condition::all))
            .map(Condition::any)
            .parse(text)
    }

    fn test<'t>(&self, text: &'t str) -> IResult<&'t str, Condition> {
        let relation = alt(["<=", ">=", "==", "!=", "<", ">", "="].map(token));
        let chain = (|text| self.sum(text), many1((relation, |text| self.sum(text))));
        let comparison = chain.map(|(first, links)| {
            let sides = std::iter::once(&first).chain(links.iter().map(|(_, side)| side));
            Condition::all(sides.zip(&links).map(|(left, (relation, right))| match *relation {
                "<=" => Condition::at_most(left, right),
                ">=" => Condition::at_most(right, left),
                "<" => Condition::less(left, right),
                ">" => Condition::less(right, left),
                "!=" => !Condition::equal(left, right),
                _ => Condition::equal(left, right),
            }))
        });
        let grouped =
            (many0_count(token("!")), delimited(token("("), |text| self.any(text), token(")")));
        let switched = map_opt(
            |text| switches::comparison(self.region, text),
            |(wanted, is_on)| {
                let mut all = self.region.each_switch();
                let (_, on) = all.find(|(switch, _)| switches::is_same(switch, &wanted))?;
                Some(if is_on { on } else { !on })
            },
        );
        alt((
            switched,
            comparison,
            grouped.map(|(nots, inner)| if nots % 2 == 1 { !inner } else { inner }),
        ))
        .parse(text)
    }

    fn sum<'t>(&self, text: &'t str) -> IResult<&'t str, Affine> {
        let terms = many0((preceded(multispace0, one_of("+-")), |text| self.product(text)));
        let add = |sum: Affine, (sign, term): (char, Affine)| {
            if sign == '+' { sum + term } else { sum - term }
        };
        (|text| self.product(text), terms)
            .map(|(first, terms)| terms.into_iter().fold(first, add))
            .parse(text)
    }

    fn product<'t>(&self, text: &'t str) -> IResult<&'t str, Affine> {
        let factors = many0((preceded(multispace0, one_of("*/%")), |text| self.atom(text)));
        let multiply =
            |left: Affine, (operator, right): (char, Affine)| match (operator, right.as_constant())
            {
                ('*', Some(factor)) => Some(left * factor),
                ('*', None) => Some(right * left.as_constant()?),
                ('/', Some(divisor @ 1..)) => Some(left.floor_div(divisor)),
                ('%', Some(divisor @ 1..)) => Some(left.modulo(divisor)),
                _ => None,
            };
        map_opt((|text| self.atom(text), factors), |(first, factors)| {
            factors.into_iter().try_fold(first, multiply)
        })
        .parse(text)
    }

    fn atom<'t>(&self, text: &'t str) -> IResult<&'t str, Affine> {
        let named = || preceded(not(tag("floor(")), map_opt(name, |name| self.look_up(name)));
        let operands = (|text| self.sum(text), token(","), preceded(multispace0, u32));
        let value = alt((
            map_opt(delimited(tag("floor_div("), operands, token(")")), |(value, _, divisor)| {
                (divisor > 0).then(|| value.floor_div(divisor.into()))
            }),
            (u32, opt(named())).map(|(number, term)| term.unwrap_or(1.into()) * i64::from(number)),
            named(),
            delimited(alt((tag("("), tag("floor("))), |text| self.sum(text), token(")")),
            delimited(tag("["), |text| self.sum(text), token("]")),
        ));
        let signed = (many0_count(token("-")), preceded(multispace0, value));
        signed.map(|(signs, value)| if signs % 2 == 1 { -value } else { value }).parse(text)
    }

    fn look_up(&self, name: &str) -> Option<Affine> {
        let found = self.names.iter().rfind(|(known, _)| known == name);
        if found.is_none() {
            self.unknown.replace(Some(format!("{name:?}")));
        }
        found.map(|(_, value)| value.clone())
    }
}
