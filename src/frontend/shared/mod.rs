//! From syntax trees to regions, for every language.
//!
//! The trees have C's types and operators, and a language's parser spells its own in those. `find`
//! finds the regions. Each goes through `simplify` and `lower`, and `site` says how to put new code
//! in its place.

pub mod build;
mod conditional;
pub mod context;
mod declarations;
pub mod directives;
pub mod find;
mod increments;
mod inline;
pub mod lex;
pub mod library;
pub mod lower;
pub mod obstacle;
mod pragmas;
pub mod program;
mod reliance;
mod simplify;
mod site;
pub mod spell;
pub mod syntax;
pub mod types;
pub mod unit;
mod usage;

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::path::Path;

use self::context::{Context, File};
use self::directives::Demand;
use self::program::Program;
use super::{Error, Refusal, Source};
use crate::ir::{Parameter, Region, Site, unused_name};
use crate::toolchain::Toolchain;

/// A constant from here on is taken for a size, which another build may change.
pub const LEAST_SIZE: i64 = 32;

/// Whether a named constant with this value is taken for a size.
pub fn is_size(value: i128) -> bool {
    (LEAST_SIZE.into()..=Parameter::LIMIT.into()).contains(&value)
}

/// As [`super::read_nests`], for a file that has been parsed.
pub fn read(
    path: &Path,
    program: &dyn Program,
    toolchain: &Toolchain,
    function: Option<&str>,
    nests: &[RangeInclusive<usize>],
) -> Result<Source, Error> {
    let mut regions = find::regions(&File::new(program, toolchain), function, nests);
    if regions.is_empty() {
        let with_loops = program.functions().iter().filter(|it| program.body(it).has_loop());
        let (path, functions) =
            (path.into(), with_loops.map(|it| it.symbol.name.clone()).collect());
        return Err(match function {
            Some(name) => Error::NoFunction { path, name: name.into(), functions },
            None => Error::NoRegion { path, functions },
        });
    }
    let mut taken = HashSet::new();
    for region in &mut regions {
        let name = region.as_mut().map_or_else(|it| it.region.as_mut(), |it| Some(&mut it.name));
        if let Some(name) = name {
            *name = unused_name(name, |name| taken.contains(name));
            taken.insert(name.clone());
        }
    }
    let unit = program.unit();
    let scope = function.and_then(|name| program.function(name)).map(|it| it.tokens.clone());
    let orders = directives::among(unit, scope.unwrap_or(0..unit.tokens.len()), Demand::Order);
    let mut unread_directives: Vec<_> = orders.map(|at| unit.span(&(at..at + 1))).collect();
    unread_directives
        .retain(|span| !regions.iter().flatten().any(|it| it.site.span.contains(&span.start)));
    let (text, defines_main) = (program.unit().text.clone(), program.defines_main());
    Ok(Source { path: path.into(), text, regions, unread_directives, defines_main })
}

fn region(context: &Context) -> Result<Region, Refusal> {
    read_region(context).map_err(|it| Refusal { region: Some(context.name.to_owned()), ..it })
}

fn read_region(context: &Context) -> Result<Region, Refusal> {
    let site = site::place(context)?;
    let simple = simplify::simplify(context)?;
    let (mut region, bindings) = lower::lower(context, &simple.body)?;
    simple.pragmas.check_threads(context, &region)?;
    let (macros, type_tests) = reliance::macros_and_types(context, &simple, &bindings)?;
    let (exposed, sealed) = (bindings.exposed.clone(), bindings.sealed.clone());
    let blocks = std::mem::take(&mut region.site.blocks);
    region.site = Site { macros, type_tests, exposed, sealed, blocks, ..site };
    context.file.program.complete(&mut region, context, &simple.body, &bindings);
    Ok(region)
}
