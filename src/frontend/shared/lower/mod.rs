//! Lowers a simplified region to the IR.
//!
//! One walk over the statements builds everything, with a stand-in for each access, since an
//! array's shape depends on all its subscripts. `finish` then settles the shapes. A walk that
//! finds it has assumed too much, such as that a size can stay symbolic, starts again.

mod cell;
mod compact;
mod condition;
mod finish;
mod loops;
mod number;
mod outside;
mod statement;
mod value;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use self::cell::{Object, Use};
use self::loops::OpenLoop;
use self::number::Known;
use self::outside::Size;
use super::context::Context;
use super::syntax::{Shape, Statement};
use super::types::CType;
use super::unit::Tokens;
use crate::frontend::Refusal;
use crate::frontend::final_value::Exit;
use crate::frontend::requirement::{Reach, Sizes, Solver};
use crate::ir::{self, Action, Affine, Condition, Expr, Leaf, Region, Type};
use crate::isl;

type Result<T> = std::result::Result<T, Refusal>;

/// How the names in a region's syntax relate to its IR.
#[derive(Default)]
pub struct Bindings {
    /// The number of each parameter, by its spelling.
    pub sizes: HashMap<String, usize>,
    /// The type of each parameter.
    pub parameter_types: Vec<Type>,
    /// The values of the variables and sizes that were folded, by their spellings.
    pub constants: HashMap<String, i128>,
    /// The symbols that the region has to itself.
    pub locals: HashSet<usize>,
    /// For each argument that is an array, how it is declared.
    pub views: Vec<Option<View>>,
    /// As [`ir::Site::type_tests`], for C. Fortran's follow from its declarations alone.
    pub tests: Vec<String>,
    /// As [`ir::Site::exposed`].
    pub exposed: Vec<ir::Exposed>,
    /// As [`ir::Site::sealed`].
    pub sealed: BTreeSet<ir::VariableId>,
}

/// An array as its declaration has it.
#[derive(Clone)]
pub struct View {
    /// What its last subscript gives.
    pub cell: CType,
    /// The length of each dimension but the first.
    pub extents: Vec<Affine>,
}

/// The region, without its site.
pub fn lower(context: &Context, body: &Statement) -> Result<(Region, Bindings)> {
    let mut choices = Choices::default();
    loop {
        let mut lowering = Lowering::new(context, body, choices.clone());
        let result = lowering.statement(body).and_then(|()| lowering.finish());
        if lowering.next == choices {
            return result;
        }
        choices = lowering.next;
    }
}

/// What one walk finds out for the next, by spelling.
#[derive(Clone, Default, PartialEq)]
struct Choices {
    /// The sizes that are needed as constants.
    folded: BTreeSet<String>,
    /// The counters whose loops must leave their last value in memory, as statements see it there.
    stored: BTreeSet<String>,
}

/// The state of the walk.
struct Lowering<'a> {
    context: &'a Context<'a>,
    /// The bases of everything that the region assigns to.
    written: HashSet<(usize, String)>,
    /// The variables that are mentioned outside the loops that start by setting them.
    loose: HashSet<usize>,
    choices: Choices,
    next: Choices,

    solver: Solver,
    /// Why isl gave up, if it did.
    trouble: Option<isl::Error>,
    required: Vec<Condition>,
    /// While a loop's test is read, its needs wait here until its iterations are known.
    deferred: Option<Vec<(Reach, Condition)>>,

    sizes: Vec<Size>,
    objects: Vec<Object>,
    /// The object for each path from outside and each type of cell in it.
    passed: HashMap<(String, Type), usize>,
    /// The object that each of the region's own symbols stands for at present.
    locals: HashMap<usize, usize>,
    uses: Vec<Use>,
    bindings: Bindings,
    tested: HashSet<String>,

    /// The integers whose present values are known.
    known: HashMap<usize, Known>,
    loops: Vec<OpenLoop>,
    labels: Vec<String>,
    /// The iterations at which a new statement runs.
    domain: Condition,
    /// The part of those at which the present expression is evaluated.
    reach: Reach,
    /// What data must say for a new statement to act.
    guard: Option<Expr>,
    /// The actions so far of an `if` or a loop that stays within one statement.
    nested: Option<Vec<Action>>,

    statements: Vec<ir::Statement>,
    leaves: Vec<Leaf>,
    /// How many of the open loops were open at the last statement.
    shared: usize,
    loop_count: usize,
    /// Where the affine loops end that count with an object which is not theirs alone.
    exits: BTreeMap<usize, Vec<Exit>>,
}

impl<'a> Lowering<'a> {
    fn new(context: &'a Context<'a>, body: &Statement, choices: Choices) -> Self {
        let mut loose = HashSet::new();
        find_loose(body, &mut Vec::new(), &mut loose);
        Self {
            context,
            written: body.targets().filter_map(|target| target.base_key()).collect(),
            loose,
            next: choices.clone(),
            choices,
            solver: Solver::default(),
            trouble: None,
            required: Vec::new(),
            deferred: None,
            sizes: Vec::new(),
            objects: Vec::new(),
            passed: HashMap::new(),
            locals: HashMap::new(),
            uses: Vec::new(),
            bindings: Bindings::default(),
            tested: HashSet::new(),
            known: HashMap::new(),
            loops: Vec::new(),
            labels: Vec::new(),
            domain: Condition::TRUE,
            reach: Reach { iterations: Condition::TRUE, conditional: false },
            guard: None,
            nested: None,
            statements: Vec::new(),
            leaves: Vec::new(),
            shared: 0,
            loop_count: 0,
            exits: BTreeMap::new(),
        }
    }

    fn refuse<T>(&self, tokens: &Tokens, message: impl Into<String>, help: &str) -> Result<T> {
        Err(self.context.file.unit.refusal(tokens, message, help))
    }

    /// isl's answer. After one failure there are no more questions, and the region is refused.
    fn ask<T>(&mut self, question: impl FnOnce(&mut Solver) -> isl::Result<T>) -> Option<T> {
        if self.trouble.is_some() {
            return None;
        }
        question(&mut self.solver).map_err(|error| self.trouble = Some(error)).ok()
    }

    fn check_isl(&self, tokens: &Tokens) -> Result<()> {
        let help = "simplify the bounds and conditions, or split the region";
        self.trouble.as_ref().map_or(Ok(()), |error| self.refuse(tokens, error.to_string(), help))
    }

    /// Has the entry test see to it that `need` holds here, unless it then would never pass.
    fn require(&mut self, need: Condition) -> Option<()> {
        let reach = self.reach.clone();
        match &mut self.deferred {
            Some(deferred) => deferred.push((reach, need)),
            None => {
                let required = self.ask(|solver| solver.require(&reach, &need, Sizes::Any))??;
                self.required.extend((required != Condition::TRUE).then_some(required));
            }
        }
        Some(())
    }

    /// The answer to a reading as affine, with what it requires, which is not yet asked for.
    fn attempt<T>(
        &mut self,
        reading: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Option<(T, Vec<Condition>)> {
        let mark = self.required.len();
        let answer = reading(self);
        let required = self.required.split_off(mark);
        Some((answer?, required))
    }

    /// The answer to a reading as affine. One that fails requires nothing.
    fn commit<T>(&mut self, reading: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let (answer, required) = self.attempt(reading)?;
        self.required.extend(required);
        Some(answer)
    }

    /// Does something that is evaluated only within `reach`.
    fn within<T>(&mut self, reach: Reach, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.reach, reach);
        let result = work(self);
        self.reach = outer;
        result
    }

    /// Does something that is evaluated only where `test` holds.
    fn under<T>(&mut self, test: &Condition, work: impl FnOnce(&mut Self) -> T) -> T {
        self.within(self.reach.under(test), work)
    }
}

fn find_loose(statement: &Statement, set: &mut Vec<usize>, loose: &mut HashSet<usize>) {
    let outer = set.len();
    if let Shape::For(header) = &statement.shape {
        for counter in header.counters() {
            loose.extend(set.contains(&counter.id).then_some(counter.id));
            set.push(counter.id);
        }
    }
    let names = statement.expressions().into_iter().flat_map(|node| node.names());
    loose.extend(names.map(|symbol| symbol.id).filter(|id| !set.contains(id)));
    statement.inner.iter().for_each(|inner| find_loose(inner, set, loose));
    set.truncate(outer);
}
