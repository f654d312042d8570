//! What a region relies on that a build with other flags may change.

use std::collections::{BTreeSet, HashSet};

use itertools::Itertools;

use super::context::Context;
use super::lower::Bindings;
use super::simplify::Simple;
use super::syntax::Form;
use crate::frontend::Refusal;
use crate::ir::MacroUse;

/// The macros and the tests of types that the region and the functions that it calls rely on.
pub fn macros_and_types(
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
