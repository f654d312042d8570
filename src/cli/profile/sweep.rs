//! `--sweep`: sizes that run through a range together.

use std::iter;
use std::str::FromStr;

use itertools::Itertools;

use crate::ir::Parameter;

const MOST_POINTS: usize = 200;
const FORM: &str = "write NAME=FROM..TO or NAME=FROM..TO:STEP, with 0 < FROM <= TO and 0 < STEP";

#[derive(Clone)]
pub struct Sweep {
    names: Vec<String>,
    values: Vec<i64>,
}

impl Sweep {
    /// A set of sizes for each value, as `--size` would list them. Each set gets the `fixed` ones.
    pub fn sizes(&self, fixed: &[(String, i64)]) -> Vec<(String, i64)> {
        let latest = fixed.iter().rev().unique_by(|(name, _)| name);
        let others = latest.filter(|(name, _)| !self.names.contains(name)).cloned().collect_vec();
        let set = |&value| self.names.iter().map(move |name| (name.clone(), value));
        self.values.iter().flat_map(|value| set(value).chain(others.clone())).collect()
    }
}

impl FromStr for Sweep {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = |text: &str| {
            text.trim().parse().ok().filter(|it| (1..=Parameter::LIMIT).contains(it)).ok_or(FORM)
        };
        let (names, range) = text.split_once('=').ok_or(FORM)?;
        let (range, step) = range.split_once(':').map_or((range, None), |(a, b)| (a, Some(b)));
        let (from, to) = range.split_once("..").ok_or(FORM)?;
        let (from, to, step) = (number(from)?, number(to)?, step.map(number).transpose()?);
        let all = iter::successors(Some(from), |&at| Some(at + step.unwrap_or(at)));
        let values = all.take_while(|&at| at <= to).take(MOST_POINTS + 1).collect_vec();
        let names = names.split(',').map(|name| name.trim().to_owned()).unique().collect();
        match values.len() {
            0 => Err(FORM.to_owned()),
            1..=MOST_POINTS => Ok(Self { names, values }),
            _ => Err(format!("a sweep has at most {MOST_POINTS} points")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sweep_steps_or_doubles() {
        let values = |text: &str| text.parse::<Sweep>().map(|sweep| sweep.values).ok();
        assert_eq!(values("n=100..350:100"), Some(vec![100, 200, 300]));
        assert_eq!(values("m,n=3..24"), Some(vec![3, 6, 12, 24]));
        assert!(
            ["n=5..4", "n=0..4", "n=1..4:0", "n=1..999:1", "n"]
                .iter()
                .all(|it| values(it).is_none())
        );
    }
}
