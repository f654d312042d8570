//! Points near a point, and how near two are.

use fastrand::Rng;
use itertools::Itertools;

use super::{Plan, plan_of};
use crate::recipe::{Answer, Value};
use crate::search::recipes::VARIANT;

/// The chance that one more answer changes.
const FURTHER: f64 = 0.5;
/// The chance that an integer changes to a neighbour, and not to any other option.
const NEARBY: f64 = 0.5;
/// How far apart two names or flags are. The least and the greatest of some integers are 1 apart.
const NAMES_APART: f64 = 0.6;

/// A point of the same variant, with at least one answer changed if any is open.
pub(super) fn changed(answers: &[Answer], random: &mut Rng) -> Plan {
    let mut plan = plan_of(answers);
    let open =
        answers.iter().filter(|it| it.question.options.len() > 1 && it.question.name != VARIANT);
    let mut open = open.collect_vec();
    random.shuffle(&mut open);
    for Answer { question, choice } in open {
        let count = question.options.len();
        let nearby = matches!(question.options[0], Value::Integer(_)) && random.f64() < NEARBY;
        let reach = if nearby { count.div_ceil(6) } else { count };
        let other = random.usize(choice.saturating_sub(reach)..(choice + reach).min(count - 1));
        let other = other + usize::from(other >= *choice);
        plan.insert(question.name.clone(), question.options[other].clone());
        if random.f64() >= FURTHER {
            break;
        }
    }
    plan
}

/// Each setting one step from the point's: the next integer either way, or any other name.
pub(super) fn steps_from(answers: &[Answer]) -> impl Iterator<Item = (String, Value)> {
    let open = answers.iter().filter(|it| it.question.name != VARIANT);
    open.flat_map(|Answer { question, choice }| {
        let is_next = move |&(at, value): &(usize, &Value)| match value {
            Value::Integer(_) => at.abs_diff(*choice) == 1,
            _ => at != *choice,
        };
        let options = question.options.iter().enumerate().filter(is_next);
        options.map(|(_, value)| (question.name.clone(), value.clone()))
    })
}

/// How like the point at these answers a plan is, from 0 to 1.
pub(super) fn likeness(answers: &[Answer], plan: &Plan) -> f64 {
    let apart = answers.iter().map(|answer| {
        let options = &answer.question.options;
        match plan.get(&answer.question.name) {
            Some(value) if value == answer.value() => 0.0,
            Some(value @ Value::Integer(_)) => {
                let place = options.iter().position(|option| option == value);
                place.map_or(NAMES_APART, |at| {
                    at.abs_diff(answer.choice) as f64 / (options.len() - 1) as f64
                })
            }
            _ => NAMES_APART,
        }
    });
    (-apart.sum::<f64>()).exp()
}
