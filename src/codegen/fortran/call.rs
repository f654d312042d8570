//! Calls of kernels: from the user's code, and from an entry that picks among several.

use itertools::Itertools;

use super::lines::{Lines, conditional, construct, declarations, joined};
use super::names::Namer;
use super::procedure::{define, entry_name, forward, generic, interface, unchecked_interface};
use crate::codegen::dispatch::Case;
use crate::codegen::entry::watched;
use crate::ir::{MacroUse, Region, Routine, Storage};
use crate::toolchain::SourceForm;

/// The text that goes before the user's nest and after it, so that it runs only if `entry` declines.
pub fn surround(region: &Region, entry: &str, form: SourceForm) -> [String; 2] {
    let namer = Namer::new(region);
    let done = namer.reserved("done");
    let indent = indentation(&region.site.original, form);
    let lay_out = |depth: usize, lines: Lines| {
        let blanks = " ".repeat(indent + 2 * depth);
        form.lay_out(&joined(lines.into_iter().map(|line| format!("{blanks}{line}")).collect()))
    };
    let (values, call) = call(entry, &namer);
    let mut text = lay_out(0, vec!["block".into()]);
    let comment = "! The optimised nest, or the original where its assumptions fail.".into();
    let flag = vec![format!("logical :: {done}"), format!("{done} = .true.")];
    text += &lay_out(1, [vec![comment], unchecked_interface(entry, &namer), values, flag].concat());
    for used in &region.site.macros {
        let (function, call, rest) = match used {
            MacroUse::Conditional(condition) => {
                let lines =
                    [format!("#if !({condition})"), format!("{done} = .false."), "#endif".into()];
                text += &lay_out(1, lines.into());
                continue;
            }
            MacroUse::Expansion { call, stringized } => {
                ("adjustl", call, format!(") == {stringized}"))
            }
            MacroUse::Digits(name) => ("verify", name, ", ' 0123456789') == 0".into()),
        };
        // The preprocessor does not see that a line of its own is inside a character constant.
        let head = lay_out(1, vec![format!("if ({done}) {done} = {function}(")]);
        text += &match form.is_fixed {
            true => {
                format!("{head}     &'\n     &{call}\n{}", continued(&format!("'{rest}"), form))
            }
            false => {
                format!("{}'&\n&{call}&\n{}", head.trim_end(), continued(&format!("'{rest}"), form))
            }
        };
    }
    let tests = region.site.type_tests.iter().map(|test| format!("if ({done}) {done} = {test}"));
    text += &lay_out(1, tests.chain(conditional(&done, call)).collect());
    text += &lay_out(1, vec![format!("if (.not. {done}) then")]);
    [text, lay_out(1, vec!["end if".into()]) + lay_out(0, vec!["end block".into()]).as_str()]
}

/// The last lines of a statement, cut at the margin as they hold character constants.
fn continued(text: &str, form: SourceForm) -> String {
    let (start, end) = if form.is_fixed { ("     &", "\n") } else { ("&", "&\n") };
    let pieces = text.chars().chunks(form.line_length - start.len() - (end.len() - 1));
    pieces.into_iter().map(|piece| format!("{start}{}", String::from_iter(piece))).join(end) + "\n"
}

/// The variables that hold the values which `entry` takes, and the lines that fill them and call it.
fn call(entry: &str, namer: &Namer) -> (Lines, Lines) {
    let region = namer.region;
    let (mut locals, mut lines) = (Vec::new(), Vec::new());
    let mut hold = |ty: String, name: &str, spelling: &str| {
        let name = namer.reserved(&format!("{name}_value"));
        locals.push((ty, name.clone()));
        lines.push(format!("{name} = {spelling}"));
        name
    };
    let mut arguments = vec![namer.reserved("done")];
    let sizes = region.parameters.iter();
    arguments.extend(sizes.map(|it| hold("integer(8)".into(), &it.name, &it.spelling)));
    arguments.extend(region.arguments().map(|(_, it)| match it.storage {
        Storage::Invariant => hold(it.ty.fortran_name(), &it.name, &it.spelling),
        _ => it.spelling.clone(),
    }));
    arguments.extend(watched(region).into_iter().map(|it| it.lvalue.clone()));
    lines.push(format!("call {}({})", generic(entry), arguments.join(", ")));
    (declarations(locals), lines)
}

/// How far in from where statements start the first of these stands.
fn indentation(text: &[u8], form: SourceForm) -> usize {
    let margin = if form.is_fixed { 6 } else { 0 };
    let starts = text.split(|&byte| byte == b'\n').filter_map(|line| {
        let blanks = line.iter().take_while(|byte| **byte == b' ').count();
        line.get(blanks).filter(|first| first.is_ascii_alphabetic())?;
        blanks.checked_sub(margin)
    });
    starts.min().unwrap_or_default()
}

/// An entry that calls the kernel whose sizes are nearest by ratio.
pub fn dispatch(region: &Region, cases: &[Case]) -> Routine {
    let namer = Namer::new(region);
    let distances = cases.iter().map(|case| {
        let logarithms = case.sizes.iter().map(|(at, size)| {
            let name = namer.name(&region.parameters[*at].name);
            format!(" + abs(log(max({name}, 1_8) / {size}.0_8))")
        });
        format!("0.0_8{}", logarithms.format(""))
    });
    let mut lines =
        cases.iter().flat_map(|it| it.entry).flat_map(|it| interface(it, &namer)).collect_vec();
    lines.push(format!("{} = .false.", namer.reserved("done")));
    let calls = cases.iter().zip(1..).filter_map(|(case, number)| {
        Some([format!("case ({number})"), format!("  {}", forward(case.entry?, &namer))])
    });
    let head = format!("select case (minloc([{}], 1))", distances.format(", "));
    lines.extend(construct(head, calls.flatten().collect(), "end select"));
    let entry = entry_name(&namer);
    Routine { definitions: joined(define(&entry, &namer, lines)), entry }
}
