//! Why a step cannot be taken.

use itertools::Itertools;

use crate::isl;

/// A step that names what is not there, or asks for what cannot be.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum StepError {
    /// A name or number that matches nothing.
    #[error("there is no {kind} {name} here; {}", offer(choices))]
    Unknown {
        /// What was looked for: a loop, an array.
        kind: &'static str,
        /// What the step called it.
        name: String,
        /// What it could have said.
        choices: Vec<String>,
    },
    /// A loop that an earlier step replaced.
    #[error("loop {name} was used up by step {number}, {step}; {}", offer(choices))]
    UsedUp {
        /// What the step called it.
        name: String,
        /// The earlier step's position, from 1.
        number: usize,
        /// Its text.
        step: String,
        /// The loops that there are now.
        choices: Vec<String>,
    },
    /// A number out of range.
    #[error("the {what} must be from {least} to {most}, not {value}")]
    OutOfRange {
        /// What the number is for.
        what: &'static str,
        /// The number.
        value: i64,
        /// The least allowed.
        least: i64,
        /// The most allowed.
        most: i64,
    },
    /// Any other request that makes no sense, and why.
    #[error("{0}")]
    Impossible(String),
    /// isl gave no answer.
    #[error(transparent)]
    Isl(#[from] isl::Error),
}

fn offer(choices: &[String]) -> String {
    const SHOWN: usize = 20;
    match choices.len() {
        0 => "there is none to choose from".to_owned(),
        1..=SHOWN => format!("the choices are {}", choices.join(", ")),
        count => format!(
            "the choices are {} and {} more",
            choices[..SHOWN].iter().join(", "),
            count - SHOWN
        ),
    }
}

pub(super) type Result<T> = std::result::Result<T, StepError>;

/// The number, if it is in range.
pub(super) fn checked(
    what: &'static str,
    value: i64,
    range: std::ops::RangeInclusive<i64>,
) -> Result<i64> {
    let (least, most) = (*range.start(), *range.end());
    if range.contains(&value) {
        Ok(value)
    } else {
        Err(StepError::OutOfRange { what, value, least, most })
    }
}

/// The number as a count from 1 to `most`.
pub(super) fn count(what: &'static str, value: i64, most: usize) -> Result<usize> {
    Ok(checked(what, value, 1..=most as i64)? as usize)
}

pub(super) fn impossible<T>(reason: impl Into<String>) -> Result<T> {
    Err(StepError::Impossible(reason.into()))
}
