//! The C front end.
//!
//! `preprocess` and `parse` give syntax trees, and `find` the regions in them. Each region goes
//! through `simplify` and `lower`, and `site` says how to put new code in its place.

mod build;
mod conditional;
mod context;
mod find;
mod increments;
mod inline;
mod lex;
mod library;
mod lower;
mod obstacle;
mod parse;
mod preprocess;
mod reference;
mod simplify;
mod site;
mod spell;
mod syntax;
#[cfg(test)]
mod tests;
mod types;
mod unit;
mod usage;

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::path::Path;

use self::context::{Context, File};
use self::parse::Program;
use super::{Error, Refusal, Source};
use crate::ir::{Region, Site, unused_name};
use crate::toolchain::Toolchain;

/// A constant from here on is taken for a size, which another build may change.
const LEAST_SIZE: i64 = 32;

/// As [`super::read_nests`].
pub fn read(
    path: &Path,
    text: Vec<u8>,
    toolchain: &Toolchain,
    function: Option<&str>,
    nests: &[RangeInclusive<usize>],
) -> Result<Source, Error> {
    let unit = preprocess::preprocess(path, text, toolchain)?;
    let program = Program::new(&unit);
    let file = File::new(&program, toolchain);
    let mut regions = find::regions(&file, function, nests);
    if regions.is_empty() {
        let with_loops = program.functions.iter().filter(|it| program.body(it).has_loop());
        let (path, functions) =
            (path.into(), with_loops.map(|it| it.symbol.name.clone()).collect());
        return Err(match function {
            Some(name) => Error::NoFunction { path, name: name.into(), functions },
            None => Error::NoRegion { path, functions },
        });
    }
    let mut taken = HashSet::new();
    for region in regions.iter_mut().flatten() {
        region.name = unused_name(&region.name, |name| taken.contains(name));
        taken.insert(region.name.clone());
    }
    let defines_main = program.function("main").is_some();
    Ok(Source { path: path.into(), text: unit.text.clone(), regions, defines_main })
}

fn region(context: &Context) -> Result<Region, Refusal> {
    let site = site::place(context)?;
    let simple = simplify::simplify(context)?;
    let (mut region, bindings) = lower::lower(context, &simple.body)?;
    simple.check_threads(context, &region)?;
    let (macros, facts) = site::dependencies(context, &simple, &bindings)?;
    let reference = reference::print(&simple.body, &region, &bindings);
    region.site = Site {
        macros,
        type_tests: [facts, bindings.tests].concat(),
        exposed: bindings.exposed,
        sealed: bindings.sealed,
        reference,
        blocks: std::mem::take(&mut region.site.blocks),
        ..site
    };
    Ok(region)
}
