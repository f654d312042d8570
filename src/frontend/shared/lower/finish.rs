//! Settles the shapes of arrays and the final values of counters.

use std::collections::HashMap;

use itertools::Itertools;

use super::value::convert;
use super::{Bindings, Lowering, Result};

use crate::frontend::final_value::final_values;
use crate::frontend::requirement::combine;
use crate::frontend::shape::delinearise;
use crate::ir::{
    Access, Affine, BinaryOp, Condition, Expr, ExprKind, FinalValue, Region, Schedule, Site,
    Storage, Subscript, Type, VariableId,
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
            switches: Vec::new(),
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
