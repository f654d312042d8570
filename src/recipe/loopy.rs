//! Loopy's scripts. Each line becomes a line of Rhai, whatever the source is.

use itertools::Itertools;
use nom::branch::alt;
use nom::bytes::complete::{tag, take_until};
use nom::character::complete::{space0, u8};
use nom::combinator::{all_consuming, opt};
use nom::sequence::{delimited, preceded, separated_pair, terminated};
use nom::{IResult, Parser};

use super::engine::compile;
use super::error::{Error, Problem};
use super::regions::Regions;
use super::translation::Translation;
use super::words::{name, replace_words};
use crate::ir::unused_name;

const FORMS: [&str; 4] = [
    "realign(First, Second, 0)",
    "affine(Label, { [i, j] -> [j, i] })",
    "(Low, High) = isplit(Label, { [i, j] : j < i }, 1)",
    "Whole = lift(Label, 2)",
];

enum Operation<'a> {
    Realign { second: &'a str, common: u8 },
    Affine { map: &'a str },
    Split { parts: (&'a str, &'a str), set: &'a str, common: u8 },
    Lift { handle: &'a str, level: u8 },
}

/// The script as Rhai, and the region that it is for.
pub fn translate(script: &str) -> Result<(Translation, Regions), Error> {
    let (mut rhai, mut regions) = (Translation::default(), Regions::default());
    let (mut handles, mut start) = (Vec::new(), 0);
    for line in script.split_inclusive('\n') {
        let (code, remark) = line.split_once("//").map_or((line, None), |(a, b)| (a, Some(b)));
        let indent = code.len() - code.trim_start().len();
        let (code, at) = (code.trim(), start + indent);
        start += line.len();
        if let Some(remark) = remark {
            rhai.line(format!("//{}", remark.trim_end()));
        }
        if code.is_empty() {
            continue;
        }
        let span = at..at + code.len();
        let misspelt = || Error { problem: misspelt(code), span: Some(span.clone()) };
        let (_, (component, operation)) = operation(code).map_err(|_| misspelt())?;
        rhai.begin(&span, name_in(code));
        if regions.label.is_none() {
            regions.label = Some(component.to_owned());
            rhai.line(format!("{regions}// Loopy counts every loop's iterations from 0."));
            rhai.line("normalize(region());");
        }
        rhai.line(operation.in_rhai(component, &mut handles).ok_or_else(misspelt)?);
    }
    Ok((rhai, regions))
}

/// The name of the operation on a line.
fn name_in(code: &str) -> &str {
    let (before, _) = code.trim_start_matches('(').split_once('(').unwrap_or((code, ""));
    before.rsplit('=').next().unwrap_or_default().trim()
}

fn misspelt(code: &str) -> Problem {
    let name = name_in(code);
    Problem::Script(match FORMS.iter().find(|form| name_in(form) == name) {
        Some(form) => format!("{name} is written on one line, as in {form}"),
        None => format!(
            "Loopy has no operation `{name}`; the operations are {}",
            FORMS.map(name_in).join(", ")
        ),
    })
}

impl<'a> Operation<'a> {
    /// `handles` are those that earlier operations returned. Any other name is a label.
    fn in_rhai(&self, component: &str, handles: &mut Vec<&'a str>) -> Option<String> {
        let spelled = |name: &str| match handles.contains(&name) {
            true => variable(name),
            false => format!("block({name:?})"),
        };
        let statements = spelled(component);
        Some(match *self {
            Self::Realign { second, common } => {
                format!("realign({statements}, {}, {common});", spelled(second))
            }
            Self::Affine { map } => format!("remap({statements}, {:?});", with_named_inputs(map)?),
            Self::Lift { handle, level } => {
                handles.push(handle);
                let whole = match level {
                    0 => "statements(region())".to_owned(),
                    _ => format!("lift({statements}, {level})"),
                };
                format!("let {} = {whole};", variable(handle))
            }
            Self::Split { parts: (first, second), set, common } => {
                let condition = over_levels(set)?;
                let [low, high] = [first, second].map(variable);
                handles.retain(|&handle| handle != first && handle != second);
                // A handle keeps both parts of a statement that it held.
                let grown = handles.iter().unique().map(|handle| variable(handle)).map(|handle| {
                    format!("\nif {low}.some(|part| part in {handle}) {{ {handle} += {high}; }}")
                });
                let grown = grown.collect::<String>();
                handles.extend([first, second]);
                format!(
                    "let _parts = isplit({statements}, {condition:?}, {common});\nlet {low} = _parts[0];\nlet {high} = _parts[1];{grown}"
                )
            }
        })
    }
}

/// A handle's name, unless Rhai reserves it.
fn variable(handle: &str) -> String {
    let is_free = handle != "REGIONS" && compile(&format!("let {handle} = 0;")).is_ok();
    if is_free { handle.to_owned() } else { format!("handle_{handle}") }
}

/// The items of the tuple that `text` starts with, and what follows it.
fn tuple(text: &str) -> Option<(Vec<&str>, &str)> {
    let (items, rest) = text.trim().strip_prefix('[')?.split_once(']')?;
    Some((items.split(',').map(str::trim).collect(), rest.trim()))
}

/// A map may have a constant for an input: `[i, 0] -> [i, i]` is `[i, x] -> [i, i] : x = 0`.
fn with_named_inputs(map: &str) -> Option<String> {
    let (inputs, rest) = tuple(map)?;
    let (outputs, conditions) = rest.split_once(':').unwrap_or((rest, ""));
    let (mut names, mut fixed) = (Vec::<String>::new(), Vec::new());
    for input in inputs {
        if input.parse::<i64>().is_ok() {
            let name = unused_name("x", |name| {
                map.contains(name) || names.iter().contains(&&name.to_owned())
            });
            fixed.push(format!("{name} = {input}"));
            names.push(name);
        } else {
            names.push(input.to_owned());
        }
    }
    match conditions.trim() {
        "" => {}
        conditions if fixed.is_empty() => fixed.push(conditions.to_owned()),
        conditions => fixed.push(format!("({conditions})")),
    }
    let colon = if fixed.is_empty() { "" } else { " : " };
    Some(format!("[{}] {}{colon}{}", names.join(", "), outputs.trim(), fixed.join(" and ")))
}

/// The condition of a set such as `[i, j] : j < i`, whose names stand for the outermost loops.
fn over_levels(set: &str) -> Option<String> {
    let (names, rest) = tuple(set)?;
    Some(replace_words(rest.strip_prefix(':')?.trim(), |word| {
        names.iter().position(|&name| name == word).map(|at| format!("level({})", at + 1))
    }))
}

fn operation(code: &str) -> IResult<&str, (&str, Operation<'_>)> {
    let sign = |text| preceded(space0, tag(text));
    let opening = |name| (sign(name), sign("("));
    let count = || delimited((sign(","), space0), u8, sign(")"));
    let braces = || delimited((sign(","), sign("{")), take_until("}"), tag("}"));
    let realign = (opening("realign"), name, sign(","), name, count())
        .map(|(_, first, _, second, common)| (first, Operation::Realign { second, common }));
    let affine = (opening("affine"), name, braces(), sign(")"))
        .map(|(_, component, map, _)| (component, Operation::Affine { map }));
    let pair = delimited(sign("("), separated_pair(name, sign(","), name), sign(")"));
    let split = (pair, sign("="), opening("isplit"), name, braces(), count())
        .map(|(parts, _, _, whole, set, common)| (whole, Operation::Split { parts, set, common }));
    let lift = (name, sign("="), opening("lift"), name, count())
        .map(|(handle, _, _, part, level)| (part, Operation::Lift { handle, level }));
    all_consuming(terminated(alt((realign, affine, split, lift)), opt(sign(";")))).parse(code)
}
