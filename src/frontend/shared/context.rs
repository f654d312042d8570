//! What the code around a region says of its variables.

use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use itertools::Itertools;

use super::conditional::{self, Group};
use super::program::{Function, Program};
use super::syntax::{Declared, Form, Node, Role, Shape, Statement, Symbol};
use super::unit::{Tokens, Unit};
use super::usage::{Mention, Usage};
use crate::toolchain::Toolchain;

/// What all regions of a file share.
pub struct File<'a> {
    /// Its tokens.
    pub unit: &'a Unit,
    /// Its declarations.
    pub program: &'a dyn Program,
    /// Its `#if` groups.
    pub groups: Vec<Group>,
    /// As [`crate::ir::Site::names`].
    pub names: Arc<BTreeSet<String>>,
    /// Whether the flags make signed overflow wrap.
    pub signed_wraps: bool,
    usage: Usage,
}

impl<'a> File<'a> {
    /// Indexes a program.
    pub fn new(program: &'a dyn Program, toolchain: &Toolchain) -> Self {
        let unit = program.unit();
        let wraps = |flag| flag == "-fwrapv" || flag == "-fno-strict-overflow";
        Self {
            unit,
            program,
            groups: conditional::groups(unit),
            names: Arc::new(unit.names()),
            signed_wraps: toolchain.flags.iter().any(wraps),
            usage: Usage::new(unit),
        }
    }

    /// The mentions of a name in a function.
    pub fn mentions(&self, name: &str, function: &Function) -> &[Mention] {
        self.usage.of(name, self.unit.lexemes(&function.tokens))
    }

    fn declared_at(&self, symbol: &Symbol) -> usize {
        self.unit.lexemes(&(symbol.at..symbol.at + 1)).start
    }

    /// Whether a variable that `function` sees seems to keep its first value. Callers test it.
    pub fn seems_fixed(&self, symbol: &Symbol, function: &Function) -> bool {
        let is_local = function.tokens.contains(&symbol.at);
        let end = if is_local { self.unit.lexemes(&function.tokens).end } else { usize::MAX };
        let later = self.usage.of(&symbol.name, self.declared_at(symbol) + 1..end);
        !later.iter().any(|mention| mention.assigns || mention.escapes)
    }

    /// The constant that a variable starts as, and seems to keep.
    pub fn constant(&self, symbol: &Symbol, function: &Function) -> Option<i128> {
        symbol.initial.filter(|_| self.seems_fixed(symbol, function))
    }

    /// The constant that every call in the file passes for a parameter.
    pub fn passed(&self, parameter: &Symbol, function: &Function) -> Option<i128> {
        let position = function.parameters().iter().position(|it| it.id == parameter.id)?;
        let name = &function.symbol.name;
        let mentions = self.usage.of(name, 0..usize::MAX).iter();
        let functions = self.program.functions();
        let around = |mention: &Mention| {
            functions.partition_point(|it| self.unit.lexemes(&it.tokens).end <= mention.lexeme)
        };
        let callers = mentions.map(around).dedup().filter_map(|at| functions.get(at));
        let values = callers.flat_map(|caller| {
            let nodes = self.program.body(caller).nodes();
            let calls = nodes.filter(|node| matches!(&node.form, Form::Call(it) if it == name));
            let value = |it: &Node| it.constant.or_else(|| self.constant(it.as_name()?, caller));
            calls.map(move |call| call.operands.get(position).and_then(value))
        });
        values.dedup().exactly_one().ok()?.filter(|_| self.seems_fixed(parameter, function))
    }
}

/// A region in its function.
#[derive(Clone)]
pub struct Context<'a> {
    /// The file.
    pub file: &'a File<'a>,
    /// The function.
    pub function: &'a Function,
    /// The name that a pragma gives it, or else the function's.
    pub name: &'a str,
    /// Its statements.
    pub statements: &'a [Statement],
    /// Their tokens, and those of the pragmas that mark them.
    pub tokens: Tokens,
    /// The token after the block that it stands in.
    pub block_end: usize,
    /// Where each loop around it starts, outermost first.
    pub loops: Vec<usize>,
}

impl Context<'_> {
    /// The written lexemes of the region, pragmas included. One without marks takes in what may be
    /// its first loop's pragma in another build: a conditional around pragmas, or an empty macro.
    pub fn lexemes(&self) -> Range<usize> {
        let unit = self.file.unit;
        let own = unit.lexemes(&self.tokens);
        if self.statements.first().is_none_or(|first| first.tokens.start != self.tokens.start) {
            return own;
        }
        let gap = unit.lexemes(&(0..self.tokens.start)).end..own.start;
        let has_only_pragmas = |lexemes: &Range<usize>| {
            unit.written[lexemes.clone()]
                .iter()
                .all(|it| it.directive().is_some() && !it.changes_macros())
        };
        let groups = self.file.groups.iter().map(Group::lexemes);
        let groups = groups.filter(|it| gap.contains(&it.start) && has_only_pragmas(it));
        let calls = unit
            .calls
            .range(gap.start.min(own.start)..own.start)
            .filter(|(at, _)| unit.reached.contains(at));
        let before =
            groups.chain(calls.map(|(at, call)| *at..call.end)).sorted_by_key(|it| it.start);
        before.rfold(own.start, |start, it| if it.end >= start { it.start } else { start })..own.end
    }

    /// The region's own declarations that name something which later code mentions.
    pub fn lasting_declarations(&self) -> impl Iterator<Item = (&Statement, &[Declared])> {
        let later = self.lexemes().end..self.file.unit.lexemes(&(0..self.block_end)).end;
        let lasts =
            move |name: &Declared| !self.file.usage.of(&name.symbol.name, later.clone()).is_empty();
        self.statements.iter().filter_map(move |statement| match &statement.shape {
            Shape::Declaration(names) if names.iter().any(&lasts) => Some((statement, &names[..])),
            _ => None,
        })
    }

    /// Whether the region declares the symbol, and nothing after it uses that declaration.
    pub fn is_own(&self, symbol: &Symbol) -> bool {
        self.tokens.contains(&symbol.at) && !self.can_name(symbol)
    }

    /// Whether new code in the region's place can name the symbol.
    pub fn can_name(&self, symbol: &Symbol) -> bool {
        let mut lasting = self.lasting_declarations().flat_map(|(_, names)| names);
        match lasting.find(|name| name.symbol.name == symbol.name) {
            Some(name) => name.symbol.id == symbol.id,
            None => self.file.program.is_visible(symbol, self.tokens.start),
        }
    }

    /// Whether a pointer may lead to the variable.
    pub fn is_reachable(&self, symbol: &Symbol) -> bool {
        let mentions = self.file.mentions(&symbol.name, self.function);
        let is_number = symbol.ty.arithmetic().is_some();
        // `&p[i]` and `&p->x` take nothing of `p`, but are not told apart from `&p`.
        matches!(symbol.role, Role::Static | Role::Shared)
            || symbol.role == Role::Automatic
                && (mentions.iter().any(|mention| mention.escapes)
                    || !is_number && symbol.ty.element().is_none())
    }

    /// Whether anything may read what the region leaves in a variable of its own. One that the
    /// region always `resets` before it reads it passes nothing to the region's next run.
    pub fn outlives(&self, symbol: &Rc<Symbol>, resets: bool) -> bool {
        let (file, region) = (self.file, self.lexemes());
        if self.is_reachable(symbol) || self.tokens.contains(&symbol.at) {
            return true;
        }
        let jumps = self.function.has_targets || !file.mentions("goto", self.function).is_empty();
        let repeats_from = match jumps {
            true => Some(symbol.at),
            false => self.loops.iter().copied().find(|start| *start > symbol.at),
        };
        if repeats_from.is_some() && !resets {
            return true;
        }
        let declared = file.declared_at(symbol);
        let mentions = file.mentions(&symbol.name, self.function).iter().map(|it| it.lexeme);
        let mut outside = mentions.filter(|lexeme| !region.contains(lexeme));
        if symbol.ty.arithmetic().is_none() {
            // Any other mention of an array may leave a pointer to it.
            return file.unit.calls.contains_key(&declared) || outside.any(|it| it != declared);
        }
        let from = repeats_from.map_or(region.end, |at| file.unit.lexemes(&(at..at + 1)).start);
        let mut later = outside.filter(|lexeme| *lexeme >= from && *lexeme != declared).peekable();
        let resetting = if jumps || later.peek().is_none() {
            Vec::new()
        } else {
            self.other_loops_over(symbol)
        };
        later.any(|lexeme| !resetting.iter().any(|lexemes| lexemes.contains(&lexeme)))
    }

    /// The loops apart from the region that start by setting a variable of this name.
    fn other_loops_over(&self, symbol: &Symbol) -> Vec<Range<usize>> {
        let unit = self.file.unit;
        let resets = |Statement { shape, tokens, .. }: &&Statement| {
            matches!(shape, Shape::For(header) if header.counters().any(|it| it.name == symbol.name))
                && !tokens.contains(&self.tokens.start)
                && unit.is_boundary(tokens.start)
                && unit.is_boundary(tokens.end)
        };
        let parts = self.file.program.body(self.function).parts();
        parts.into_iter().filter(resets).map(|it| unit.lexemes(&it.tokens)).collect()
    }
}
