//! Where a region lies in the user's text.

use itertools::Itertools;

use super::context::Context;
use super::declarations::take_apart;
use super::directives::{self, Demand};
use super::lex::text_start;
use super::unit::{Tokens, Unit};
use crate::frontend::Refusal;
use crate::ir::{Site, Span};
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
