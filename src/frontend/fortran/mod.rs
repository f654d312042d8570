//! The Fortran front end.
//!
//! `preprocess` gives the tokens and the compiler's `listing` of the declarations, and `outline` the
//! procedures. `read` turns their statements into the trees that C has too: subscripts are reversed
//! and counted from zero, and sections become loops.

mod complete;
mod lex;
mod lines;
mod listing;
mod obstacle;
mod outline;
mod preprocess;
mod read;
mod reference;
mod term;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use self::listing::Listing;
pub use self::preprocess::preprocess;
use super::shared::context::Context;
use super::shared::lower::Bindings;
use super::shared::program::{self, Fact, Function};
use super::shared::syntax::{Node, Statement, Symbol};
use super::shared::unit::{Tokens, Unit};
use crate::ir::Region;
use crate::toolchain::{SourceForm, Toolchain};

/// A parsed file.
pub struct Program<'a> {
    unit: &'a Unit,
    form: SourceForm,
    functions: Vec<Function>,
    /// What holds each of the functions, by its first token.
    places: HashMap<usize, Place>,
    defines_main: bool,
    notes: Notes,
}

struct Place {
    outermost: String,
    is_pure: bool,
}

/// What reading the statements leaves besides their trees.
#[derive(Default)]
struct Notes {
    /// The tests that each token was read by, in the order that they can be evaluated in.
    tests: BTreeMap<usize, Vec<String>>,
    /// The integer constants that each pragma names, by its token.
    constants: BTreeMap<(usize, String), i64>,
    /// How many symbols there are.
    symbols: usize,
    /// The ids of those that last for one statement or one loop.
    temporaries: HashSet<usize>,
    /// By an array's id, slowest first.
    lower_bounds: HashMap<usize, Vec<Node>>,
}

impl<'a> Program<'a> {
    /// Reads every procedure.
    pub fn new(unit: &'a Unit, listing: &str, path: &Path, toolchain: &Toolchain) -> Self {
        let (listing, outlines) = (Listing::new(listing), outline::outlines(unit));
        let file = read::File::new(unit, &listing, &outlines, &toolchain.flags);
        let (mut functions, mut places, mut notes) = (Vec::new(), HashMap::new(), Notes::default());
        for at in (0..outlines.len()).filter(|at| outlines[*at].runs) {
            let (function, place) = read::procedure(&file, at, &mut notes);
            places.insert(function.tokens.start, place);
            functions.push(function);
        }
        let (form, defines_main) =
            (SourceForm::of(path, &toolchain.flags), outlines.iter().any(|it| it.is_main));
        Self { unit, form, functions, places, defines_main, notes }
    }
}

impl program::Program for Program<'_> {
    fn unit(&self) -> &Unit {
        self.unit
    }

    fn functions(&self) -> &[Function] {
        &self.functions
    }

    fn function(&self, name: &str) -> Option<&Function> {
        self.functions.iter().find(|it| it.symbol.name.eq_ignore_ascii_case(name))
    }

    fn defines_main(&self) -> bool {
        self.defines_main
    }

    fn body<'f>(&self, function: &'f Function) -> &'f Statement {
        function.body.get().expect("every body is read with its head")
    }

    fn is_visible(&self, symbol: &Symbol, at: usize) -> bool {
        symbol.at < at || !self.notes.temporaries.contains(&symbol.id)
    }

    fn facts(&self, tokens: &Tokens) -> Vec<(usize, Fact)> {
        let fact = |test: &String| Fact { test: test.clone(), names: Vec::new() };
        let tests = self.notes.tests.range(tokens.clone());
        tests.flat_map(|(at, tests)| tests.iter().map(|test| (*at, fact(test)))).collect()
    }

    fn complete(
        &self,
        region: &mut Region,
        context: &Context,
        body: &Statement,
        bindings: &Bindings,
    ) {
        complete::site(self, region, context, body, bindings);
    }
}
