//! Where a region lies in the user's text, and what the preprocessor did there.

use std::collections::{BTreeSet, HashSet};

use itertools::Itertools;

use super::context::Context;
use super::directives::{self, Demand};
use super::lex::text_start;
use super::lower::Bindings;
use super::simplify::Simple;
use super::syntax::{Declared, Form, Role, Statement};
use super::unit::{Tokens, Unit};
use crate::frontend::Refusal;
use crate::ir::{MacroUse, Site, Span};
use crate::toolchain::Language;

/// Why a part of a line, or of a statement, is no region.
pub const SHARED_LINE: &str = "this region has a line or a label in common with the code around it";

/// A site with its positions and its text.
pub fn place(context: &Context) -> Result<Site, Refusal> {
    let (unit, tokens) = (context.file.unit, &context.tokens);
    let (Some(first), Some(last)) = (context.statements.first(), context.statements.last()) else {
        return Err(unit.refusal(
            tokens,
            "this region is empty",
            "put the pragmas around a loop nest",
        ));
    };
    let body = first.tokens.start..last.tokens.end;
    check_edges(context, tokens)?;
    check_edges(context, &body)?;
    check_lines(context)?;
    let span = whole_lines(unit, unit.span_of_lexemes(context.lexemes()));
    let is_marked = *tokens != body;
    let lines = if is_marked { between_marks(context, &body) } else { span.clone() };

    let (mut declarations, mut edits) = (Vec::new(), Vec::new());
    for (statement, names) in context.lasting_declarations() {
        let (declaration, assignments) = take_apart(context, statement, names)?;
        declarations.push(declaration);
        edits.push((unit.span(&statement.tokens), assignments));
    }
    let directives = directives::of_region(context);
    for at in directives::among(unit, body, Demand::Companion).filter(|_| !directives.is_empty()) {
        if unit.is_boundary(at) && unit.is_boundary(at + 1) {
            edits.push((whole_lines(unit, unit.span(&(at..at + 1))), Vec::new()));
        }
    }
    let (mut original, mut copied) = (Vec::new(), lines.start);
    for (replaced, text) in edits.into_iter().sorted_by_key(|(span, _)| span.start) {
        original.extend([&unit.text[copied..replaced.start], &text].concat());
        copied = replaced.end;
    }
    original.extend(&unit.text[copied..lines.end]);
    let (definitions_at, names) = (definitions_at(context), context.file.names.clone());
    let constants = directives::constants(context, &directives);
    Ok(Site {
        span,
        definitions_at,
        declarations,
        original,
        directives,
        constants,
        names,
        ..Site::default()
    })
}

/// The text must be fit to cut at both ends of these tokens, and to move as a whole.
fn check_edges(context: &Context, tokens: &Tokens) -> Result<(), Refusal> {
    let unit = context.file.unit;
    let lexemes = unit.lexemes(tokens);
    if !unit.is_boundary(tokens.start)
        || !unit.is_boundary(tokens.end)
        || !unit.is_own(tokens.start)
    {
        let message = "the region starts or ends inside a macro";
        return Err(unit.refusal(
            tokens,
            message,
            "put `#pragma scop` and `#pragma endscop` around the whole macro",
        ));
    }

    if let Some(at) = lexemes.clone().find(|at| unit.written[*at].changes_macros()) {
        return Err(unit.refusal_at(
            at..at + 1,
            "a region cannot contain this directive",
            "move it before the region",
        ));
    }
    let region = context.lexemes();
    let mut groups = context.file.groups.iter();
    match groups.find(|it| it.meets(&region) && !it.is_within(&region) && !it.surrounds(&region)) {
        Some(group) => Err(unit.refusal_at(
            group.lexemes().start..group.lexemes().start + 1,
            "this conditional crosses the edge of the region",
            "keep it wholly inside the region, or wholly around it",
        )),
        None => Ok(()),
    }
}

/// New Fortran takes whole lines, and cannot end a loop that starts before it.
fn check_lines(context: &Context) -> Result<(), Refusal> {
    let (unit, lexemes) = (context.file.unit, context.lexemes());
    let starts_line = |at: usize| unit.written.get(at).is_none_or(|it| it.fresh_line.is_some());
    if unit.language == Language::C || starts_line(lexemes.start) && starts_line(lexemes.end) {
        return Ok(());
    }
    let help = "give it lines of its own, and each `do` its own `end do`";
    Err(unit.refusal(&context.tokens, SHARED_LINE, help))
}

/// The span with the indentation before it and the line's end after it, where it has them.
fn whole_lines(unit: &Unit, span: Span) -> Span {
    let (before, after) = (&unit.text[..span.start], &unit.text[span.end..]);
    if unit.language == Language::Fortran {
        // Labels' columns and comments belong to the line.
        let is_end = |byte: &u8| *byte == b'\n';
        let start = before.iter().rposition(is_end).map_or(text_start(before), |at| at + 1);
        return start..span.end + after.iter().position(is_end).map_or(after.len(), |at| at + 1);
    }
    let line_start = before
        .iter()
        .rposition(|byte| !matches!(byte, b' ' | b'\t'))
        .filter(|at| before[*at] == b'\n');
    let line_end = [&b"\r\n"[..], b"\n"].into_iter().find(|end| after.starts_with(end));
    line_start.map_or(span.start, |at| at + 1)..span.end + line_end.map_or(0, <[u8]>::len)
}

/// All text between the pragmas, comments and skipped lines included.
fn between_marks(context: &Context, body: &Tokens) -> Span {
    let (unit, all) = (context.file.unit, &context.tokens);
    let start = whole_lines(unit, unit.span(&(all.start..body.start))).end;
    match body.end < all.end {
        true => start..whole_lines(unit, unit.span(&(body.end..all.end))).start,
        false => start..whole_lines(unit, unit.span(body)).end,
    }
}

/// The first line before the function that every build with the region has.
fn definitions_at(context: &Context) -> usize {
    let (unit, region) = (context.file.unit, context.lexemes());
    let head = unit.lexemes(&(context.function.outermost..context.function.tokens.end)).start;
    let groups = context.file.groups.iter().filter(|it| it.lexemes().contains(&head));
    let partial = groups.filter(|it| !it.surrounds(&(head..region.end)));
    let lexeme = &unit.written[partial.map(|it| it.lexemes().start).fold(head, usize::min)];
    lexeme.fresh_line.unwrap_or(lexeme.span.start).max(text_start(&unit.text))
}

/// A declaration without its initialisers and its `const`, and those initialisers as statements.
fn take_apart(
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

/// The macros and the tests of types that the region and the functions that it calls rely on.
pub fn dependencies(
    context: &Context,
    simple: &Simple,
    bindings: &Bindings,
) -> Result<(Vec<MacroUse>, Vec<String>), Refusal> {
    let (unit, program, region) = (context.file.unit, context.file.program, context.lexemes());
    let is_size = |form: &Form| matches!(form, Form::Size(name) if bindings.sizes.contains_key(name) && unit.macros.contains(name));
    let sizes = simple.body.nodes().filter(|node| is_size(&node.form));
    let sizes: HashSet<_> = sizes.map(|node| unit.lexemes(&node.tokens).start).collect();
    let called = simple.called.iter().filter_map(|name| program.function(name));
    let (mut macros, mut tests) = (BTreeSet::new(), Vec::new());
    if let Some(ty) = simple.body.nodes().find_map(|node| node.ty.plain_char()) {
        let not = if ty.is_signed() { "!" } else { "" };
        macros.insert(MacroUse::Conditional(format!("{not}defined(__CHAR_UNSIGNED__)")));
    }
    let called = called.map(|function| (&function.tokens, unit.lexemes(&function.tokens)));
    for (tokens, lexemes) in called.chain([(&context.tokens, region.clone())]) {
        // Macros are tested at the region, which has not seen the definitions that follow it.
        if let Some(at) = (region.end..lexemes.end).find(|at| unit.written[*at].changes_macros())
            && unit.calls.range(lexemes.clone()).next().is_some()
        {
            let message =
                "this directive stands between the region and the end of a function that it calls";
            return Err(unit.refusal_at(
                at..at + 1,
                message,
                "define that function before the region",
            ));
        }
        let groups =
            context.file.groups.iter().filter(|it| it.meets(&lexemes) && !it.surrounds(&region));
        macros.extend(groups.map(|group| MacroUse::Conditional(group.outcome(unit))));
        let calls = unit
            .calls
            .range(lexemes)
            .filter(|(at, _)| unit.reached.contains(at) && !sizes.contains(at));
        for (&at, call) in calls {
            let Some(stringized) = call.stringized.clone() else {
                let message = "Tilewright cannot follow this macro, which has a directive among its arguments";
                return Err(unit.refusal_at(at..call.end, message, "write out what it expands to"));
            };
            macros.insert(MacroUse::Expansion { call: call.text.clone(), stringized });
        }
        for (at, fact) in program.facts(tokens) {
            if let Some(name) =
                fact.names.iter().find(|name| !program.is_visible(name, context.tokens.start))
            {
                let message = format!(
                    "this relies on `{}`, which is not in scope before the region",
                    name.name
                );
                return Err(unit.refusal(
                    &(at..at + 1),
                    message,
                    "spell out the type or the value",
                ));
            }
            tests.push(fact.test);
        }
    }
    Ok((macros.into_iter().collect(), tests.into_iter().unique().collect()))
}
