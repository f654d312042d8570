//! Finds the regions: those that pragmas mark or transform, or else the runs of loops in a function.

use std::ops::RangeInclusive;

use itertools::Itertools;

use super::context::{Context, File};
use super::directives::{self, Demand};
use super::lex::{Kind, first_word};
use super::obstacle;
use super::program::Function;
use super::site::SHARED_LINE;
use super::syntax::{Shape, Statement};
use crate::frontend::Refusal;
use crate::ir::Region;

type Found = Vec<Result<Region, Refusal>>;

/// What a pragma says about regions.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mark<'a> {
    Start,
    End,
    Named(&'a str),
}

fn mark(pragma: &str) -> Option<Mark<'_>> {
    match first_word(pragma) {
        ("scop", _) => Some(Mark::Start),
        ("endscop", _) => Some(Mark::End),
        _ => {
            let setting = pragma.strip_prefix("@Locus")?.trim_start().strip_prefix("loop")?;
            Some(Mark::Named(first_word(setting.trim_start().strip_prefix('=')?.trim_start()).0))
        }
    }
}

fn mark_of(statement: &Statement) -> Option<Mark<'_>> {
    if let Shape::Pragma(text) = &statement.shape { mark(text) } else { None }
}

/// Every region of the file or of one function, in source order.
pub fn regions(file: &File, only: Option<&str>, nests: &[RangeInclusive<usize>]) -> Found {
    let (unit, functions) = (file.unit, file.program.functions());
    let is_mark = |&at: &usize| {
        let token = &unit.tokens[at];
        token.kind == Kind::Directive
            && unit.is_own(at)
            && mark(&token.text).is_some_and(|it| it != Mark::End)
    };
    let demands = |tokens, least| directives::among(unit, tokens, least).next().is_some();
    let all = 0..unit.tokens.len();
    // A wish makes a region only where nothing else says what the regions are.
    let is_unmarked = only.is_none() && !all.clone().any(|at| is_mark(&at));
    let least = if is_unmarked { Demand::Wish } else { Demand::Order };
    let opens = |&at: &usize| is_mark(&at) || demands(at..at + 1, least);
    let in_function = |function: &Function| {
        let body = file.program.body(function);
        let (name, tokens) = (&function.symbol.name, body.tokens.clone());
        let (statements, block_end, loops) = (&body.inner[..], tokens.end, Vec::new());
        let whole = Context { file, function, name, statements, tokens, block_end, loops };
        let mut found = if !nests.is_empty() {
            nests.iter().map(|nest| numbered(&whole, nest)).collect()
        } else if function.tokens.clone().any(|at| opens(&at)) {
            marked(&whole, least)
        } else {
            runs(&whole)
        };
        for refusal in found.iter_mut().filter_map(|it| it.as_mut().err()) {
            refusal.region.get_or_insert_with(|| name.clone());
        }
        found
    };
    if let Some(name) = only {
        return file.program.function(name).map(in_function).unwrap_or_default();
    }
    if !nests.is_empty() {
        return Vec::new();
    }
    let around = |at: usize| {
        let function = functions.get(functions.partition_point(|it| it.tokens.end <= at));
        function
            .filter(|function| function.symbol.at <= at && function.tokens.contains(&at))
            .ok_or(at)
    };
    let places = all.filter(opens).map(around);
    let places = places.dedup_by(|a, b| matches!((a, b), (Ok(a), Ok(b)) if a.tokens == b.tokens));
    let stray = |at: usize| {
        let help = "put it around statements, in a function whose parameters are declared in its parentheses";
        vec![Err(unit.refusal(
            &(at..at + 1),
            "this region is in no function that Tilewright can read",
            help,
        ))]
    };
    places.flat_map(|place| place.map_or_else(stray, in_function)).collect()
}

impl<'a> Context<'a> {
    /// Some of its statements, as a region.
    fn narrowed(&self, statements: &'a [Statement]) -> Self {
        let tokens = statements[0].tokens.start..statements[statements.len() - 1].tokens.end;
        Self { statements, tokens, ..self.clone() }
    }

    /// The lists of statements directly inside one of its statements.
    fn inside(&self, statement: &'a Statement) -> Vec<Self> {
        let mut inner = Self { block_end: statement.tokens.end, ..self.clone() };
        match statement.shape {
            // `for (int i = 0; ...)` is parsed as a block, but the text has none.
            Shape::Block
                if let [_, own] = &statement.inner[..]
                    && own.tokens == statement.tokens =>
            {
                return self.inside(own);
            }
            Shape::Block => return vec![Self { statements: &statement.inner, ..inner }],
            Shape::Refused(obstacle::SWITCH) => {}
            Shape::For(_) | Shape::Refused(_) => inner.loops.push(statement.tokens.start),
            _ => {}
        }
        statement.inner.chunks(1).map(|statements| Self { statements, ..inner.clone() }).collect()
    }
}

fn marked(list: &Context, least: Demand) -> Found {
    let (unit, mut found, mut rest) = (list.file.unit, Vec::new(), list.statements);
    while let [first, after @ ..] = rest {
        if let Some((region, length)) = directed(list, rest, least) {
            found.push(region);
            rest = &rest[length..];
            continue;
        }
        let refusal = |message, help| Err(unit.refusal(&first.tokens, message, help));
        let mut length = 1;
        match mark_of(first) {
            Some(Mark::Start) => {
                let is_scop = |it: &Statement| matches!(mark_of(it), Some(Mark::Start | Mark::End));
                let end = after.iter().position(is_scop);
                found.push(match end.filter(|&end| mark_of(&after[end]) == Some(Mark::End)) {
                    Some(end) => {
                        length = end + 2;
                        let name =
                            after.first().and_then(mark_of).and_then(name_in).unwrap_or(list.name);
                        super::region(&Context {
                            name,
                            statements: &after[..end],
                            ..list.narrowed(&rest[..length])
                        })
                    }
                    None => refusal(
                        "this `#pragma scop` has no `#pragma endscop` in its block",
                        "end the region after a whole statement, within the same braces",
                    ),
                });
            }
            Some(Mark::Named(name)) => {
                let next = after.iter().position(|it| !matches!(it.shape, Shape::Pragma(_)));
                found.push(match next.filter(|&next| after[next].has_loop() && !name.is_empty()) {
                    Some(next) => {
                        length = next + 2;
                        super::region(&Context {
                            name,
                            statements: &after[..=next],
                            ..list.narrowed(&rest[..length])
                        })
                    }
                    None => refusal(
                        "this pragma names no loop",
                        "write `#pragma @Locus loop=NAME` before a `for`",
                    ),
                });
            }
            _ if matches!(first.shape, Shape::Refused(_)) && first.inner.is_empty() => {
                let mut tokens = unit.tokens[first.tokens.clone()].iter();
                if let Shape::Refused(why) = first.shape
                    && tokens.any(|it| it.kind == Kind::Directive && mark(&it.text).is_some())
                {
                    found.push(Err(why.at(unit, &first.tokens)));
                }
            }
            _ => found.extend(list.inside(first).iter().flat_map(|inner| marked(inner, least))),
        }
        rest = &rest[length..];
    }
    found
}

/// The region that directives make from the first of these statements on, and how many it takes.
fn directed<'a>(
    list: &Context<'a>,
    rest: &'a [Statement],
    least: Demand,
) -> Option<(Result<Region, Refusal>, usize)> {
    let unmarked = &rest[..rest.iter().take_while(|it| mark_of(it).is_none()).count()];
    let reach =
        directives::reach(list.file.unit, Some(unmarked).filter(|it| !it.is_empty())?, least);
    let attempt = |length: usize| (super::region(&list.narrowed(&rest[..length])), length);
    reach
        .joint
        .into_iter()
        .map(attempt)
        .find(|(region, _)| region.is_ok())
        .or_else(|| reach.own.map(attempt))
}

fn name_in(mark: Mark<'_>) -> Option<&str> {
    if let Mark::Named(name) = mark { Some(name) } else { None }
}

/// Whether it is a `for` loop, with or without labels.
pub fn is_loop(statement: &Statement) -> bool {
    match (&statement.shape, &statement.inner[..]) {
        (Shape::Label(_), [inner]) => is_loop(inner),
        (Shape::Block, [_, own]) => own.tokens == statement.tokens,
        (shape, _) => matches!(shape, Shape::For(_)),
    }
}

/// The outermost loops with these numbers, and what stands between them.
fn numbered(list: &Context, nest: &RangeInclusive<usize>) -> Result<Region, Refusal> {
    let loops = list.statements.iter().positions(is_loop).collect_vec();
    let (Some(&first), Some(&last)) = (loops.get(*nest.start()), loops.get(*nest.end())) else {
        let name = list.function.symbol.at;
        return Err(list.file.unit.refusal(
            &(name..name + 1),
            format!("`{}` has no loop {}", list.name, nest.end()),
            &format!("its outermost loops count from 0, and there are {}", loops.len()),
        ));
    };
    let is_hint = |it: &&Statement| matches!(it.shape, Shape::Pragma(_)) && mark_of(it).is_none();
    let from = first - list.statements[..first].iter().rev().take_while(is_hint).count();
    super::region(&list.narrowed(&list.statements[from..=last]))
}

/// The longest runs of acceptable statements that start and end with a loop.
fn runs(list: &Context) -> Found {
    let statements = list.statements;
    let is_pragma = |statement: &&Statement| matches!(statement.shape, Shape::Pragma(_));
    let attempt = |from: usize, to: usize| super::region(&list.narrowed(&statements[from..=to]));
    // Each run: where it starts and ends, and the regions that its loops make on their own.
    let mut runs: Vec<(usize, usize, Found)> = Vec::new();
    let mut is_open = false;
    for (at, statement) in statements.iter().enumerate() {
        if !statement.has_loop() {
            let is_idle = matches!(statement.shape, Shape::Pragma(_) | Shape::Declaration(_));
            is_open = is_open && (is_idle || attempt(at, at).is_ok());
            continue;
        }
        let from = at - statements[..at].iter().rev().take_while(is_pragma).count();
        let whole = attempt(from, at);
        let moves = |region: &Region| region.schedule.leaves.iter().any(|leaf| leaf.depth() > 0);
        if whole.as_ref().is_ok_and(moves) {
            match runs.last_mut().filter(|_| is_open) {
                Some((_, to, alone)) => {
                    *to = at;
                    alone.push(whole);
                }
                None => runs.push((from, at, vec![whole])),
            }
            is_open = true;
            continue;
        }
        // A pragma such as `omp for collapse(2)` may need the loops inside to stay as they are.
        let inside = if from < at { Vec::new() } else { list.inside(statement) };
        let mut inner = inside.iter().flat_map(self::runs).collect_vec();
        inner.retain(|it| !it.as_ref().is_err_and(|why| why.message == SHARED_LINE));
        let is_better = inner.iter().any(Result::is_ok) || whole.is_err() && !inner.is_empty();
        runs.push((at, at, if is_better { inner } else { vec![whole] }));
        is_open = false;
    }
    let joined = |(from, to, alone): (usize, usize, Found)| match alone.len() > 1 && from < to {
        true => attempt(from, to).map_or(alone, |region| vec![Ok(region)]),
        false => alone,
    };
    runs.into_iter().flat_map(joined).collect()
}
