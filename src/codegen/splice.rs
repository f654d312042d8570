//! Puts kernels into the user's file.

use itertools::Itertools;

use super::c::Helpers;
use super::entry::{guarded, watched};
use super::{comment, fortran};
use crate::ir::{FortranSite, MacroUse, Region, Routine, Storage};

/// The file with each region replaced by a call of its kernel, which falls back on the user's nest.
pub fn splice(text: &[u8], kernels: &[(&Region, Routine)]) -> Vec<u8> {
    let first_line = text.split_inclusive(|&byte| byte == b'\n').next().unwrap_or_default();
    let line_end = if first_line.ends_with(b"\r\n") { "\r\n" } else { "\n" };
    let lines = |new: &str| new.replace('\n', line_end).into_bytes();
    let break_after = |before: &[u8]| match before {
        [] | [.., b'\n'] => Vec::new(),
        _ => lines("\n"),
    };
    let mut edits = Vec::new();
    for (region, kernel) in kernels {
        let site = &region.site;
        let heading =
            comment(region, &format!("Written by Tilewright for region {}.", region.name));
        let indent = indentation(&site.original);
        let (definitions, [before, after]) = match &site.fortran {
            Some(FortranSite { form, .. }) => (
                form.lay_out(&(heading + kernel.definitions.as_str())),
                fortran::surround(region, &kernel.entry, *form),
            ),
            None => {
                let helpers = Helpers::new(site.names.iter());
                let call = call(region, kernel, &helpers, &indent);
                let definitions = format!("{heading}{}{}", helpers.text(), kernel.definitions);
                (definitions, [call, format!("{indent}}} }}\n")])
            }
        };
        edits.push((site.definitions_at..site.definitions_at, lines(&(definitions + "\n"))));
        let declare = |line: &Vec<u8>| [indent.as_bytes(), line, line_end.as_bytes()].concat();
        let replacement = [
            site.declarations.iter().flat_map(declare).collect(),
            lines(&before),
            site.original.clone(),
            break_after(&site.original),
            lines(&after),
        ];
        edits.push((site.span.clone(), replacement.concat()));
    }
    let (mut spliced, mut copied) = (Vec::new(), 0);
    for (span, replacement) in edits.into_iter().sorted_by_key(|(span, _)| span.start) {
        spliced.extend(&text[copied..span.start]);
        spliced.extend(break_after(&spliced));
        spliced.extend(replacement);
        copied = span.end;
    }
    spliced.extend(&text[copied..]);
    spliced
}

/// The blanks before the first line of code.
fn indentation(text: &[u8]) -> String {
    let is_code = |line: &&[u8]| !matches!(line.trim_ascii_start(), [] | [b'#' | b'/', ..]);
    let line = text.split(|&byte| byte == b'\n').find(is_code).unwrap_or_default();
    line.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).map(|&byte| byte as char).collect()
}

/// The lines before the user's nest. The outer braces keep a following `else` from the new `if`.
fn call(region: &Region, kernel: &Routine, helpers: &Helpers, indent: &str) -> String {
    let (mut tests, mut conditionals) = (Vec::new(), Vec::new());
    for used in &region.site.macros {
        match used {
            MacroUse::Expansion { call, stringized } => {
                let spell = helpers.define("spell", || {
                    "#define $quote(...) #__VA_ARGS__\n#define @(...) $quote(__VA_ARGS__)".into()
                });
                tests.push(format!("!__builtin_strcmp({spell}({call}), {stringized})"));
            }
            MacroUse::Conditional(condition) => conditionals.push(condition),
            MacroUse::Digits(_) => unreachable!("C has type tests for its sizes"),
        }
    }
    tests.extend(region.site.type_tests.iter().cloned());

    let sizes = region.parameters.iter().map(|parameter| format!("(long)({})", parameter.spelling));
    let arguments = region.arguments().map(|(_, variable)| match variable.storage {
        Storage::Invariant => variable.spelling.clone(),
        Storage::Scalar => format!("&{}", variable.spelling),
        _ => format!("(void *){}", variable.spelling),
    });
    let watched = watched(region);
    let spots = watched.iter().map(|it| format!("(unsigned long)&{0}, sizeof {0}", it.lvalue));
    let entry = guarded(&kernel.entry, region);
    tests.push(format!("{entry}({})", sizes.chain(arguments).chain(spots).join(", ")));

    let mut test = format!("{indent}if (!({}))\n", tests.join(&format!(" &&\n{indent}      ")));
    if !conditionals.is_empty() {
        test = format!("#if {}\n{test}#endif\n", conditionals.iter().join(" && "));
    }
    let comment = "/* The optimised nest, or the original where its assumptions fail. */";
    format!("{indent}{{ {comment}\n{test}{indent}{{\n")
}
