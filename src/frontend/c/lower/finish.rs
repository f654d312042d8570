//! Settles the shapes of arrays, drops what turned out unused, and gives out names.

use std::collections::{BTreeSet, HashMap, HashSet};

use itertools::Itertools;

use super::value::convert;
use super::{Bindings, Lowering, Result};

use crate::frontend::final_value::final_values;
use crate::frontend::requirement::{combine, parameters_in};
use crate::frontend::shape::delinearise;
use crate::ir::{
    Access, Affine, BinaryOp, Condition, Expr, ExprKind, FinalValue, Parameter, Region, Schedule,
    Site, Storage, Subscript, Term, Type, VariableId, unused_name,
};

/// The subscripts of one access.
#[derive(Clone)]
enum Settled {
    /// One for each dimension. Where there is none, the access's own is computed.
    Cell(Vec<Option<Affine>>),
    /// The access's own, combined with these extents into one.
    Flattened(Vec<Affine>),
}

impl Lowering<'_> {
    pub(super) fn finish(&mut self) -> Result<(Region, Bindings)> {
        let tokens = &self.context.tokens;
        if self.statements.is_empty() {
            return self.refuse(
                tokens,
                "this region assigns nothing",
                "put the pragmas around a loop nest",
            );
        }
        let mut settled = vec![Settled::Cell(Vec::new()); self.uses.len()];
        let by_object = (0..self.uses.len()).into_group_map_by(|at| self.uses[*at].object);
        let final_values = self.settle_counters(&by_object);
        for (object, uses) in by_object.into_iter().sorted() {
            for (at, cell) in uses.iter().zip(self.settle(object, &uses)?) {
                settled[*at] = cell;
            }
        }
        for statement in &mut self.statements {
            statement.action = statement.action.map_accesses(&|access| {
                let at = access.variable.0;
                Access {
                    variable: VariableId(self.uses[at].object),
                    subscripts: subscripts(access, &settled[at]),
                }
            });
        }
        let required = std::mem::take(&mut self.required);
        let requirement = self.ask(|_| combine(required)).unwrap_or(Condition::FALSE);
        self.check_isl(tokens)?;
        let region = Region {
            name: self.context.name.into(),
            parameters: Vec::new(),
            variables: self.objects.iter().map(|object| object.variable.clone()).collect(),
            statements: std::mem::take(&mut self.statements),
            schedule: Schedule {
                leaves: std::mem::take(&mut self.leaves),
                known: Condition::TRUE,
                unchecked: Vec::new(),
            },
            requirement,
            final_values,
            site: Site::default(),
        };
        Ok(self.compacted(region))
    }

    /// The final values of the counters that outlive the region. One that statements touch too is
    /// stored next time.
    fn settle_counters(&mut self, uses: &HashMap<usize, Vec<usize>>) -> Vec<FinalValue> {
        let mut values = Vec::new();
        for (object, exits) in std::mem::take(&mut self.exits) {
            let variable = &self.objects[object].variable;
            let mut uses = uses.get(&object).into_iter().flatten();
            if uses.any(|at| variable.outlives || !self.uses[*at].writes) {
                self.next.stored.insert(variable.spelling.clone());
            } else if variable.outlives {
                values.extend(
                    self.ask(|_| final_values(VariableId(object), &exits)).into_iter().flatten(),
                );
            }
        }
        values
    }

    fn settle(&mut self, object: usize, uses: &[usize]) -> Result<Vec<Settled>> {
        let (extents, first) = match &self.objects[object].variable.storage {
            Storage::Array { extents } if extents.is_empty() => {
                return Ok(self.settle_flat(object, uses));
            }
            Storage::Array { extents } => (extents.clone(), 1),
            Storage::Local { extents, .. } => (extents.clone(), 0),
            _ => (Vec::new(), 0),
        };
        let mut cells = Vec::new();
        let mark = self.required.len();
        for &at in uses {
            let cell = self.affine_subscripts(at);
            let inside = cell[first..].iter().zip(&extents).filter_map(|(position, extent)| {
                Some(Condition::within(0, position.as_ref()?, extent.clone() - 1))
            });
            let need = Condition::all(inside);
            if self.within(self.uses[at].reach.clone(), |it| it.require(need)).is_some() {
                cells.push(Settled::Cell(cell));
            } else if first == 0 {
                self.check_isl(&self.uses[at].tokens)?;
                let message = "this subscript leaves its array";
                return self.refuse(
                    &self.uses[at].tokens,
                    message,
                    "make the array as long as the loops need",
                );
            } else {
                // The subscripts run on from one row into the next.
                self.required.truncate(mark);
                self.objects[object].variable.storage = Storage::Array { extents: Vec::new() };
                return Ok(vec![Settled::Flattened(extents); uses.len()]);
            }
        }
        Ok(cells)
    }

    fn affine_subscripts(&mut self, at: usize) -> Vec<Option<Affine>> {
        let positions = std::mem::take(&mut self.uses[at].positions).into_iter();
        let affine = positions.map(|position| {
            let position = position?;
            let value = self.affine(&position.value)?;
            self.required.extend(position.required);
            Some(value)
        });
        affine.collect()
    }

    fn settle_flat(&mut self, object: usize, uses: &[usize]) -> Vec<Settled> {
        self.commit(|it| it.delinearised(object, uses)).unwrap_or_else(|| {
            uses.iter().map(|&at| Settled::Cell(self.affine_subscripts(at))).collect()
        })
    }

    fn delinearised(&mut self, object: usize, uses: &[usize]) -> Option<Vec<Settled>> {
        let (mut accesses, mut may_wrap) = (Vec::new(), Vec::new());
        for each in uses.iter().map(|at| &self.uses[*at]) {
            let position = each.positions[0].as_ref()?;
            self.required.extend(position.required.iter().cloned());
            accesses.push((position.value.clone(), each.reach.clone()));
            may_wrap.push(position.may_wrap);
        }
        let borrowed = accesses.iter().map(|(value, reach)| (value.clone(), reach)).collect_vec();
        let shape = self.ask(|solver| delinearise(solver, &borrowed))??;
        for (((_, reach), cell), _) in
            accesses.into_iter().zip(&shape.cells).zip(may_wrap).filter(|it| it.1)
        {
            self.within(reach, |it| it.require(Condition::at_most(0, &cell[0])))?;
        }
        self.required.push(shape.requirement);
        self.objects[object].variable.storage = Storage::Array { extents: shape.extents };
        let cells = shape.cells.into_iter().map(|cell| cell.into_iter().map(Some).collect());
        Some(cells.map(Settled::Cell).collect())
    }

    /// The sizes that shape the region. Macros that do not are folded next time.
    fn shaping_sizes(&mut self, region: &Region) -> BTreeSet<usize> {
        let references =
            region.statements.iter().flat_map(|it| it.action.references()).collect_vec();
        let subscripts =
            references.iter().flat_map(|it| &it.access.subscripts).filter_map(Subscript::as_affine);
        let extents = region.variables.iter().flat_map(|variable| extents_of(&variable.storage));
        let declared = self.objects.iter().flat_map(|it| &it.view).flat_map(|view| &view.extents);
        let ends = region
            .final_values
            .iter()
            .flat_map(|it| it.when.values().into_iter().chain([&it.value]));
        let domains = region.schedule.leaves.iter().map(|leaf| &leaf.domain);
        let conditions = domains.chain([&region.requirement]).flat_map(Condition::values);
        let shaping =
            parameters_in(subscripts.chain(extents).chain(declared).chain(ends).chain(conditions));
        let idle = self
            .sizes
            .iter()
            .enumerate()
            .filter(|(at, size)| size.is_macro && !shaping.contains(at));
        self.next.folded.extend(idle.map(|(_, size)| size.spelling.clone()));
        shaping
    }

    fn compacted(&mut self, mut region: Region) -> (Region, Bindings) {
        let sizes = self.shaping_sizes(&region).into_iter().collect_vec();
        let renumber = |value: &Affine| {
            value.replace(&|term| match term {
                Term::Parameter(old) => {
                    Some(Affine::parameter(sizes.partition_point(|it| it < old)))
                }
                _ => None,
            })
        };
        let mut bindings = std::mem::take(&mut self.bindings);
        bindings.locals = self.locals.keys().copied().collect();
        bindings.sizes = sizes.iter().map(|at| self.sizes[*at].spelling.clone()).zip(0..).collect();
        bindings.parameter_types = sizes.iter().map(|at| self.sizes[*at].ty).collect();

        let as_parameter = |part: &Expr| {
            let variable = &region.variables[part.as_load()?.variable.0];
            let number = bindings
                .sizes
                .get(&variable.spelling)
                .filter(|_| variable.storage == Storage::Invariant)?;
            Some(Expr { kind: ExprKind::Index(Affine::parameter(*number)), ty: part.ty })
        };
        for (statement, leaf) in region.statements.iter_mut().zip(&region.schedule.leaves) {
            // The walk spoke of levels. A counter is its level or minus that, and so the reverse.
            let in_counters = statement.action.map(&|value| leaf.place(&renumber(value)));
            statement.action = in_counters.rewrite(&as_parameter);
        }
        let references = region.statements.iter().flat_map(|it| it.action.references());
        let touched = references
            .map(|it| it.access.variable)
            .chain(region.final_values.iter().map(|it| it.counter));
        let objects = touched.map(|id| id.0).sorted().dedup().collect_vec();
        let id = |old: VariableId| VariableId(objects.partition_point(|it| *it < old.0));
        for statement in &mut region.statements {
            statement.action =
                statement.action.map_accesses(&|it| Access { variable: id(it.variable), ..it });
        }
        for end in &mut region.final_values {
            *end = FinalValue {
                counter: id(end.counter),
                when: end.when.map(&renumber),
                value: renumber(&end.value),
            };
        }
        for leaf in &mut region.schedule.leaves {
            leaf.domain = leaf.domain.map(&renumber);
        }
        let unsigned = bindings.parameter_types.iter().positions(|ty| !ty.is_signed());
        let natural =
            Condition::all(unsigned.map(|number| Condition::at_most(0, Affine::parameter(number))));
        region.requirement = region.requirement.map(&renumber) & natural;

        bindings.sealed =
            objects.iter().positions(|at| self.objects[*at].is_sealed).map(VariableId).collect();
        region.variables = objects.iter().map(|at| region.variables[*at].clone()).collect();
        for (variable, at) in region.variables.iter_mut().zip(&objects) {
            if let Storage::Array { extents } | Storage::Local { extents, .. } =
                &mut variable.storage
            {
                *extents = extents.iter().map(renumber).collect();
            }
            let mut view = self.objects[*at].view.clone();
            view.iter_mut().flat_map(|view| &mut view.extents).for_each(|it| *it = renumber(it));
            bindings
                .views
                .extend((!matches!(variable.storage, Storage::Local { .. })).then_some(view));
        }
        let parameters = sizes.iter().map(|at| &self.sizes[*at]);
        region.parameters = parameters
            .map(|size| Parameter {
                name: size.stem.clone(),
                spelling: size.spelling.clone(),
                value: size.value,
            })
            .collect();
        self.give_names(&mut region);
        (region, bindings)
    }

    /// Makes stems into names. The user's own name is kept where nothing else has it.
    fn give_names(&self, region: &mut Region) {
        let file = self.context.file;
        let loops = region.schedule.leaves.iter().flat_map(|leaf| &leaf.loops);
        let mut taken: HashSet<_> = loops.map(|each| each.name.clone()).collect();
        let is_local = |storage: &Storage| matches!(storage, Storage::Local { .. });
        let variables = region.variables.iter_mut().sorted_by_key(|it| is_local(&it.storage));
        let parameters = region.parameters.iter_mut().map(|it| (&mut it.name, &it.spelling));
        for (name, spelling) in parameters.chain(variables.map(|it| (&mut it.name, &it.spelling))) {
            let is_macro = file.unit.macros.contains(name);
            let stem = if is_macro { format!("{name}_") } else { name.clone() };
            *name = unused_name(&stem, |it| {
                taken.contains(it) || (it != spelling || is_macro) && file.names.contains(it)
            });
            taken.insert(name.clone());
        }
    }
}

fn extents_of(storage: &Storage) -> &[Affine] {
    match storage {
        Storage::Array { extents } | Storage::Local { extents, .. } => extents,
        _ => &[],
    }
}

fn subscripts(access: Access, settled: &Settled) -> Vec<Subscript> {
    match settled {
        Settled::Cell(cell) => {
            let each = |(at, position): (usize, &Option<Affine>)| {
                position.clone().map_or_else(|| access.subscripts[at].clone(), Subscript::Affine)
            };
            cell.iter().enumerate().map(each).collect()
        }
        Settled::Flattened(extents) => {
            let mut positions = access.computed().map(|it| convert(it.clone(), Type::I64));
            let first = positions.next();
            let flat = first.map(|first| {
                positions.zip(extents).fold(first, |row, (column, extent)| {
                    let extent = Expr { kind: ExprKind::Index(extent.clone()), ty: Type::I64 };
                    Expr::binary(
                        BinaryOp::Add,
                        Expr::binary(BinaryOp::Multiply, row, extent, Type::I64),
                        column,
                        Type::I64,
                    )
                })
            });
            flat.into_iter().map(Subscript::Computed).collect()
        }
    }
}
