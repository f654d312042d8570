//! Expressions.

use itertools::Itertools;
use nom::Parser;
use nom::multi::separated_list0;
use nom::sequence::{delimited, preceded};

use super::declaration::type_name;
use super::input::{Input, Parsed, sign, word};
use super::literal;
use super::specifier::starts_type;
use crate::frontend::shared::lex::Kind;
use crate::frontend::shared::obstacle::{self, Obstacle};
use crate::frontend::shared::program::Program as _;
use crate::frontend::shared::syntax::{Form, Node, Role};
use crate::frontend::shared::types::CType;
use crate::frontend::shared::{build, is_size, library};
use crate::ir::{BinaryOp, Type, UnaryOp};

/// From the loosest to the tightest.
const PRECEDENCE: [&[BinaryOp]; 10] = {
    use BinaryOp::*;
    [
        &[Or],
        &[And],
        &[BitOr],
        &[BitXor],
        &[BitAnd],
        &[Equal, NotEqual],
        &[Less, LessEqual, Greater, GreaterEqual],
        &[ShiftLeft, ShiftRight],
        &[Add, Subtract],
        &[Multiply, Divide, Remainder],
    ]
};

fn binary_operator(text: &str) -> Option<(usize, BinaryOp)> {
    let mut levels = PRECEDENCE.iter().enumerate();
    levels.find_map(|(level, all)| Some((level, *all.iter().find(|it| it.symbol() == text)?)))
}

fn made<'a>(start: Input, rest: Input<'a>, form: Form, operands: Vec<Node>) -> Parsed<'a, Node> {
    Ok((rest, build::node(form, operands, start.at..rest.at)))
}

fn refused<'a>(start: Input, rest: Input<'a>, why: Obstacle) -> Parsed<'a, Node> {
    made(start, rest, Form::Refused(why), Vec::new())
}

/// Reads any expression.
pub fn expression(input: Input<'_>) -> Parsed<'_, Node> {
    let (mut rest, mut left) = assignment(input)?;
    while rest.is(",") {
        let (after, right) = assignment(rest.next())?;
        (rest, left) = made(input, after, Form::Comma, vec![left, right])?;
    }
    Ok((rest, left))
}

/// Reads an expression that has no comma outside brackets.
pub fn assignment(input: Input<'_>) -> Parsed<'_, Node> {
    let (rest, target) = conditional(input)?;
    let Some(operator) = rest.text().strip_suffix('=') else { return Ok((rest, target)) };
    let (rest, mut value) = rest.next().nested(assignment)?;
    if let Some((_, operator)) = binary_operator(operator) {
        value = build::binary(operator, target.clone(), value);
    }
    made(input, rest, Form::Assign, vec![target, value])
}

/// Reads an expression that has no assignment outside brackets.
pub fn conditional(input: Input<'_>) -> Parsed<'_, Node> {
    let (rest, test) = binary(input, 0)?;
    if !rest.is("?") {
        return Ok((rest, test));
    }
    let mut arms = (preceded(sign("?"), expression), preceded(sign(":"), conditional));
    let (rest, (then, otherwise)) = rest.nested(|rest| arms.parse(rest))?;
    made(input, rest, Form::Select, vec![test, then, otherwise])
}

fn binary(input: Input<'_>, loosest: usize) -> Parsed<'_, Node> {
    let (mut rest, mut left) = input.nested(unary)?;
    while let Some((level, operator)) = binary_operator(rest.text()).filter(|it| it.0 >= loosest) {
        let (after, right) = binary(rest.next(), level + 1)?;
        (rest, left) = made(input, after, Form::Binary(operator), vec![left, right])?;
    }
    Ok((rest, left))
}

fn unary(input: Input<'_>) -> Parsed<'_, Node> {
    let prefix = input.text();
    if prefix == "(" && starts_type(input.next()) {
        let (rest, ty) = delimited(sign("("), type_name, sign(")")).parse(input)?;
        if rest.is("{") {
            return postfix(input, refused(input, rest.skip(), obstacle::COMPOUND_LITERAL)?);
        }
        let (rest, operand) = rest.nested(unary)?;
        return Ok((rest, build::typed(Form::Cast, vec![operand], ty, input.at..rest.at)));
    }
    if prefix == "sizeof" {
        return size_of(input);
    }
    if !["-", "+", "!", "~", "*", "&", "++", "--", "__extension__"].contains(&prefix) {
        return postfix(input, primary(input)?);
    }
    let (rest, operand) = input.next().nested(unary)?;
    let (form, operands) = match (prefix, operand.ty.arithmetic()) {
        ("-", _) => (Form::Unary(UnaryOp::Negate), vec![operand]),
        ("!", _) => (Form::Unary(UnaryOp::Not), vec![operand]),
        ("~", _) => (Form::Unary(UnaryOp::Complement), vec![operand]),
        ("&", _) => (Form::Address, vec![operand]),
        ("*", _) => (Form::Index, vec![operand, build::integer(0, Type::I32, input.at..rest.at)]),
        ("++" | "--", _) => (Form::Assign, stepped(input, operand)),
        ("+", Some(ty)) => return Ok((rest, build::cast(operand, &ty.promoted().into()))),
        _ => return Ok((rest, operand)),
    };
    made(input, rest, form, operands)
}

/// The target and the value that the `++` or `--` at `operator` gives it.
fn stepped(operator: Input, target: Node) -> Vec<Node> {
    let one = build::integer(1, Type::I32, target.tokens.clone());
    let direction = if operator.is("++") { BinaryOp::Add } else { BinaryOp::Subtract };
    vec![target.clone(), build::binary(direction, target, one)]
}

fn size_of(input: Input<'_>) -> Parsed<'_, Node> {
    let (rest, ty) = if input.next().is("(") && starts_type(input.next().next()) {
        delimited(sign("("), type_name, sign(")")).parse(input.next())?
    } else {
        input.next().nested(unary).map(|(rest, operand)| (rest, operand.ty.clone()))?
    };
    let Some(layout) = ty.layout() else { return refused(input, rest, obstacle::SIZEOF) };
    let tokens = &input.program.unit.tokens[input.at..rest.at];
    let after_dot = |at: usize| matches!(tokens[at - 1].text.as_str(), "." | "->");
    let names = (1..tokens.len()).filter(|&at| !after_dot(at));
    let names = names.filter_map(|at| input.program.lookup(&tokens[at].text, input.at));
    let spelling = tokens.iter().map(|token| &token.text).join(" ");
    input.rely_on(format!("{spelling} == {}", layout.bytes), names.collect());
    Ok((rest, build::integer(layout.bytes.into(), Type::U64, input.at..rest.at)))
}

fn postfix<'a>(start: Input<'a>, (mut rest, mut base): (Input<'a>, Node)) -> Parsed<'a, Node> {
    loop {
        (rest, base) = match rest.text() {
            "[" => {
                let (after, index) = delimited(sign("["), expression, sign("]")).parse(rest)?;
                made(start, after, Form::Index, vec![base, index])?
            }
            "." | "->" => {
                let (after, name) = word(rest.next())?;
                let is_star = start.is("(") && start.next().is("*") && start.skip().at == rest.at;
                let pointer = base.operands.first().filter(|it| is_star && it.path().is_some());
                let is_whole =
                    matches!(base.operands.get(1).map(|it| &it.form), Some(Form::Integer(0)));
                let record = pointer
                    .filter(|_| is_whole && rest.is(".") && matches!(base.form, Form::Index));
                made(
                    start,
                    after,
                    Form::Member(name.into()),
                    vec![record.unwrap_or(&base).clone()],
                )?
            }
            "++" | "--" => made(start, rest.next(), Form::Postfix, stepped(rest, base))?,
            "(" => refused(start, rest.skip(), obstacle::INDIRECT_CALL)?,
            _ => return Ok((rest, base)),
        };
    }
}

fn primary(input: Input<'_>) -> Parsed<'_, Node> {
    let Some(token) = input.token() else { return input.stuck() };
    let mut rest = input.next();
    let constant = |found: Option<(Form, Type)>| match found {
        Some((form, ty)) => {
            Ok((rest, build::typed(form, Vec::new(), ty.into(), input.at..rest.at)))
        }
        None => refused(input, rest, obstacle::LITERAL),
    };
    let (rest, found) = match token.kind {
        Kind::Number => constant(literal::number(&token.text))?,
        Kind::Quoted if token.text.starts_with('\'') => constant(literal::character(&token.text))?,
        Kind::Quoted => {
            while rest.token().is_some_and(|next| next.kind == Kind::Quoted) {
                rest = rest.next();
            }
            refused(input, rest, obstacle::STRING)?
        }
        Kind::Word => name(input)?,
        _ if input.is("(") && rest.is("{") => {
            refused(input, input.skip(), obstacle::STATEMENT_EXPRESSION)?
        }
        _ => delimited(sign("("), expression, sign(")")).parse(input)?,
    };
    let size = found.constant.filter(|value| is_size(*value));
    match size.and_then(|_| input.program.unit.macro_behind(&(input.at..rest.at))) {
        Some(name) => made(input, rest, Form::Size(name.into()), vec![found]),
        None => Ok((rest, found)),
    }
}

fn name(input: Input<'_>) -> Parsed<'_, Node> {
    let (rest, symbol) = (input.next(), input.symbol());
    let is_function = symbol
        .as_ref()
        .is_none_or(|it| matches!(it.ty, CType::Function(..)) && it.role == Role::Static);
    if is_function && rest.is("(") {
        return call(input, symbol.map(|symbol| symbol.ty.clone()));
    }
    let tokens = input.at..rest.at;
    match (symbol, input.text()) {
        (Some(symbol), name)
            if let (Role::Enumerator, Some(value)) = (symbol.role, symbol.initial) =>
        {
            input.rely_on(format!("{name} == {value}"), vec![symbol]);
            Ok((rest, build::integer(value, Type::I32, tokens)))
        }
        (Some(symbol), _) => made(input, rest, Form::Name(symbol), Vec::new()),
        (None, truth @ ("true" | "false")) => {
            Ok((rest, build::integer((truth == "true").into(), Type::Bool, tokens)))
        }
        (None, _) => refused(input, rest, obstacle::UNDECLARED),
    }
}

fn call(input: Input<'_>, declared: Option<CType>) -> Parsed<'_, Node> {
    let (name, rest) = (input.text(), input.next().skip());
    let tokens = input.at..rest.at;
    if let Some(ty) = library::constant(name) {
        let spelling = input.program.unit.tokens[tokens.clone()].iter().map(|it| &it.text).join("");
        return Ok((
            rest,
            build::typed(Form::Float(format!("({spelling})")), Vec::new(), ty.into(), tokens),
        ));
    }
    let mut list = delimited(sign("("), separated_list0(sign(","), assignment), sign(")"));
    let arguments = match list.parse(input.next()) {
        Ok((_, arguments)) => arguments,
        Err(nom::Err::Error(_)) => return refused(input, rest, obstacle::UNREADABLE),
        Err(too_deep) => return Err(too_deep),
    };
    let result = match declared {
        Some(CType::Function(result, _)) => (*result).clone(),
        _ => library::signature(name).map_or(CType::UNKNOWN, |signature| signature.result.into()),
    };
    Ok((rest, build::typed(Form::Call(name.into()), arguments, result, tokens)))
}
