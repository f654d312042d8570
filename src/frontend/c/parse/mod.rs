//! Parsers over tokens. The compiler has accepted the file, so what they cannot read is passed
//! over, and matters only inside a region.

mod declaration;
mod expression;
mod input;
mod literal;
mod scope;
mod specifier;
mod statement;

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use self::input::Input;
use self::scope::Scopes;
use super::reference;
use crate::frontend::shared::context::Context;
use crate::frontend::shared::lex::Kind;
use crate::frontend::shared::lower::Bindings;
use crate::frontend::shared::program::{self, Fact, Function};
use crate::frontend::shared::syntax::{Statement, Symbol};
use crate::frontend::shared::unit::{Tokens, Unit};
use crate::ir::Region;

/// A translation unit's declarations. Bodies of functions are parsed when they are asked for.
pub struct Program<'a> {
    /// The tokens.
    pub unit: &'a Unit,
    functions: Vec<Function>,
    by_name: HashMap<String, usize>,
    /// For each opening bracket the token after its partner, and for any other token the next.
    after: Vec<usize>,
    scopes: RefCell<Scopes>,
    facts: RefCell<BTreeMap<usize, Fact>>,
}

impl<'a> Program<'a> {
    /// Reads everything at file scope.
    pub fn new(unit: &'a Unit) -> Self {
        let mut program = Self {
            unit,
            functions: Vec::new(),
            by_name: HashMap::new(),
            after: match_brackets(unit),
            scopes: RefCell::default(),
            facts: RefCell::default(),
        };
        program.functions = program.read_file_scope();
        let names = program.functions.iter().map(|function| function.symbol.name.clone());
        program.by_name = names.zip(0..).collect();
        program
    }

    fn read_file_scope(&self) -> Vec<Function> {
        let mut functions = Vec::new();
        let mut input = Input::new(self, 0);
        while input.token().is_some() {
            let start = input.at;
            while input.token().is_some_and(|token| token.kind == Kind::Directive) {
                input = input.next();
            }
            input = match declaration::declaration(input) {
                Ok((rest, mut names)) if rest.is("{") => {
                    let (opening, tokens) = (rest.at, start..rest.skip().at);
                    let symbol =
                        names.pop().filter(|_| self.unit.is_own(opening)).map(|it| it.symbol);
                    let body = OnceCell::new();
                    functions.extend(symbol.map(|symbol| Function {
                        symbol,
                        tokens,
                        outermost: start,
                        opening,
                        has_targets: false,
                        body,
                    }));
                    rest.skip()
                }
                Ok((rest, _)) => rest,
                Err(_) => input.skip_statement(),
            };
        }
        functions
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
        self.by_name.get(name).map(|&at| &self.functions[at])
    }

    fn defines_main(&self) -> bool {
        self.by_name.contains_key("main")
    }

    fn body<'f>(&self, function: &'f Function) -> &'f Statement {
        function.body.get_or_init(|| {
            let mark = self.scopes.borrow_mut().open();
            for parameter in function.parameters() {
                self.scopes.borrow_mut().declare(parameter.clone(), function.opening);
            }
            let (rest, body) = statement::statement(Input::new(self, function.opening));
            self.scopes.borrow_mut().close(mark, rest.at);
            body
        })
    }

    fn lookup(&self, name: &str, at: usize) -> Option<Rc<Symbol>> {
        self.scopes.borrow().lookup(name, at)
    }

    fn is_visible(&self, symbol: &Symbol, at: usize) -> bool {
        self.lookup(&symbol.name, at).is_some_and(|found| found.id == symbol.id)
    }

    fn facts(&self, tokens: &Tokens) -> Vec<(usize, Fact)> {
        self.facts.borrow().range(tokens.clone()).map(|(at, fact)| (*at, fact.clone())).collect()
    }

    fn complete(&self, region: &mut Region, _: &Context, body: &Statement, bindings: &Bindings) {
        region.site.type_tests.extend(bindings.tests.iter().cloned());
        region.site.reference = reference::print(body, region, bindings);
    }
}

fn match_brackets(unit: &Unit) -> Vec<usize> {
    let mut after: Vec<_> = (1..=unit.tokens.len()).collect();
    let mut open = Vec::new();
    for (at, token) in unit.tokens.iter().enumerate() {
        match token.text.as_str() {
            "(" | "[" | "{" => open.push(at),
            ")" | "]" | "}" => open.pop().into_iter().for_each(|opening| after[opening] = at + 1),
            _ => {}
        }
    }
    after
}
