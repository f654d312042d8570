//! The parts of a site that are written in Fortran.

use std::collections::HashMap;
use std::rc::Rc;

use itertools::Itertools;

use super::read::{is_logical, spell_integer};
use super::{Program, reference};
use crate::frontend::shared::context::Context;
use crate::frontend::shared::lex::lists;
use crate::frontend::shared::lower::Bindings;
use crate::frontend::shared::syntax::{Expression, Form, Statement, Symbol};
use crate::ir::{Affine, BinaryOp, FortranSite, MacroUse, Region, Storage, Type};

/// Words that let variables overlap, or last longer. No test on entry sees them.
const SHARING: &str = "pointer target equivalence associate common save";

/// Completes a region that has been lowered.
pub fn site(
    program: &Program,
    region: &mut Region,
    context: &Context,
    body: &Statement,
    bindings: &Bindings,
) {
    let unit = program.unit;
    let names = body.nodes().filter_map(Expression::as_name);
    let symbols: HashMap<&str, &Rc<Symbol>> = names.map(|it| (it.name.as_str(), it)).collect();
    let is_flag = |spelling: &str| symbols.get(spelling).is_some_and(|it| is_logical(&it.ty));

    let folded =
        bindings.constants.iter().filter(|(name, _)| !unit.macros.contains(*name)).sorted();
    let folded =
        folded.map(|(name, value)| format!("{name} == {}", spell_integer(*value, Type::I32)));
    region.site.type_tests.extend(folded);
    let sizes = bindings.sizes.keys().filter(|name| unit.macros.contains(*name)).sorted();
    region.site.macros.extend(sizes.cloned().map(MacroUse::Digits));
    let named = program.notes.constants.iter().filter(|((at, _), _)| context.tokens.contains(at));
    region.site.constants.extend(named.map(|((_, name), value)| (name.clone(), *value)));
    let shares =
        |at: usize| unit.written[at].text.split([' ', ',', ':']).any(|it| lists(SHARING, it));
    let earlier =
        context.file.groups.iter().filter(|it| it.lexemes().end <= context.lexemes().start);
    let sharing = earlier.filter(|it| it.lexemes().any(shares));
    region.site.macros.extend(sharing.map(|it| MacroUse::Conditional(it.outcome(unit))));

    let lower_bounds = region.arguments().filter_map(|(id, variable)| {
        let bounds = program.notes.lower_bounds.get(&symbols.get(&*variable.spelling)?.id)?;
        let bounds: Vec<_> = bounds.iter().map(|it| affine(it, bindings)).collect::<Option<_>>()?;
        (bounds.len() == variable.rank()).then_some((id, bounds))
    });
    let in_memory = region.arguments().filter(|(_, it)| it.storage != Storage::Invariant);
    let place = &program.places[&context.function.tokens.start];
    let is_concurrent = |start: &usize| {
        let head = unit.tokens[*start..].iter().take_while(|it| it.text != "(" && it.text != "=");
        head.last().is_some_and(|it| it.text == "concurrent")
    };
    region.site.fortran = Some(FortranSite {
        form: program.form,
        unit: place.outermost.clone(),
        is_pure: place.is_pure || context.loops.iter().any(is_concurrent),
        lower_bounds: lower_bounds.collect(),
        logicals: in_memory.filter(|(_, it)| is_flag(&it.spelling)).map(|(id, _)| id).collect(),
    });
    region.site.reference = reference::print(body, region, bindings);

    let invariants = region.variables.iter_mut().filter(|it| it.storage == Storage::Invariant);
    let parameters = region.parameters.iter_mut().map(|it| (&mut it.spelling, Type::I64));
    for (spelling, ty) in parameters.chain(invariants.map(|it| (&mut it.spelling, it.ty))) {
        if is_flag(spelling) {
            *spelling = format!("merge(1_{0}, 0_{0}, {spelling})", ty.fortran_kind());
        }
    }
}

/// A bound in terms of the region's parameters.
fn affine(bound: &Expression, bindings: &Bindings) -> Option<Affine> {
    let operand = |at: usize| affine(&bound.operands[at], bindings);
    match &bound.form {
        _ if let Some(value) = bound.constant => i64::try_from(value).ok().map(Affine::from),
        Form::Name(symbol) => bindings.sizes.get(&symbol.name).copied().map(Affine::parameter),
        Form::Binary(BinaryOp::Add) => Some(operand(0)? + operand(1)?),
        Form::Binary(BinaryOp::Subtract) => Some(operand(0)? - operand(1)?),
        _ => None,
    }
}
