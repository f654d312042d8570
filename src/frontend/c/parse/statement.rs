//! Statements. One that cannot be read becomes an obstacle, so these parsers never fail.

use nom::Parser;
use nom::combinator::opt;
use nom::sequence::{delimited, terminated};

use super::declaration::declaration;
use super::expression::expression;
use super::input::{Input, Parsed, Stuck, sign, word};
use super::specifier::starts_type;
use crate::frontend::shared::lex::Kind;
use crate::frontend::shared::obstacle;
use crate::frontend::shared::syntax::{Declared, Header, Node, Shape, Statement, sequence};

/// Reads one statement, declaration or pragma.
pub fn statement(input: Input<'_>) -> (Input<'_>, Statement) {
    match input.nested(readable) {
        Ok((rest, (shape, inner))) => (rest, Statement { shape, inner, tokens: input.at..rest.at }),
        Err(error) => {
            let why = match error {
                nom::Err::Error(Stuck(why)) | nom::Err::Failure(Stuck(why)) => why,
                nom::Err::Incomplete(_) => obstacle::UNREADABLE,
            };
            let rest = input.skip_statement();
            (rest, Statement::simple(Shape::Refused(why), input.at..rest.at))
        }
    }
}

fn readable(input: Input<'_>) -> Parsed<'_, (Shape, Vec<Statement>)> {
    let rest = input.next();
    let alone = |shape| (shape, Vec::new());
    let around = |shape, inside| {
        let (rest, body) = body(inside);
        Ok((rest, (shape, vec![body])))
    };
    let passed_over = |why| Ok((input.skip_statement(), alone(Shape::Refused(why))));
    if let Some(text) = pragma(input) {
        return Ok((rest, alone(Shape::Pragma(text.into()))));
    }
    match input.text() {
        ";" => Ok((rest, alone(Shape::Block))),
        "{" => input.scoped(block),
        "if" => choice(rest),
        "for" => input.scoped(for_loop),
        "while" => around(Shape::Refused(obstacle::WHILE), rest.skip()),
        "do" => Ok(do_loop(rest)),
        "switch" => around(Shape::Refused(obstacle::SWITCH), rest.skip()),
        "case" | "default" => {
            Ok((rest.skip_to(&[":"]).next(), alone(Shape::Refused(obstacle::SWITCH))))
        }
        "goto" => passed_over(obstacle::GOTO),
        "break" => passed_over(obstacle::BREAK),
        "asm" | "__asm" | "__asm__" => passed_over(obstacle::ASSEMBLY),
        "continue" => Ok((rest.next(), alone(Shape::Continue))),
        "return" => {
            terminated(opt(expression), sign(";")).map(Shape::Return).map(alone).parse(rest)
        }
        label if rest.is(":") && word(input).is_ok() => {
            around(Shape::Label(label.into()), rest.next())
        }
        _ if starts_type(input) => declaration.map(Shape::Declaration).map(alone).parse(input),
        _ => terminated(expression, sign(";")).map(Shape::Expression).map(alone).parse(input),
    }
}

fn pragma(input: Input<'_>) -> Option<&str> {
    input.token().filter(|token| token.kind == Kind::Directive).map(|token| token.text.as_str())
}

/// The one statement under a loop, an `if` or a label, in a block with its pragmas if it has any.
fn body(input: Input<'_>) -> (Input<'_>, Statement) {
    let (mut rest, mut inner) = (input, Vec::new());
    let (mut is_due, mut is_marked) = (!input.is("}"), false);
    while is_due || is_marked && pragma(rest) == Some("endscop") {
        is_due = is_due && pragma(rest).is_some();
        is_marked =
            pragma(rest).map_or(is_marked, |text| text == "scop" || is_marked && text != "endscop");
        let (after, next) = statement(rest);
        inner.push(next);
        rest = after;
    }
    match <[_; 1]>::try_from(inner) {
        Ok([only]) => (rest, only),
        Err(inner) => (rest, Statement::block(inner, input.at..rest.at)),
    }
}

fn block(opening: Input<'_>) -> Parsed<'_, (Shape, Vec<Statement>)> {
    let (mut rest, end, mut inner) = (opening.next(), opening.skip(), Vec::new());
    while rest.at + 1 < end.at {
        let (after, next) = statement(rest);
        inner.push(next);
        rest = after;
    }
    Ok((end, (Shape::Block, inner)))
}

/// `do { ... } while (0)`, which macros wrap their statements in, is a block.
fn do_loop(input: Input<'_>) -> (Input<'_>, (Shape, Vec<Statement>)) {
    let (rest, body) = body(input);
    let runs_once = (sign("while"), sign("("), sign("0"), sign(")")).parse(rest).is_ok()
        && !body.parts().iter().any(|part| matches!(part.shape, Shape::Continue));
    let shape = if runs_once { Shape::Block } else { Shape::Refused(obstacle::WHILE) };
    (rest.skip_statement(), (shape, vec![body]))
}

fn choice(input: Input<'_>) -> Parsed<'_, (Shape, Vec<Statement>)> {
    let (rest, test) = delimited(sign("("), expression, sign(")")).parse(input)?;
    let (rest, then) = body(rest);
    if !rest.is("else") {
        return Ok((rest, (Shape::If(test), vec![then])));
    }
    let (rest, otherwise) = body(rest.next());
    Ok((rest, (Shape::If(test), vec![then, otherwise])))
}

fn for_loop<'a>(input: Input<'a>) -> Parsed<'a, (Shape, Vec<Statement>)> {
    let up_to = |end| terminated(opt(expression), sign(end));
    let each = |commas: Option<Node>| commas.iter().flat_map(sequence).collect();
    let (opening, ()) = sign("(").parse(input.next())?;
    let (rest, (declared, start)) = if starts_type(opening) {
        let split = |mut names: Vec<Declared>| {
            let start = names.iter_mut().filter_map(|name| name.assignment.take()).collect();
            (Some(names), start)
        };
        declaration.map(split).parse(opening)?
    } else {
        up_to(";").map(|start| (None, each(start))).parse(opening)?
    };
    let declaration =
        declared.map(|names| Statement::simple(Shape::Declaration(names), opening.at..rest.at));
    let (rest, (test, step)) = (up_to(";"), up_to(")")).parse(rest)?;
    let (rest, body) = body(rest);
    let (shape, inner) = (Shape::For(Header { start, test, step: each(step) }), vec![body]);
    let Some(declaration) = declaration else { return Ok((rest, (shape, inner))) };
    Ok((
        rest,
        (Shape::Block, vec![declaration, Statement { shape, inner, tokens: input.at..rest.at }]),
    ))
}
