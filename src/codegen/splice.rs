//! Puts kernels into the user's file.

use itertools::Itertools;

use super::Kernel;
use super::c::Helpers;
use crate::ir::{MacroUse, Region, Storage};

/// The file with each region replaced by a call of its kernel, which falls back on the user's nest.
pub fn splice(text: &[u8], kernels: &[(&Region, Kernel)]) -> Vec<u8> {
    let mut edits = Vec::new();
    for (region, kernel) in kernels {
        let site = &region.site;
        let helpers = Helpers::new(site.names.iter());
        let call = call(region, kernel, &helpers);
        let definitions = format!(
            "/* Written by Tilewright for region {}. */\n{}{}\n",
            region.name,
            helpers.text(),
            kernel.definitions
        );
        edits.push((site.definitions_at..site.definitions_at, definitions.into_bytes()));
        edits.push((
            site.span.clone(),
            [&site.declarations, call.as_bytes(), &site.original, b"  }\n"].concat(),
        ));
    }
    let (mut spliced, mut copied) = (Vec::new(), 0);
    for (span, replacement) in edits.into_iter().sorted_by_key(|(span, _)| span.start) {
        spliced.extend([&text[copied..span.start], &replacement].concat());
        copied = span.end;
    }
    spliced.extend(&text[copied..]);
    spliced
}

/// The lines before the user's nest.
fn call(region: &Region, kernel: &Kernel, helpers: &Helpers) -> String {
    let (mut tests, mut conditionals) = (region.site.type_tests.clone(), Vec::new());
    for used in &region.site.macros {
        match used {
            MacroUse::Expansion { call, stringized } => {
                let spell = helpers.define("spell", || {
                    "#define $quote(...) #__VA_ARGS__\n#define @(...) $quote(__VA_ARGS__)"
                        .to_owned()
                });
                tests.push(format!("!__builtin_strcmp({spell}({call}), {stringized})"));
            }
            MacroUse::Conditional(condition) => conditionals.push(format!("({condition})")),
        }
    }
    let sizes = region.parameters.iter().map(|parameter| format!("(long)({})", parameter.spelling));
    let arguments = region.arguments().map(|(_, variable)| match variable.storage {
        Storage::Invariant => variable.spelling.clone(),
        Storage::Scalar => format!("&{}", variable.spelling),
        _ => format!("(void *)({})", variable.spelling),
    });
    tests.push(format!("{}({})", kernel.entry, sizes.chain(arguments).join(", ")));
    let test = format!("  if (!({}))\n", tests.join(" &&\n        "));
    let test = if conditionals.is_empty() {
        test
    } else {
        format!("#if {}\n{test}#endif\n", conditionals.join(" && "))
    };
    format!("  /* The optimised nest, or the original where its assumptions fail. */\n{test}  {{\n")
}
