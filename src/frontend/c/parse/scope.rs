//! Which declaration a name refers to at each token.

use std::collections::HashMap;
use std::rc::Rc;

use crate::frontend::shared::syntax::Symbol;
use crate::frontend::shared::unit::Tokens;

/// Every declaration so far, with the tokens that can see it.
#[derive(Default)]
pub struct Scopes {
    /// By name, in the order of their first tokens.
    declarations: HashMap<String, Vec<Declaration>>,
    /// The names declared in scopes that are still open, and where.
    open: Vec<(String, usize)>,
    depth: usize,
}

struct Declaration {
    symbol: Rc<Symbol>,
    scope: Tokens,
    /// Where the declaration that this one hides starts.
    hides: Option<usize>,
}

impl Scopes {
    /// Whether no scope but the file's is open.
    pub fn at_file_scope(&self) -> bool {
        self.depth == 0
    }

    /// Opens a scope, and gives the mark that closes it.
    pub fn open(&mut self) -> usize {
        self.depth += 1;
        self.open.len()
    }

    /// Ends a scope before the token `end`.
    pub fn close(&mut self, mark: usize, end: usize) {
        self.depth -= 1;
        for (name, start) in self.open.split_off(mark) {
            let same_name = self.declarations.entry(name).or_default();
            let at = same_name.partition_point(|other| other.scope.start <= start);
            same_name[at - 1].scope.end = end;
        }
    }

    /// Makes a symbol visible from the token `start` on.
    pub fn declare(&mut self, symbol: Rc<Symbol>, start: usize) {
        let hides = self.find(&symbol.name, start).map(|hidden| hidden.scope.start);
        self.open.push((symbol.name.clone(), start));
        let same_name = self.declarations.entry(symbol.name.clone()).or_default();
        let at = same_name.partition_point(|other| other.scope.start <= start);
        let hides = hides.filter(|hidden| *hidden < start);
        same_name.insert(at, Declaration { symbol, scope: start..usize::MAX, hides });
    }

    /// What a name means at a token.
    pub fn lookup(&self, name: &str, at: usize) -> Option<Rc<Symbol>> {
        self.find(name, at).map(|found| found.symbol.clone())
    }

    fn find(&self, name: &str, at: usize) -> Option<&Declaration> {
        let same_name = self.declarations.get(name)?;
        let latest = |token: usize| {
            same_name[..same_name.partition_point(|other| other.scope.start <= token)].last()
        };
        std::iter::successors(latest(at), |inner| latest(inner.hides?))
            .find(|declaration| declaration.scope.contains(&at))
    }
}
