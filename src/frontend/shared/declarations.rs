//! Declarations in a region that later code uses, and which so move before the new code.

use itertools::Itertools;

use super::context::Context;
use super::syntax::{Declared, Role, Statement};
use super::unit::{Tokens, Unit};
use crate::frontend::Refusal;

/// A declaration without its initialisers and its `const`, and those initialisers as statements.
pub fn take_apart(
    context: &Context,
    statement: &Statement,
    names: &[Declared],
) -> Result<(Vec<u8>, Vec<u8>), Refusal> {
    let unit = context.file.unit;
    let specifiers = statement.tokens.start..names[0].declarator.start;
    let is_plain = |name: &Declared| {
        let edges = [name.declarator.start, name.declarator.end];
        let ends = name.assignment.iter().map(|assignment| assignment.tokens.end);
        let is_fixed_array = name.symbol.ty.length().is_some() && name.assignment.is_none();
        (name.symbol.ty.arithmetic().is_some()
            || is_fixed_array && name.symbol.ty.layout().is_some())
            && edges.into_iter().chain(ends).all(|at| unit.is_boundary(at))
    };
    let lexemes = unit.lexemes(&statement.tokens);
    let is_constant = |at: &usize| is_const(unit, *at);
    let mut groups = context.file.groups.iter();
    if !names.iter().all(is_plain)
        || specifiers
            .clone()
            .filter(is_constant)
            .any(|at| !unit.is_boundary(at) || !unit.is_boundary(at + 1))
        || groups.any(|it| it.meets(&lexemes) && it.is_within(&context.lexemes()))
    {
        let message = "code after the region uses this declaration";
        return Err(unit.refusal(&statement.tokens, message, "move it before the region"));
    }
    let text = |tokens: &Tokens| unit.text[unit.span(tokens)].to_vec();
    let words = specifiers.filter(|at| !is_constant(at) && unit.is_boundary(*at));
    // A cast drops the qualifiers of a type's name.
    let word = |at: usize| match hides_const(context, at) {
        true => [b"__typeof__((", &text(&(at..at + 1))[..], b")0)"].concat(),
        false => text(&(at..at + 1)),
    };
    let words = words.map(word).collect_vec().join(&b' ');
    let declarators =
        names.iter().map(|name| text(&name.declarator)).collect_vec().join(&b", "[..]);
    let assignments = names.iter().flat_map(|name| &name.assignment);
    let assignments = assignments.map(|it| [text(&it.tokens), b";".into()].concat());
    Ok(([&words[..], b" ", &declarators, b";"].concat(), assignments.collect_vec().join(&b' ')))
}

fn is_const(unit: &Unit, at: usize) -> bool {
    unit.tokens[at].text.trim_matches('_') == "const"
}

/// Whether the token names a type that was defined as `const`.
fn hides_const(context: &Context, at: usize) -> bool {
    let (unit, program) = (context.file.unit, context.file.program);
    let typedef = program.lookup(&unit.tokens[at].text, at).filter(|it| it.role == Role::Typedef);
    typedef.filter(|it| it.ty.arithmetic().is_some()).is_some_and(|typedef| {
        let earlier = (0..typedef.id).rev();
        let mut words =
            earlier.take_while(|&at| !matches!(&*unit.tokens[at].text, ";" | "{" | "}"));
        words.any(|at| is_const(unit, at) || hides_const(context, at))
    })
}
