//! Directives in the source, taken as the steps of a recipe: `pragma` reads Clang's and OpenMP's,
//! and `hslot` HSLOT's. Both work through `nest` and `moves`.

mod clause;
mod copies;
mod hslot;
mod moves;
mod nest;
mod pragma;

use itertools::Itertools;

use self::nest::Nest;
use super::error::{Error, Problem};
use super::words::words;
use super::{Proposal, Setup};
use crate::ir::Directive;
use crate::transform::Draft;

type Result<T> = std::result::Result<T, Problem>;
/// What is done with each directive in turn.
type Pass = fn(&mut Nest, &Directive) -> Result<()>;

fn refuse<T>(reason: impl Into<String>) -> Result<T> {
    Err(Problem::Step(reason.into()))
}

/// Applies each region's directives, and verifies the result. An error's span is in the source.
/// The `fixed` parameters give values to names in them. Steps that cannot be verified need
/// `unchecked`.
pub fn apply_directives(setup: &Setup, unchecked: bool) -> std::result::Result<Vec<Draft>, Error> {
    check_names(setup)?;
    let (mut drafts, mut calls) = (Vec::new(), Vec::new());
    for draft in &setup.drafts {
        let mut nest = Nest::new(Setup { drafts: vec![draft.clone()], ..setup.clone() }, unchecked);
        if let Err(problem) = follow(&mut nest, &draft.region().site.directives) {
            return Err(Error { problem, span: nest.origin.0 });
        }
        drafts.push(nest.draft());
        calls.push(nest.origins);
    }
    Proposal { drafts, calls }.verify()
}

/// Fails unless each fixed parameter is an integer, and a size or a word of some directive.
fn check_names(setup: &Setup) -> std::result::Result<(), Error> {
    let regions = setup.drafts.iter().map(Draft::region);
    let sizes =
        regions.clone().flat_map(|region| &region.parameters).map(|size| size.name.as_str());
    let directives = regions.flat_map(|region| &region.site.directives);
    let names = directives.flat_map(|each| words(&each.text)).chain(sizes).collect_vec();
    for (name, value) in &setup.fixed {
        let complaint = if !names.iter().any(|each| each.eq_ignore_ascii_case(name)) {
            format!("`{name}` is no size, and no directive mentions it")
        } else if value.parse::<i64>().is_err() {
            format!("`{name}` must be an integer, not `{value}`")
        } else {
            continue;
        };
        return Err(Error { problem: Problem::Setting(complaint), span: None });
    }
    Ok(())
}

/// HSLOT's clauses run in the text's order, once all its loops have their tags. The others run
/// from the last to the first, so the one nearest to a loop comes first.
fn follow(nest: &mut Nest, directives: &[Directive]) -> Result<()> {
    let (scripted, stacked): (Vec<_>, Vec<_>) =
        directives.iter().partition(|each| each.text.starts_with("hslot"));
    let passes: [(_, Pass); 3] = [
        (scripted.clone(), hslot::tag),
        (stacked.into_iter().rev().collect_vec(), pragma::apply),
        (scripted, hslot::apply),
    ];
    for (directives, pass) in passes {
        for directive in directives {
            nest.origin = (Some(directive.span.clone()), None);
            pass(nest, directive)?;
        }
    }
    nest.mark_unrolled()
}
