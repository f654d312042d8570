//! Small pieces of C text.

use itertools::Itertools;

use crate::ir::{Affine, Condition, Term};

/// The first of `name`, `name_2`, `name_3` and so on that `accept` takes.
pub fn numbered(name: &str, mut accept: impl FnMut(&str) -> bool) -> String {
    let mut candidate = name.to_string();
    for number in 2usize.. {
        if accept(&candidate) {
            break;
        }
        candidate = format!("{}_{number}", name.trim_end_matches('_'));
    }
    candidate
}

/// A value in terms of the parameters, which `parameter` spells as `long`s.
pub fn affine(value: &Affine, parameter: &impl Fn(usize) -> String) -> String {
    let product = |(term, factor): &(Term, i64)| {
        let term = match term {
            Term::Parameter(number) | Term::Level(number) => parameter(*number),
            Term::Floor(inner, divisor) => {
                let inner = affine(inner, parameter);
                format!("(({inner}) / {divisor} - (({inner}) % {divisor} < 0))")
            }
        };
        if *factor == 1 { term } else { format!("{factor} * {term}") }
    };
    let offset =
        (value.offset() != 0 || value.terms().is_empty()).then(|| value.offset().to_string());
    value.terms().iter().map(product).chain(offset).join(" + ").replace("+ -", "- ")
}

/// A condition on the parameters.
pub fn condition(test: &Condition, parameter: &impl Fn(usize) -> String) -> String {
    let joined = |parts: &[Condition], sign| {
        format!("({})", parts.iter().map(|part| condition(part, parameter)).join(sign))
    };
    let compared = |value: &Affine, sign| {
        format!(
            "{} {sign} {}",
            affine(&(value.clone() - value.offset()), parameter),
            -value.offset()
        )
    };
    match test {
        Condition::NonNegative(value) => compared(value, ">="),
        Condition::Zero(value) => compared(value, "=="),
        Condition::All(parts) | Condition::Any(parts) if parts.is_empty() => {
            u8::from(*test == Condition::TRUE).to_string()
        }
        Condition::All(parts) => joined(parts, " && "),
        Condition::Any(parts) => joined(parts, " || "),
    }
}
