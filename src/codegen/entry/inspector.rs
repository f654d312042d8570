//! Small nests that run on entry, and find out which cells the region is going to touch.

use std::cell::RefCell;

use itertools::Itertools;

use super::Nest;
use super::slice::{Note, Slicer};
use crate::codegen::c::Scope;
use crate::codegen::program::Program;
use crate::codegen::{Error, Result, jam, scan};
use crate::ir::{
    Access, Action, Affine, Condition, Leaf, Names, Region, Schedule, Statement, Storage, Type,
    Variable, VariableId,
};

/// Writes the inspectors of one kernel.
pub struct Inspectors<'a> {
    scope: &'a Scope<'a>,
    slicer: Slicer<'a>,
    /// Variables of the entry that notes may use, numbered on from the region's.
    extras: Vec<Variable>,
    /// The functions so far.
    pub definitions: Vec<String>,
}

impl<'a> Inspectors<'a> {
    pub fn new(scope: &'a Scope<'a>) -> Self {
        Self {
            scope,
            slicer: Slicer::new(scope.program.region),
            extras: Vec::new(),
            definitions: Vec::new(),
        }
    }

    /// Lets notes use a `long` of the entry's, or an array of them.
    pub fn share(&mut self, name: &str, storage: Storage) -> VariableId {
        let (name, spelling) = (name.into(), name.into());
        self.extras.push(Variable {
            name,
            spelling,
            ty: Type::I64,
            storage,
            outlives: true,
            distinct: true,
        });
        VariableId(self.scope.program.region.variables.len() + self.extras.len() - 1)
    }

    /// The call of a nest that runs `note` wherever the statement makes an access to `array`.
    pub fn call(&mut self, array: VariableId, statement: usize, note: Note) -> Result<String> {
        let region = self.scope.program.region;
        let sliced = self.slicer.slice(statement, note);
        let sliced = sliced.ok_or_else(|| Error::MayOverlap(region[array].spelling.clone()))?;
        let inspector = self.region(sliced)?;
        let mut program = Program::new(&inspector, &inspector.schedule);
        let loops = scan::scan(&program)?;
        let code = jam::expand(&mut program, &loops)?;
        let mentions = RefCell::default();
        let scope = Scope { program: &program, mentions: &mentions, ..self.scope.clone() };
        let name = format!("{}_inspect{}", region.name, self.definitions.len() + 1);
        let nest = Nest::new(scope.helpers.reserved(&name), &code, &scope);

        let sizes = nest.parameters.iter().map(|&number| self.scope.parameter(number));
        let arguments = nest.variables.iter().map(|&id| {
            let (variable, ty) = (&inspector[id], inspector[id].ty.c_name());
            match region.variables.get(id.0).map(|own| &own.storage) {
                None if variable.storage == Storage::Scalar => format!("&{}", variable.name),
                None => variable.name.clone(),
                Some(Storage::Local { .. }) => format!("&({ty}){{0}}"),
                Some(Storage::Scalar) => format!("&({ty}){{*({ty} *){}}}", self.scope.variable(id)),
                Some(_) => self.scope.variable(id),
            }
        });
        let call = format!("{}({});", nest.name, sizes.chain(arguments).join(", "));
        self.definitions.push(nest.text);
        Ok(call)
    }

    /// A region of the sliced statements, without the loops that would only repeat them.
    fn region(&self, sliced: Vec<(usize, Vec<Action>)>) -> Result<Region> {
        let whole = self.scope.program.region;
        let (mut statements, mut leaves) = (Vec::new(), Vec::<Leaf>::new());
        for (at, (number, actions)) in sliced.iter().enumerate() {
            let shared_with = |other: Option<usize>| {
                other
                    .and_then(|it| sliced.get(it))
                    .map_or(0, |it| whole.schedule.shared(it.0, *number))
            };
            let (before, after) = (shared_with(at.checked_sub(1)), shared_with(Some(at + 1)));
            let leaf = &whole.schedule.leaves[*number];
            let carries = |action: &Action| {
                let written = action.references().into_iter().filter(|it| it.writes);
                let mut storages =
                    written.filter_map(|it| whole.variables.get(it.access.variable.0));
                storages.any(|it| !matches!(it.storage, Storage::Local { depth, .. } if depth == leaf.depth()))
            };
            let matters = |level: &usize| {
                let uses = |action: &Action| {
                    action.expressions().iter().any(|it| it.uses(*level))
                        || action.references().iter().any(|it| it.access.uses(*level))
                };
                *level < before.max(after) || actions.iter().any(|it| carries(it) || uses(it))
            };
            let kept = (0..leaf.depth()).filter(matters).collect_vec();
            let order = kept_first(&kept, leaf.depth());
            let domain = match kept.len() == leaf.depth() {
                true => leaf.domain.clone(),
                false => leaf.domain.substitute(&order).project(kept.len())?,
            };
            for (position, action) in actions.iter().enumerate() {
                leaves.push(Leaf {
                    number: leaves.len(),
                    statement: leaves.len(),
                    loops: kept.iter().map(|level| leaf.loops[*level].clone()).collect(),
                    shared: if position == 0 { before } else { kept.len() },
                    domain: domain.clone(),
                    counters: leaf.counters.iter().map(|it| it.substitute(&order)).collect(),
                    copies: Vec::new(),
                });
                statements.push(Statement {
                    action: action.clone(),
                    ..whole.statements[*number].clone()
                });
            }
        }
        let mut variables = [&whole.variables[..], &self.extras].concat();
        for local in variables.iter_mut().filter(|it| matches!(it.storage, Storage::Local { .. })) {
            local.storage = Storage::Scalar;
        }
        let schedule = Schedule { leaves, known: Condition::TRUE, unchecked: Vec::new() };
        Ok(Region { variables, statements, schedule, ..whole.clone() })
    }
}

/// What each of `depth` levels becomes when the `kept` ones are moved before the others.
pub fn kept_first(kept: &[usize], depth: usize) -> Vec<Affine> {
    let order = kept.iter().copied().chain((0..depth).filter(|level| !kept.contains(level)));
    order.enumerate().sorted_by_key(|(_, old)| *old).map(|(new, _)| Affine::level(new)).collect()
}

/// The accesses of each statement to an array, in groups that `key` gives.
pub fn groups<K: Ord + std::hash::Hash>(
    region: &Region,
    array: VariableId,
    key: impl Fn(usize, &Access) -> K,
) -> Vec<(usize, K, Vec<&Access>)> {
    let by_statement = region.statements.iter().enumerate().flat_map(|(number, statement)| {
        let accesses = statement.action.references().into_iter().map(|it| it.access);
        let own = accesses.filter(|it| it.variable == array).unique();
        let grouped = own.into_group_map_by(|access| key(number, access)).into_iter();
        grouped.sorted_by(|a, b| a.0.cmp(&b.0)).map(move |(key, group)| (number, key, group))
    });
    by_statement.collect()
}
