//! Declarations and their declarators.

use std::rc::Rc;

use nom::Parser;
use nom::combinator::opt;
use nom::multi::separated_list0;
use nom::sequence::{delimited, terminated};

use super::expression::assignment;
use super::input::{Input, Parsed, sign, word};
use super::specifier::{Keyword, VOLATILE, attributes, keyword, specifiers, starts_type};
use crate::frontend::shared::syntax::{Declared, Form, Node, Role, Symbol};
use crate::frontend::shared::types::{CType, converted};
use crate::frontend::shared::{build, obstacle};

/// Reads a declaration, or the head of a function's definition, and declares its names.
pub fn declaration(input: Input<'_>) -> Parsed<'_, Vec<Declared>> {
    let (mut input, (base, role)) = specifiers(input)?;
    let at_file_scope = input.program.scopes.borrow().at_file_scope();
    let role = role.unwrap_or(if at_file_scope { Role::Static } else { Role::Automatic });
    let mut names = Vec::new();
    while !input.is(";") {
        let (end, (name, ty)) = declarator(input, base.clone())?;
        let Some(name) = name else { return input.stuck() };
        let earlier = name.symbol().filter(|earlier| at_file_scope && earlier.role == role);
        let (rest, value) = if end.is("=") { initialiser(end.next()) } else { (end, None) };
        let initial =
            value.as_ref().and_then(|value| Some(converted(value.constant?, ty.integer()?)));
        let id = earlier.map_or(name.at, |earlier| earlier.id);
        // An initialiser that names the variable itself is read as naming an outer one.
        let names_itself =
            input.program.unit.tokens[end.at..rest.at].iter().any(|it| it.text == name.text());
        let symbol =
            end.declare(Symbol { id, at: id, name: name.text().into(), ty, role, initial });
        let value = if names_itself && value.is_some() { initialiser(end.next()).1 } else { value };
        let target = build::node(Form::Name(symbol.clone()), Vec::new(), name.at..name.at + 1);
        let assignment =
            value.map(|value| build::node(Form::Assign, vec![target, value], input.at..rest.at));
        names.push(Declared { symbol, declarator: input.at..end.at, assignment });
        if rest.is("{") {
            return Ok((rest, names));
        }
        input = if rest.is(";") { rest } else { sign(",").parse(rest)?.0 };
    }
    Ok((input.next(), names))
}

fn initialiser(input: Input<'_>) -> (Input<'_>, Option<Node>) {
    let end = input.skip_to(&[",", ";"]);
    let items = terminated(separated_list0(sign(","), assignment), opt(sign(",")));
    let list = |items| build::node(Form::List, items, input.at..end.at);
    let parsed = if input.is("{") {
        delimited(sign("{"), items, sign("}")).map(list).parse(input)
    } else {
        assignment(input)
    };
    let refused = |why| build::node(Form::Refused(why), Vec::new(), input.at..end.at);
    let value = match parsed {
        Ok((rest, value)) if rest.at == end.at => value,
        Err(nom::Err::Failure(stuck)) => refused(stuck.0),
        _ => refused(obstacle::INITIALISER),
    };
    (end, Some(value))
}

/// Reads a type as a cast spells it.
pub fn type_name(input: Input<'_>) -> Parsed<'_, CType> {
    let (input, (base, _)) = specifiers(input)?;
    declarator(input, base).map(|(rest, (_, ty))| (rest, ty))
}

/// Reads a declarator, and gives where its name stands, if it has one, and its type.
pub fn declarator(input: Input<'_>, base: CType) -> Parsed<'_, (Option<Input<'_>>, CType)> {
    input.nested(|input| {
        let (input, _) = attributes(input);
        if input.is("*") {
            let (rest, qualifiers) = qualifiers(input.next());
            let pointer = CType::Pointer(base.into(), qualifiers.contains(&Keyword::Restrict));
            let is_volatile = qualifiers.contains(&Keyword::Volatile);
            return declarator(rest, if is_volatile { VOLATILE } else { pointer });
        }
        let groups = input.is("(") && !input.next().is(")") && !starts_type(input.next());
        let name = word(input).ok().map(|_| input);
        let (rest, ty) =
            suffixes(if groups || name.is_some() { input.skip() } else { input }, base)?;
        let (rest, plain) = attributes(rest);
        let ty = if plain { ty } else { CType::UNKNOWN };
        if groups { Ok((rest, declarator(input.next(), ty)?.1)) } else { Ok((rest, (name, ty))) }
    })
}

fn qualifiers(mut input: Input<'_>) -> (Input<'_>, Vec<Keyword>) {
    use Keyword::{Attribute, Idle, Restrict, Role, Volatile};
    let mut found = Vec::new();
    while let Some(next @ (Attribute | Idle | Restrict | Role(_) | Volatile)) = keyword(input) {
        found.push(next);
        input = if next == Attribute { attributes(input).0 } else { input.next() };
    }
    (input, found)
}

fn suffixes<'a>(input: Input<'a>, base: CType) -> Parsed<'a, CType> {
    if !input.is("[") && !input.is("(") {
        return Ok((input, base));
    }
    let (rest, inner) = input.skip().nested(|rest| suffixes(rest, base))?;
    if input.is("[") {
        let length = terminated(assignment, sign("]")).parse(qualifiers(input.next()).0);
        return Ok((rest, CType::Array(inner.into(), length.ok().map(|(_, length)| length))));
    }
    // A header's prototypes are many, and only their results matter.
    let list = |input: Input<'a>| separated_list0(sign(","), parameter).parse(input.next());
    let parameters =
        if input.program.unit.is_own(input.at) { input.scoped(list)?.1 } else { Vec::new() };
    Ok((rest, CType::Function(inner.into(), parameters.into_iter().flatten().collect())))
}

fn parameter(input: Input<'_>) -> Parsed<'_, Option<Rc<Symbol>>> {
    if input.is("void") && input.next().is(")") {
        return Ok((input.next(), None));
    }
    let (input, (base, role)) = specifiers(input)?;
    let (rest, (name, ty)) = declarator(input, base)?;
    let ty = match ty {
        CType::Array(element, _) => {
            let brackets = name.map(Input::next).filter(|after| after.is("["));
            let found = brackets.map(|brackets| qualifiers(brackets.next()).1).unwrap_or_default();
            CType::Pointer(element, found.contains(&Keyword::Restrict))
        }
        other => other,
    };
    let (id, name) = name.map_or((input.at, ""), |name| (name.at, name.text()));
    let role = role.unwrap_or(Role::Automatic);
    Ok((
        rest,
        Some(rest.declare(Symbol { id, at: id, name: name.into(), ty, role, initial: None })),
    ))
}
