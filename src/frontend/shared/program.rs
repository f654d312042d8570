//! What a language's parser tells the rest of the front end.

use std::cell::OnceCell;
use std::rc::Rc;

use super::context::Context;
use super::lower::Bindings;
use super::syntax::{Statement, Symbol};
use super::types::CType;
use super::unit::{Tokens, Unit};
use crate::ir::Region;

/// A parsed file.
pub trait Program {
    /// Its tokens.
    fn unit(&self) -> &Unit;

    /// The functions that the user's file defines, in source order. No two share a token.
    fn functions(&self) -> &[Function];

    /// The one of this name.
    fn function(&self, name: &str) -> Option<&Function>;

    /// Whether it is a whole program.
    fn defines_main(&self) -> bool;

    /// A function's block.
    fn body<'f>(&self, function: &'f Function) -> &'f Statement;

    /// What a name means at a token. Only C answers, for its typedefs and named constants.
    fn lookup(&self, _name: &str, _at: usize) -> Option<Rc<Symbol>> {
        None
    }

    /// Whether the symbol's name means it at a token.
    fn is_visible(&self, symbol: &Symbol, at: usize) -> bool;

    /// What parsing these tokens relied on, and where.
    fn facts(&self, tokens: &Tokens) -> Vec<(usize, Fact)>;

    /// Adds what is written in the language itself: the reference, and the lowering's tests.
    fn complete(
        &self,
        region: &mut Region,
        context: &Context,
        body: &Statement,
        bindings: &Bindings,
    );
}

/// A function that the user's file defines.
pub struct Function {
    /// Its name and type.
    pub symbol: Rc<Symbol>,
    /// The definition, with any pragmas before it and without the functions inside it.
    pub tokens: Tokens,
    /// The first token of the outermost definition that it is part of.
    pub outermost: usize,
    /// The first token of its block.
    pub opening: usize,
    /// Whether it has a numbered statement that something may jump to.
    pub has_targets: bool,
    /// Its block, once parsed.
    pub body: OnceCell<Statement>,
}

impl Function {
    /// Its parameters.
    pub fn parameters(&self) -> &[Rc<Symbol>] {
        match &self.symbol.ty {
            CType::Function(_, parameters) => parameters,
            _ => &[],
        }
    }
}

/// Something that the parser took from a declaration: a typedef's type, an enumerator's value.
#[derive(Clone)]
pub struct Fact {
    /// An expression that holds while it is so.
    pub test: String,
    /// The names in that expression.
    pub names: Vec<Rc<Symbol>>,
}
