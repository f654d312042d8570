//! The functions with which a recipe opens a search space. Each choice is one [`Question`].

use std::ops::{Range, RangeInclusive};

use itertools::Itertools;
use rhai::{Dynamic, FnPtr};

use super::arguments::{Argument, argument};
use super::choice::{Question, Value};
use super::engine::{Call, Function, ITEMS};
use super::error::{Outcome, Problem, choices};
use super::session::Session;

/// The longest list whose orders can all be options.
const PERMUTED: usize = 7;

/// Each of them, by a typical call.
pub const FUNCTIONS: &[Function] = &[
    (r#"param("size", 32, [16, 32, 64]) or param("size", 4, 1..=8)"#, param),
    ("require(size * 8 <= 32768)", require),
    ("powers_of_two(2, 512)", powers_of_two),
    ("multiples_of(8, 16, 128)", multiples_of),
    (r#"permutation("order", ["i", "j", "k"])"#, permutation),
    (r#"one_of("way", [|| { ... }, || { ... }])"#, one_of),
    (r#"optional("copy", || { ... })"#, optional),
];

/// The values that a parameter may take.
struct Options(Vec<Value>);

argument!(Options, "a list or a range of at most 65536 values", |value| {
    let open = value.clone().try_cast::<Range<i64>>().map(listed);
    let closed = || value.clone().try_cast::<RangeInclusive<i64>>().map(listed);
    let values = open.or_else(closed).or_else(|| Vec::read(value))?;
    (values.len() <= ITEMS).then_some(Options(values))
});

fn listed(range: impl Iterator<Item = i64>) -> Vec<Value> {
    range.take(ITEMS + 1).map(Value::Integer).collect()
}

fn param(Call { session, mut arguments, .. }: Call<'_>) -> Outcome<Dynamic> {
    let (name, default): (String, Value) = (arguments.required()?, arguments.required()?);
    let mut options = match (arguments.optional()?, &default) {
        (Some(Options(listed)), _) => listed.into_iter().unique().collect(),
        (None, Value::Flag(_)) => vec![Value::Flag(false), Value::Flag(true)],
        (None, _) => Vec::new(),
    };
    if let Some(odd) = options.iter().find(|option| option.kind() != default.kind()) {
        let wanted = default.kind();
        let complaint = format!("needs each option to be {wanted} like the default, not `{odd}`");
        return Err(arguments.misuse(&complaint).into());
    }
    arguments.finish()?;
    let default = options.iter().position(|option| *option == default).unwrap_or_else(|| {
        // Search takes neighbours in the list for neighbours in value.
        let at = options.iter().take_while(|option| **option < default).count();
        options.insert(at, default);
        at
    });
    Ok(session.borrow_mut().ask(Question { name, options, default })?.into())
}

fn require(call: Call<'_>) -> Outcome<Dynamic> {
    if call.arguments.last()? { Ok(Dynamic::UNIT) } else { Err(Problem::Constraint.into()) }
}

fn powers_of_two(Call { mut arguments, .. }: Call<'_>) -> Outcome<Dynamic> {
    let range: RangeInclusive<i64> = arguments.required()?..=arguments.last()?;
    Ok((0..63).map(|exponent| 1 << exponent).filter(|power| range.contains(power)).collect())
}

fn multiples_of(Call { mut arguments, .. }: Call<'_>) -> Outcome<Dynamic> {
    let (step, low): (usize, i64) = (arguments.required()?, arguments.required()?);
    let first = low.saturating_add((step as i64 - low.rem_euclid(step as i64)) % step as i64);
    // One item too many makes Rhai report its limit.
    Ok((first..=arguments.last()?).step_by(step).take(ITEMS + 1).collect())
}

fn permutation(Call { session, mut arguments, .. }: Call<'_>) -> Outcome<Dynamic> {
    let (name, items): (String, Vec<Value>) = (arguments.required()?, arguments.required()?);
    if items.len() > PERMUTED || !items.iter().all_unique() {
        return Err(arguments.misuse(&format!("needs at most {PERMUTED} different items")).into());
    }
    arguments.finish()?;
    let mut orders = items.iter().cloned().permutations(items.len()).collect_vec();
    let options = orders.iter().map(|order| Value::Text(order.iter().join("-"))).collect();
    let taken = pick(&mut session.borrow_mut(), name, options)?;
    Ok(orders.swap_remove(taken).into_iter().map(Into::<Dynamic>::into).collect_vec().into())
}

fn one_of(Call { context, session, mut arguments }: Call<'_>) -> Outcome<Dynamic> {
    let (name, blocks): (String, Vec<FnPtr>) = (arguments.required()?, arguments.required()?);
    if blocks.is_empty() {
        return Err(arguments.misuse("needs at least one block").into());
    }
    arguments.finish()?;
    let taken = pick(&mut session.borrow_mut(), name, listed(1..=blocks.len() as i64))?;
    blocks[taken].call_within_context(&context, ())
}

fn optional(Call { context, session, mut arguments }: Call<'_>) -> Outcome<Dynamic> {
    let (name, block): (String, FnPtr) = (arguments.required()?, arguments.last()?);
    let taken = pick(&mut session.borrow_mut(), name, vec![Value::Flag(true), Value::Flag(false)])?;
    if taken == 0 { block.call_within_context(&context, ()) } else { Ok(Dynamic::UNIT) }
}

/// The position of one of `options`, the first by default. Not even `--set` can go outside them.
fn pick(session: &mut Session, name: String, options: Vec<Value>) -> Result<usize, Problem> {
    let value =
        session.ask(Question { name: name.clone(), options: options.clone(), default: 0 })?;
    options.iter().position(|option| *option == value).ok_or_else(|| {
        let valid = choices("choices", options.iter().take(24));
        let more = if options.len() > 24 { " and so on" } else { "" };
        Problem::Setting(format!("`{name}` cannot be `{value}`; {valid}{more}"))
    })
}
