//! Variables, and the accesses to their cells.

use std::rc::Rc;

use super::number::within_box;
use super::{Lowering, Result, View};
use crate::frontend::polynomial::Polynomial;
use crate::frontend::requirement::Reach;
use crate::frontend::shared::syntax::{Expression, Form, Node, Role, Symbol};
use crate::frontend::shared::types::{CType, type_test};
use crate::frontend::shared::unit::Tokens;
use crate::frontend::shared::{build, obstacle};
use crate::ir::{Access, BinaryOp, Condition, Storage, Subscript, Type, Variable, VariableId};

/// A variable, before its name and its shape are settled.
pub(super) struct Object {
    /// Its name is only a stem so far.
    pub variable: Variable,
    pub view: Option<View>,
    /// Whether no pointer can reach it.
    pub is_sealed: bool,
}

/// One access. In an action it stands as the variable with its number, with computed subscripts.
pub(super) struct Use {
    pub object: usize,
    /// The subscripts that are polynomials.
    pub positions: Vec<Option<Position>>,
    pub reach: Reach,
    pub writes: bool,
    pub tokens: Tokens,
}

/// A subscript as a polynomial.
pub(super) struct Position {
    pub value: Polynomial,
    pub required: Vec<Condition>,
    /// Whether it wraps unless it is at least zero, which only its rows and columns can show.
    pub may_wrap: bool,
}

/// The way from a path to a cell.
struct Route<'e> {
    base: &'e Expression,
    /// The subscripts, each with the type that it is applied to.
    subscripts: Vec<(&'e Node, &'e CType)>,
    /// The members and subscripts after those, which lead into a structure.
    inside: Vec<&'e Expression>,
}

impl Lowering<'_> {
    fn add_object(&mut self, variable: Variable, view: Option<View>) -> usize {
        self.objects.push(Object { variable, view, is_sealed: false });
        self.objects.len() - 1
    }

    fn add_local(&mut self, name: &str, ty: Type, extents: Vec<crate::ir::Affine>) -> usize {
        let storage = Storage::Local { depth: self.loops.len(), extents };
        let (name, spelling) = (name.into(), name.into());
        self.add_object(
            Variable { name, spelling, ty, storage, outlives: false, distinct: true },
            None,
        )
    }

    fn add_use(
        &mut self,
        object: usize,
        positions: Vec<Option<Position>>,
        writes: bool,
        tokens: &Tokens,
    ) -> VariableId {
        self.uses.push(Use {
            object,
            positions,
            reach: self.reach.clone(),
            writes,
            tokens: tokens.clone(),
        });
        VariableId(self.uses.len() - 1)
    }

    /// A new variable for the outcome of a test.
    pub(super) fn flag(&mut self, tokens: &Tokens) -> Access {
        let object = self.add_local("holds", Type::I32, Vec::new());
        Access::new(self.add_use(object, Vec::new(), true, tokens), [])
    }

    /// Starts a new life of one of the region's own variables.
    pub(super) fn declare(&mut self, symbol: &Rc<Symbol>, tokens: &Tokens) -> Result<()> {
        let (mut extents, mut ty) = (Vec::new(), &symbol.ty);
        while let CType::Array(element, Some(length)) = ty {
            let extent = self.commit(|it| {
                let number = it.number(length).and_then(|number| it.exact(number))?;
                it.affine(number.single()?).filter(|extent| extent.depth() == 0)
            });
            let is_outer = |name: &Rc<Symbol>| !self.locals.contains_key(&name.id);
            let Some(extent) = extent.filter(|_| length.names().all(is_outer)) else {
                let message = "the length of this array is not a sum of constants and sizes from before the region";
                return self.refuse(
                    &length.tokens,
                    message,
                    "declare it before the region, as long as it can get",
                );
            };
            extents.push(extent);
            ty = element;
        }
        let CType::Arithmetic(ty, type_name) = *ty else {
            return Err(obstacle::DECLARATION.at(self.context.file.unit, tokens));
        };
        if !self.context.is_own(symbol) {
            self.test(type_test(&symbol.name, type_name));
        }
        let object = self.add_local(&symbol.name, ty, extents);
        self.locals.insert(symbol.id, object);
        self.known.remove(&symbol.id);
        Ok(())
    }

    /// The object that a scalar's path stands for.
    pub(super) fn scalar(&mut self, path: &Expression) -> Result<usize> {
        let route = Route { base: path, subscripts: Vec::new(), inside: Vec::new() };
        self.object(&route, self.type_of(path)?)
    }

    pub(super) fn cell(&mut self, node: &Expression, writes: bool) -> Result<Access> {
        let ty = self.type_of(node)?;
        let Some(route) = route(node) else {
            let culprit = node.operands.first().map_or(&node.tokens, |operand| &operand.tokens);
            return Err(obstacle::POINTER.at(self.context.file.unit, culprit));
        };
        let object = self.object(&route, ty)?;
        let mut subscripts: Vec<_> = route.subscripts.iter().map(|(it, _)| (*it).clone()).collect();
        if !route.inside.is_empty() {
            subscripts.push(self.place_in_record(&route, ty)?);
        }
        let is_flat = subscripts.len() == 1;
        let positions = subscripts.iter().map(|it| self.position(it, is_flat)).collect();
        let values = subscripts.iter().map(|it| self.value(it).map(Subscript::Computed));
        let subscripts = values.collect::<Result<_>>()?;
        Ok(Access { variable: self.add_use(object, positions, writes, &node.tokens), subscripts })
    }

    fn position(&mut self, subscript: &Expression, is_flat: bool) -> Option<Position> {
        let ((value, may_wrap), required) = self.attempt(|it| {
            let number = it.number(subscript)?;
            let value = number.single()?.clone();
            if !is_flat {
                it.affine(&value)?;
            }
            // An address wraps as a 64-bit subscript does.
            let may_wrap = !number.is_exact && !number.ty.is_signed() && number.ty.bytes() < 8;
            if may_wrap && value.as_affine().is_none() {
                it.require(within_box(&value, number.ty))?;
                return Some((value, true));
            }
            if number.ty.bytes() < 8 {
                it.exact(number)?;
            }
            Some((value, false))
        })?;
        Some(Position { value, required, may_wrap })
    }

    /// A structure is seen as a row of cells of the member's type. This is the member's position.
    fn place_in_record(&mut self, route: &Route, ty: Type) -> Result<Node> {
        let tokens = &route.inside[0].tokens;
        let cells = |bytes: i64| {
            build::integer((bytes / ty.bytes() as i64).into(), Type::I64, tokens.clone())
        };
        let first =
            route.base.path().unwrap_or_default() + "[0]".repeat(route.subscripts.len()).as_str();
        let (mut place, mut holder) = (cells(0), first);
        for step in &route.inside {
            let operand = &step.operands[0];
            let (shift, next) = match (&step.form, step.ty.layout()) {
                (Form::Member(name), _) if let Some(offset) = operand.ty.offset_of(name) => {
                    self.test(format!(
                        "__builtin_offsetof(__typeof__({holder}), {name}) == {offset}"
                    ));
                    (cells(offset), format!("{holder}.{name}"))
                }
                (Form::Index, Some(layout)) if matches!(operand.ty, CType::Array(..)) => {
                    self.test_row(&holder, &operand.ty);
                    self.test(format!("sizeof {holder}[0] == {}", layout.bytes));
                    let shift = build::binary(
                        BinaryOp::Multiply,
                        step.operands[1].clone(),
                        cells(layout.bytes),
                    );
                    (shift, format!("{holder}[0]"))
                }
                _ => {
                    let message = "a region cannot follow a pointer or enter a union in an array of structures";
                    return self.refuse(
                        &step.tokens,
                        message,
                        "keep this member in an array of its own",
                    );
                }
            };
            (place, holder) = (build::offset(BinaryOp::Add, place, shift), next);
        }
        if let Some(CType::Arithmetic(_, name)) = route.inside.last().map(|step| &step.ty) {
            self.test(type_test(&holder, name));
        }
        Ok(place)
    }

    fn object(&mut self, route: &Route, ty: Type) -> Result<usize> {
        let (base, key) = (route.base, route.base.base_key().unwrap_or_default());
        if let Some(object) = self.locals.get(&key.0) {
            return Ok(*object);
        }
        self.enter(base)?;
        if let Some(object) = self.passed.get(&(key.1.clone(), ty)) {
            return Ok(*object);
        }
        let (is_written, spelling) = (self.written.contains(&key), key.1);
        let symbol = base.as_name();
        if is_written
            && route.subscripts.is_empty()
            && symbol.is_some_and(|it| it.role == Role::Register)
        {
            let message = format!("`{spelling}` is `register`, so new code cannot store to it");
            return self.refuse(
                &base.tokens,
                message,
                "remove `register`, or declare it inside the region",
            );
        }
        if is_written && self.passed.keys().any(|(other, _)| *other == spelling) {
            let message = format!(
                "the region writes to `{spelling}`, and uses members of it that differ in type"
            );
            return self.refuse(
                &base.tokens,
                message,
                "give those members one type, or arrays of their own",
            );
        }
        let (storage, view) = match route.subscripts.is_empty() {
            true => (if is_written { Storage::Scalar } else { Storage::Invariant }, None),
            false => self.array(route, ty).map(|(storage, view)| (storage, Some(view)))?,
        };
        let is_rows = matches!(storage, Storage::Rows { .. });
        let is_own = !is_rows && !matches!(base.ty, CType::Pointer(..));
        let variable = Variable {
            name: self.stem(&spelling),
            spelling: spelling.clone(),
            ty,
            outlives: symbol.is_none_or(|symbol| !is_own || self.context.outlives(symbol, false)),
            distinct: !is_rows && self.is_distinct(base),
            storage,
        };
        let is_scalar = variable.storage == Storage::Scalar;
        let is_sealed = !variable.outlives
            || is_scalar && symbol.is_some_and(|it| !self.context.is_reachable(it));
        let object = self.add_object(variable, view);
        self.objects[object].is_sealed = is_sealed;
        self.passed.insert((spelling, ty), object);
        Ok(object)
    }

    fn array(&mut self, route: &Route, ty: Type) -> Result<(Storage, View)> {
        let spelling = route.base.path().unwrap_or_default();
        let rows = || route.subscripts[1..].iter().map(|(_, row)| *row);
        let has_tables = rows().any(|row| matches!(row, CType::Pointer(..)));
        let cell = route
            .subscripts
            .last()
            .and_then(|(_, row)| row.element())
            .unwrap_or(&CType::UNKNOWN)
            .clone();
        let record = cell.layout().filter(|_| !route.inside.is_empty());
        let is_mixed =
            has_tables && (record.is_some() || rows().any(|row| matches!(row, CType::Array(..))));
        if is_mixed || !route.inside.is_empty() && record.is_none() {
            let message = format!(
                "the cells of `{spelling}` are neither in plain rows nor all behind row pointers"
            );
            return self.refuse(
                &route.base.tokens,
                message,
                "keep the numbers in an array of their own",
            );
        }
        let (mut row, mut extents) = (format!("{spelling}[0]"), Vec::new());
        for (dimension, ty) in rows().enumerate() {
            self.test_row(&row, ty);
            if !has_tables {
                extents.push(self.extent(
                    &row,
                    ty,
                    format!("{}_{}", self.stem(&spelling), dimension + 2),
                ));
            }
            row += "[0]";
        }
        let view = View { cell, extents: extents.clone() };
        if let CType::Arithmetic(_, name) = view.cell {
            self.test(type_test(&row, name));
        } else if let Some(record) = record {
            self.test(format!("sizeof {row} == {}", record.bytes));
            extents.push((record.bytes / ty.bytes() as i64).into());
        }
        let rank = route.subscripts.len();
        Ok((if has_tables { Storage::Rows { rank } } else { Storage::Array { extents } }, view))
    }
}

fn route(node: &Expression) -> Option<Route<'_>> {
    if node.path().is_some() {
        return Some(Route { base: node, subscripts: Vec::new(), inside: Vec::new() });
    }
    if !matches!(node.form, Form::Index | Form::Member(_)) {
        return None;
    }
    let mut route = route(&node.operands[0])?;
    match node.form {
        Form::Index if route.inside.is_empty() => {
            route.subscripts.push((&node.operands[1], &node.operands[0].ty));
        }
        _ => route.inside.push(node),
    }
    Some(route)
}
