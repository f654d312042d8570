//! Turns what must hold at every iteration into a condition on the parameters.

use std::collections::HashMap;

use itertools::Itertools;

use crate::ir::{Affine, Condition, parameters_in};
use crate::isl::Result;

/// From here on a size is no special case.
const LARGE: i64 = 16;

/// Where something is evaluated.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Reach {
    /// The iterations, or more.
    pub iterations: Condition,
    /// Whether a test, and not only loops, stands in the way.
    pub conditional: bool,
}

impl Reach {
    /// The part where `test` holds.
    pub fn under(&self, test: &Condition) -> Self {
        let conditional = self.conditional || *test != Condition::TRUE;
        Self { iterations: self.iterations.clone() & test, conditional }
    }
}

/// Which values of the parameters a requirement must admit to be worth making.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sizes {
    /// Some.
    Any,
    /// Some that are all large.
    Large,
    /// None but those that the source shows.
    Shown,
}

/// What is known of the parameters, and the questions answered so far.
#[derive(Default)]
pub struct Solver {
    /// By parameter: what its type guarantees, and the value that the source shows.
    parameters: Vec<(Condition, Option<i64>)>,
    answers: HashMap<(Reach, Condition), Condition>,
}

impl Solver {
    /// Introduces the next parameter.
    pub fn declare(&mut self, range: Condition, value: Option<i64>) {
        self.parameters.push((range, value));
    }

    /// Whether `claim` holds at these iterations, whatever the parameters are.
    pub fn proves(&self, iterations: &Condition, claim: &Condition) -> Result<bool> {
        (self.ranges(&[iterations, claim]) & iterations).implies(claim)
    }

    /// Whether it does once the parameters are large.
    pub fn expects(&self, iterations: &Condition, claim: &Condition) -> Result<bool> {
        self.proves(&(self.typical(&[iterations, claim], Sizes::Large) & iterations), claim)
    }

    /// A condition on the parameters under which `need` holds throughout `reach`. There is none
    /// if it would turn away all of `sizes`, so that new code would never run.
    pub fn require(
        &mut self,
        reach: &Reach,
        need: &Condition,
        sizes: Sizes,
    ) -> Result<Option<Condition>> {
        let parts = need.conjuncts().iter().map(|part| self.project(reach, part));
        let required = Condition::all(parts.collect::<Result<Vec<_>>>()?);
        if required == Condition::TRUE {
            return Ok(Some(required));
        }
        let unknown = |number: usize| self.parameters[number].1.is_none();
        if sizes == Sizes::Shown && parameters_in(required.values()).into_iter().any(unknown) {
            return Ok(None);
        }
        let both = [&reach.iterations, &required];
        let runs = self.ranges(&both) & &reach.iterations;
        let typical = self.typical(&both, sizes) & &runs;
        let wanted = if typical.is_satisfiable()? { typical } else { runs };
        Ok((wanted & &required).is_satisfiable()?.then_some(required))
    }

    fn project(&mut self, reach: &Reach, need: &Condition) -> Result<Condition> {
        let question = (reach.clone(), need.clone());
        if let Some(answer) = self.answers.get(&question) {
            return Ok(answer.clone());
        }
        let answer = if self.proves(&reach.iterations, need)? {
            Condition::TRUE
        } else {
            let mut context = self.ranges(&[&reach.iterations, need]);
            // Little is lost by running the original where a loop is empty, and the test is shorter.
            if !reach.conditional {
                context = context & reach.iterations.shadow(0)?;
            }
            !(!need.clone() & &reach.iterations).project(0)?.given(&context)?
        };
        self.answers.insert(question, answer.clone());
        Ok(answer)
    }

    fn ranges(&self, about: &[&Condition]) -> Condition {
        let numbers = parameters_in(about.iter().flat_map(|condition| condition.values()));
        Condition::all(numbers.into_iter().map(|number| self.parameters[number].0.clone()))
    }

    fn typical(&self, about: &[&Condition], sizes: Sizes) -> Condition {
        let numbers = parameters_in(about.iter().flat_map(|condition| condition.values()));
        Condition::all(numbers.into_iter().map(|number| match self.parameters[number].1 {
            Some(value) => Condition::equal(Affine::parameter(number), value),
            None if sizes == Sizes::Large => Condition::at_most(LARGE, Affine::parameter(number)),
            None => Condition::TRUE,
        }))
    }
}

/// All of `parts`, without those that follow from another about the same parameters.
pub fn combine(parts: Vec<Condition>) -> Result<Condition> {
    let all = Condition::all(parts);
    let mut kept = Vec::new();
    for group in all.conjuncts().iter().into_group_map_by(|part| parameters_in(part.values())) {
        let mut strongest: Vec<&Condition> = Vec::new();
        for part in group.1 {
            // Joining all the alternatives would multiply them.
            let convex = Condition::all(strongest.iter().copied().cloned()).convex_part();
            if !convex.implies(part)?
                && !strongest.iter().any(|other| other.implies(part) == Ok(true))
            {
                strongest.retain(|other| part.implies(other) != Ok(true));
                strongest.push(part);
            }
        }
        kept.extend(strongest.into_iter().cloned());
    }
    Ok(Condition::all(kept))
}
