//! Prints an action for all the lanes of a vector. What has no vector form is done lane by lane:
//! a part of an expression, or at worst the whole action.

use itertools::Itertools;

use super::extremes::library_extreme;
use super::loops::Printer;
use super::masks;
use super::memory::Cells;
use super::names::Scope;
use super::reads::Reads;
use crate::codegen::code::{Lanes, VectorAction};
use crate::ir::{
    Access, Action, Affine, BinaryOp, Expr, ExprKind, Names, Precedence, Text, Type, UnaryOp,
};

/// `read` holds the cells that the statements around are sure to read in all their lanes.
pub fn print(printer: &mut Printer, vector: &VectorAction, read: &Reads, scope: &Scope) {
    let mask = vector.mask.map(|number| masks::name(number, scope));
    let writer =
        Writer { scope, lanes: vector.lanes, mask: mask.as_deref(), read, certain: Vec::new() };
    let print =
        |printer: &mut Printer| writer.action(printer, &vector.action, vector.may_overwrite);
    match mask.as_ref().filter(|_| vector.may_be_empty) {
        Some(mask) => printer.block(format!("if ({mask})"), print),
        None => print(printer),
    }
}

/// The parts of an expression that are evaluated whenever it is.
fn certain_parts(expr: &Expr) -> Vec<&Expr> {
    let inner = expr.operands().into_iter().take(expr.certain_operands()).flat_map(certain_parts);
    std::iter::once(expr).chain(inner).collect()
}

pub(super) struct Writer<'a> {
    pub scope: &'a Scope<'a>,
    pub lanes: Lanes,
    pub mask: Option<&'a str>,
    pub read: &'a Reads<'a>,
    /// The parts of the statement that every running lane evaluates.
    pub certain: Vec<&'a Expr>,
}

impl Writer<'_> {
    pub(super) fn action(&self, printer: &mut Printer, action: &Action, may_overwrite: bool) {
        let writer = |first| Writer { certain: certain_parts(first), ..*self };
        let printed = match action {
            Action::Assign { target, value } => writer(value)
                .assignment(target, value, may_overwrite)
                .map(|line| printer.line(line)),
            Action::If { test, then, otherwise } if action.keeps_to_its_cells() => {
                writer(test).branches(printer, test, [then, otherwise])
            }
            _ => None,
        };
        printed.unwrap_or_else(|| self.lane_by_lane(printer, action));
    }

    fn lane_by_lane(&self, printer: &mut Printer, action: &Action) {
        let (lane, count) = (self.scope.helpers.reserved("lane"), self.lanes.count);
        let mut inner = Scope { lane: Some(lane.clone()), ..self.scope.clone() };
        let action =
            action.map(&|value| self.lanes.moved(value, &Affine::level(inner.levels.len())));
        inner.levels.push(lane.clone());
        printer.line(format!("#pragma GCC unroll {count}"));
        printer.block(format!("for (long {lane} = 0; {lane} < {count}; {lane}++)"), |printer| {
            match self.mask {
                Some(mask) => printer.block(format!("if ({mask} >> {lane} & 1)"), |printer| {
                    printer.action(&action, &inner)
                }),
                None => printer.action(&action, &inner),
            }
        });
    }

    fn assignment(&self, target: &Access, value: &Expr, may_overwrite: bool) -> Option<String> {
        value.ty.has_vectors().then_some(())?;
        let (helpers, ty, count) = (self.scope.helpers, value.ty, self.lanes.count);
        if self.scope.program.is_vector(target) {
            let (name, value) = (self.scope.access(target), self.vector(value));
            return Some(match self.mask.filter(|_| !may_overwrite) {
                Some(mask) => {
                    format!("{name} = {}({mask}, {value}, {name});", helpers.blend(ty, count))
                }
                None => format!("{name} = {value};"),
            });
        }
        self.cells(target)?.store(|| self.vector(value))
    }

    pub(super) fn ty(&self, ty: Type) -> String {
        self.scope.helpers.vector(ty, self.lanes.count)
    }

    /// The lanes' cells, if they are in one row.
    fn cells<'c>(&'c self, first: &'c Access) -> Option<Cells<'c>> {
        let mut loads =
            first.computed().flat_map(Expr::parts).filter(|part| part.as_load().is_some());
        let is_computed_per_lane = loads.any(|load| self.varies(load));
        let stride =
            first.stride(self.lanes.level).filter(|_| !is_computed_per_lane)? * self.lanes.step;
        let is_movable = stride > 0 || first.cell().is_some();
        is_movable.then_some(Cells {
            scope: self.scope,
            first,
            stride,
            lanes: self.lanes,
            mask: self.mask,
        })
    }

    pub(super) fn varies(&self, expr: &Expr) -> bool {
        self.scope.program.varies(expr, self.lanes.level)
    }

    /// The value as a vector.
    pub(super) fn vector(&self, expr: &Expr) -> Text {
        if self.varies(expr) {
            return self.whole(expr).unwrap_or_else(|| self.gathered(expr));
        }
        // Subtracting zero changes no value, not even -0.
        self.scope.expr(expr).binary(
            BinaryOp::Subtract,
            &Text::new(format!("({}){{0}}", self.ty(expr.ty)), Precedence::Prefix),
        )
    }

    /// The value as an operand beside a vector, where a scalar stands for itself in every lane.
    pub(super) fn operand(&self, expr: &Expr) -> Text {
        if self.varies(expr) { self.vector(expr) } else { self.scope.expr(expr) }
    }

    fn gathered(&self, expr: &Expr) -> Text {
        let lane = |lane: usize| {
            let scope = Scope { lane: Some(lane.to_string()), ..self.scope.clone() };
            let value =
                scope.expr(&expr.map(&|value| self.lanes.moved(value, &(lane as i64).into())));
            match self.mask.filter(|_| !matches!(expr.kind, ExprKind::Index(_))) {
                Some(mask) => {
                    format!("{mask} >> {lane} & 1 ? {} : 0", value.operand(Precedence::Conjunction))
                }
                None => value.to_string(),
            }
        };
        // The parentheses keep its commas from a macro.
        Text::atom(format!(
            "(({}){{{}}})",
            self.ty(expr.ty),
            (0..self.lanes.count).map(lane).join(", ")
        ))
    }

    /// A value that varies, by operations on whole vectors.
    fn whole(&self, expr: &Expr) -> Option<Text> {
        let (helpers, ty, count) = (self.scope.helpers, expr.ty, self.lanes.count);
        if expr.as_load().is_none()
            && !expr.operands().iter().all(|operand| operand.ty.has_vectors())
        {
            return None;
        }
        Some(match &expr.kind {
            ExprKind::Load(access) if self.scope.program.is_vector(access) => {
                Text::atom(self.scope.access(access))
            }
            ExprKind::Load(access) => self.cells(access)?.load(self.read)?,
            ExprKind::Index(first) if ty.bytes() >= 4 && !ty.is_float() => {
                let (slope, bits) =
                    (first.slope(self.lanes.level)? * self.lanes.step, ty.unsigned());
                let steps =
                    (0..count as i64).map(|lane| self.scope.index(&(lane * slope).into(), bits));
                let steps = Text::atom(format!("(({}){{{}}})", self.ty(bits), steps.format(", ")));
                steps.binary(BinaryOp::Add, &self.scope.index(first, bits)).cast(&self.ty(ty))
            }
            ExprKind::Cast(operand) => self.converted(self.vector(operand), operand.ty, ty),
            ExprKind::Unary(UnaryOp::Not, _) => self.truth(expr, ty)?.prefixed("-"),
            ExprKind::Binary(operator, ..) if operator.compares() || operator.short_circuits() => {
                self.truth(expr, ty)?.prefixed("-")
            }
            ExprKind::Unary(UnaryOp::Negate, operand) if self.may_overflow(expr) => {
                self.vector(operand).cast(&self.ty(ty.unsigned())).prefixed("-").cast(&self.ty(ty))
            }
            ExprKind::Unary(operator, operand) => self.vector(operand).prefixed(operator.symbol()),
            ExprKind::Binary(operator, left, right) => self.binary(expr, *operator, left, right)?,
            ExprKind::Select(test, then, otherwise) => {
                self.extreme(expr).or_else(|| self.select(test, [then, otherwise]))?
            }
            ExprKind::Call(name, arguments) if let Some((is_least, _)) = library_extreme(name) => {
                self.call(&helpers.number_extremes(is_least, ty, count)?, arguments)
            }
            ExprKind::Call(name, arguments) if name == "abs" && ty == Type::I32 => {
                self.call(&helpers.magnitude(count)?, arguments)
            }
            ExprKind::Call(name, arguments) if matches!(name.as_str(), "sqrt" | "sqrtf") => {
                self.call(&helpers.square_root(ty, count)?, arguments)
            }
            ExprKind::Call(name, arguments) if matches!(name.as_str(), "fabs" | "fabsf") => {
                let magnitude = Text::atom(format!("{:#x}", u64::MAX >> (65 - 8 * ty.bytes())));
                self.vector(&arguments[0])
                    .cast(&self.ty(ty.same_size_signed()))
                    .binary(BinaryOp::BitAnd, &magnitude)
                    .cast(&self.ty(ty))
            }
            _ => return None,
        })
    }

    pub(super) fn call<'e>(
        &self,
        helper: &str,
        arguments: impl IntoIterator<Item = &'e Expr>,
    ) -> Text {
        let arguments = arguments.into_iter().map(|argument| self.vector(argument));
        Text::atom(format!("{helper}({})", arguments.format(", ")))
    }

    fn binary(&self, expr: &Expr, operator: BinaryOp, left: &Expr, right: &Expr) -> Option<Text> {
        use BinaryOp::*;
        Some(match operator {
            Divide | Remainder if !expr.ty.is_float() && !is_positive_constant(right) => {
                return None;
            }
            ShiftLeft | ShiftRight if left.ty != right.ty && self.varies(right) => return None,
            Add | Subtract | Multiply if self.may_overflow(expr) => {
                let unsigned = |operand| self.vector(operand).cast(&self.ty(expr.ty.unsigned()));
                unsigned(left).binary(operator, &unsigned(right)).cast(&self.ty(expr.ty))
            }
            ShiftLeft | ShiftRight => {
                self.vector(left).binary(operator, &self.operand(&right.cast(left.ty)))
            }
            _ => self.operand(left).binary(operator, &self.operand(right)),
        })
    }

    /// Whether signed arithmetic is done in lanes where the original would not do it.
    fn may_overflow(&self, expr: &Expr) -> bool {
        expr.ty.is_signed() && (self.mask.is_some() || !self.certain.contains(&expr))
    }

    /// gcc takes most conversions apart lane by lane, unless they come in these steps.
    pub(super) fn converted(&self, value: Text, from: Type, to: Type) -> Text {
        let by_way_of =
            |middle| self.converted(self.converted(value.clone(), from, middle), middle, to);
        let are_integers = !from.is_float() && !to.is_float();
        if from == to {
            value
        } else if (are_integers && from.bytes() < to.bytes())
            || (matches!(from, Type::F32 | Type::I32) && to == Type::F64)
        {
            Text::atom(format!("{}({value})", self.scope.helpers.widen(from, to, self.lanes.count)))
        } else if are_integers && from.bytes() > 2 * to.bytes() {
            by_way_of(if from.bytes() == 8 { Type::U32 } else { Type::U16 })
        } else if !are_integers && from.bytes().min(to.bytes()) < 4 {
            by_way_of(Type::I32)
        } else {
            Text::atom(format!("__builtin_convertvector({value}, {})", self.ty(to)))
        }
    }
}

pub(super) fn is_positive_constant(expr: &Expr) -> bool {
    matches!(&expr.kind, ExprKind::Index(value) if value.as_constant().is_some_and(|value| (1..=i32::MAX.into()).contains(&value)))
}
