//! Affine conditions as recipes spell them: `i < k + 1 && j % 2 == 0`.
//!
//! A name is one of the statement's counters as the source has it, else a loop that a step made,
//! else a size. `/` and `%` take a positive constant, and round down.

use std::cell::RefCell;

use itertools::Itertools;
use nom::branch::alt;
use nom::bytes::complete::tag;
use nom::character::complete::{alpha1, alphanumeric1, multispace0, one_of, u32};
use nom::combinator::{all_consuming, map_opt, recognize};
use nom::multi::{many0, many0_count, separated_list1};
use nom::sequence::{delimited, preceded, terminated};
use nom::{IResult, Parser};

use super::error::{Result, StepError, impossible};
use crate::ir::{Affine, Condition, Leaf, Region};

const LONGEST: usize = 1000;
const DEEPEST: usize = 16;

/// The condition that `text` spells, over the leaf's levels.
pub(super) fn condition(text: &str, region: &Region, leaf: &Leaf) -> Result<Condition> {
    let depths = text.chars().scan(0_usize, |depth, character| {
        *depth = depth
            .saturating_add_signed(isize::from(character == '(') - isize::from(character == ')'));
        Some(*depth)
    });
    if text.len() > LONGEST || depths.max() > Some(DEEPEST) {
        return impossible(format!(
            "a condition may have at most {LONGEST} characters, and {DEEPEST} levels of parentheses"
        ));
    }
    let counters = region.schedule.leaves[leaf.statement]
        .loops
        .iter()
        .map(|each| &each.name)
        .zip(leaf.counters.clone());
    let loops = leaf.loops.iter().map(|each| &each.name).zip(Affine::levels(0..leaf.depth()));
    let sizes = region.parameters.iter().enumerate().flat_map(|(number, size)| {
        [&size.name, &size.spelling].map(|name| (name, Affine::parameter(number)))
    });
    let scope =
        Scope { names: counters.chain(loops).chain(sizes).collect(), unknown: RefCell::default() };
    let parsed = all_consuming(terminated(|text| scope.any(text), multispace0)).parse(text);
    match (parsed, scope.unknown.take()) {
        (Ok((_, condition)), _) => Ok(condition),
        (Err(_), Some(name)) => {
            let choices = scope
                .names
                .iter()
                .map(|(name, _)| name.to_string())
                .filter(|name| !name.contains(' '));
            Err(StepError::Unknown {
                kind: "loop or size",
                name,
                choices: choices.unique().collect(),
            })
        }
        (Err(_), None) => impossible(format!(
            "{text:?} is not an affine condition: compare sums of loops and sizes, which only constants multiply or divide, as in \"i < 2 * k + 1\""
        )),
    }
}

struct Scope<'a> {
    names: Vec<(&'a String, Affine)>,
    unknown: RefCell<Option<String>>,
}

fn token<'a>(
    text: &'static str,
) -> impl Parser<&'a str, Output = &'a str, Error = nom::error::Error<&'a str>> {
    preceded(multispace0, tag(text))
}

impl Scope<'_> {
    fn any<'t>(&self, text: &'t str) -> IResult<&'t str, Condition> {
        let all = separated_list1(token("&&"), |text| self.test(text)).map(Condition::all);
        separated_list1(token("||"), all).map(Condition::any).parse(text)
    }

    fn test<'t>(&self, text: &'t str) -> IResult<&'t str, Condition> {
        let relation = alt(["<=", ">=", "==", "!=", "<", ">"].map(token));
        let comparison = (|text| self.sum(text), relation, |text| self.sum(text)).map(
            |(left, relation, right)| match relation {
                "<=" => Condition::at_most(left, right),
                ">=" => Condition::at_most(right, left),
                "<" => Condition::less(left, right),
                ">" => Condition::less(right, left),
                "==" => Condition::equal(left, right),
                _ => !Condition::equal(left, right),
            },
        );
        let grouped =
            (many0_count(token("!")), delimited(token("("), |text| self.any(text), token(")")));
        alt((comparison, grouped.map(|(nots, inner)| if nots % 2 == 1 { !inner } else { inner })))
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
        let name = recognize((
            alt((alpha1, tag("_"))),
            many0_count(alt((alphanumeric1, tag("_"), tag("->"), tag(".")))),
        ));
        let value = alt((
            u32.map(|number| Affine::from(i64::from(number))),
            map_opt(name, |name| self.look_up(name)),
            delimited(tag("("), |text| self.sum(text), token(")")),
        ));
        let signed = (many0_count(token("-")), preceded(multispace0, value));
        signed.map(|(signs, value)| if signs % 2 == 1 { -value } else { value }).parse(text)
    }

    fn look_up(&self, name: &str) -> Option<Affine> {
        let found = self.names.iter().find(|(known, _)| *known == name);
        if found.is_none() {
            self.unknown.replace(Some(format!("{name:?}")));
        }
        found.map(|(_, value)| value.clone())
    }
}
