//! The legality check's answer on a draft, put for the person who wrote the steps.

use std::ops::Range;
use std::rc::Rc;

use itertools::Itertools;

use super::draft::{Draft, Settings};
use super::step::{Primitive, Statements, Step};
use crate::analysis::{Counterexample, Reduction, first_violation};
use crate::ir::Span;
use crate::isl;

/// Why a draft is refused.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}: {evidence}")]
pub struct Illegal {
    /// The position of the step from which the draft stays illegal.
    pub step: usize,
    /// What that step would do.
    pub message: String,
    /// An example, in words.
    pub evidence: String,
    /// The statements in the example.
    pub places: Vec<Span>,
    /// What would make it legal, if something simple would.
    pub help: Option<String>,
    /// The example in numbers. There is none if isl gave no answer.
    pub counterexample: Option<Counterexample>,
}

impl Draft {
    /// Whether the new order is proved to keep every result.
    pub fn is_legal(&self) -> bool {
        self.is_legal_among(0..self.schedule().leaves.len())
    }

    /// Whether the order among the leaves at these positions is proved to keep every result.
    pub fn is_legal_among(&self, leaves: Range<usize>) -> bool {
        matches!(first_violation(self.dependences(), self.schedule(), leaves), Ok(None))
    }

    /// Proves that the new order keeps every result, or says why not.
    #[expect(clippy::result_large_err, reason = "a refusal ends the work")]
    pub fn verify(&self) -> Result<(), Illegal> {
        if self.steps().is_empty() || self.is_legal() {
            return Ok(());
        }
        let step = (1..self.steps().len())
            .rev()
            .find(|&steps| self.rewound(steps).is_legal())
            .unwrap_or(0);
        let name = self.steps()[step].primitive.name();
        let (message, evidence, counterexample) = match self.counterexample() {
            Ok(example) => (
                format!("{name} would change the result"),
                example.describe(self.region()),
                Some(example),
            ),
            Err(unknown) => {
                (format!("{name} cannot be proved to keep the result"), unknown.to_string(), None)
            }
        };
        let statements = counterexample
            .iter()
            .flat_map(|example| [example.first.statement, example.second.statement]);
        Err(Illegal {
            places: statements
                .dedup()
                .map(|statement| self.region().statements[statement].span.clone())
                .collect(),
            help: counterexample.as_ref().and_then(|example| self.help(step, example)),
            step,
            message,
            evidence,
            counterexample,
        })
    }

    fn counterexample(&self) -> isl::Result<Counterexample> {
        let violation =
            first_violation(self.dependences(), self.schedule(), 0..self.schedule().leaves.len())?;
        Counterexample::of(&violation.ok_or(isl::Error::Quota)?, self.schedule())
    }

    fn help(&self, step: usize, example: &Counterexample) -> Option<String> {
        let statement = example.first.statement;
        let is_sum = Reduction::of(&self.region().statements[statement].action).is_some();
        if is_sum && !self.settings().reassociate {
            let relaxed = Self::new(
                Rc::new(self.rewound(0).region().clone()),
                Settings { reassociate: true, ..self.settings() },
            );
            if relaxed.allows(self.steps()) {
                return Some(
                    "only the rounding of a reduction would change; --reassociate allows that"
                        .to_owned(),
                );
            }
        }
        let mut atomic = self.steps().to_vec();
        if let Primitive::Parallelize { threads, .. } = &mut atomic[step].primitive
            && is_sum
        {
            threads.atomic = true;
            if self.rewound(0).allows(&atomic) {
                return Some(format!(
                    "{} lets threads update the cells by turns",
                    atomic[step].call()
                ));
            }
        }
        let before = self.rewound(step);
        let loops = &self.region().schedule.leaves[statement].loops;
        let pairs = loops.iter().map(|each| each.name.as_str()).array_combinations();
        let mut skews = [1, 2].into_iter().cartesian_product(pairs.take(6).collect_vec()).map(
            |(factor, [outer, inner])| Step {
                statements: Statements::All,
                primitive: Primitive::Skew {
                    target: inner.into(),
                    by: outer.into(),
                    factor: factor.into(),
                },
            },
        );
        let skew = skews.find(|skew| {
            before.clone().allows(std::iter::once(skew).chain(&self.steps()[step..]))
        })?;
        Some(format!("{} first makes it legal", skew.call()))
    }

    fn allows<'a>(mut self, steps: impl IntoIterator<Item = &'a Step>) -> bool {
        steps.into_iter().all(|step| self.apply(step.clone()).is_ok()) && self.is_legal()
    }
}
