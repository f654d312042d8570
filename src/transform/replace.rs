//! `replace_statement(s, "B[j][i] += 2 * A[i][j];")` puts another assignment in a statement's
//! place, on the user's word. Later steps are checked against the new one.
//!
//! The text may use the region's variables, counters and sizes, decimal numbers, `+`, `-`, `*` and
//! `/`. Operands are converted as in C, and counters and sizes are `long`.

use itertools::Itertools;
use nom::branch::alt;
use nom::character::complete::multispace0;
use nom::combinator::{map_opt, opt, recognize};
use nom::multi::{many0, many0_count};
use nom::number::complete::recognize_float;
use nom::sequence::{delimited, preceded, terminated};
use nom::{IResult, Parser};

use super::edit::Edit;
use super::error::{Result, impossible};
use super::formula::{Scope, name, token};
use crate::analysis::Dependences;
use crate::ir::{
    Access, Action, Affine, BinaryOp, Expr, ExprKind, Region, Storage, Subscript, Type, UnaryOp,
};

pub(super) fn replace(edit: &Edit, text: &str) -> Result<Dependences> {
    let Ok(statement) = edit.chosen_leaves().map(|(_, leaf)| leaf.statement).all_equal_value()
    else {
        return impossible("replace_statement takes one statement");
    };
    let (mut region, leaves) = (edit.region().clone(), &edit.schedule.leaves);
    let mut pieces = leaves.iter().enumerate().filter(|(_, leaf)| leaf.statement == statement);
    if pieces.any(|(at, leaf)| !edit.is_chosen(at) || !leaf.copies.is_empty()) {
        return impossible("a statement must be replaced before it is split or has copies");
    }
    let source = &region.schedule.leaves[statement];
    let scope = Scope::of_sizes(&region).with_loops(source, source.depth());
    let reader = Reader { region: &region, scope: &scope };
    let variables = region.variables.iter().map(|variable| &variable.name).join(", ");
    let complaint = format!(
        "is not an assignment made of + - * /, numbers, counters, sizes and the variables {variables}, each with all its subscripts"
    );
    let read = scope.read(text, |text| reader.assignment(text), &complaint);
    let (target, value) = read.or_else(|_| impossible(format!("{text:?} {complaint}")))?;
    if !region.writes(target.variable) || region[target.variable].storage == Storage::Invariant {
        let name = &region[target.variable].name;
        return impossible(format!(
            "the new statement cannot write {name}, which the region only reads"
        ));
    }
    let value = value.cast(region[target.variable].ty);
    region.statements[statement].action = Action::Assign { target, value };
    Ok(edit.dependences.revised(region, Vec::new()))
}

struct Reader<'a> {
    region: &'a Region,
    scope: &'a Scope<'a>,
}

impl Reader<'_> {
    fn assignment<'t>(&self, text: &'t str) -> IResult<&'t str, (Access, Expr)> {
        let update = opt(alt(["+", "-", "*", "/"].map(token)));
        let parts = (|text| self.cell(text), terminated(update, token("=")), |text| self.sum(text));
        let assignment = parts.map(|(target, update, value)| {
            let old = self.load(target.clone());
            (target, update.map_or(value.clone(), |sign| combined(old, (sign, value))))
        });
        terminated(assignment, opt(token(";"))).parse(text)
    }

    fn sum<'t>(&self, text: &'t str) -> IResult<&'t str, Expr> {
        let (text, first) = self.product(text)?;
        let terms = many0((alt(["+", "-"].map(token)), |text| self.product(text)));
        terms.map(|terms| terms.into_iter().fold(first.clone(), combined)).parse(text)
    }

    fn product<'t>(&self, text: &'t str) -> IResult<&'t str, Expr> {
        let (text, first) = self.operand(text)?;
        let factors = many0((alt(["*", "/"].map(token)), |text| self.operand(text)));
        factors.map(|factors| factors.into_iter().fold(first.clone(), combined)).parse(text)
    }

    fn operand<'t>(&self, text: &'t str) -> IResult<&'t str, Expr> {
        let index = |value: Affine, ty| Expr { kind: ExprKind::Index(value), ty };
        let number = |text: &str| match text.parse::<i32>() {
            Ok(whole) => {
                (whole.to_string() == text).then(|| index(i64::from(whole).into(), Type::I32))
            }
            Err(_) => text.contains(['.', 'e', 'E']).then(|| Expr {
                kind: ExprKind::Literal(text.to_owned()),
                ty: if text.ends_with('f') { Type::F32 } else { Type::F64 },
            }),
        };
        let value = alt((
            delimited(token("("), |text| self.sum(text), token(")")),
            (|text| self.cell(text)).map(|cell| self.load(cell)),
            map_opt(name, |name| Some(index(self.scope.value(name).ok()?, Type::I64))),
            map_opt(recognize((recognize_float, opt(nom::character::char('f')))), number),
        ));
        let negated = |(signs, value): (usize, Expr)| {
            let ty = value.ty.promoted();
            let kind = ExprKind::Unary(UnaryOp::Negate, Box::new(value.cast(ty)));
            if signs % 2 == 1 { Expr { kind, ty } } else { value }
        };
        (many0_count(token("-")), preceded(multispace0, value)).map(negated).parse(text)
    }

    fn cell<'t>(&self, text: &'t str) -> IResult<&'t str, Access> {
        let subscript = map_opt(
            |text| self.sum(text),
            |position: Expr| {
                (!position.ty.is_float()).then(|| {
                    as_affine(&position).map_or(Subscript::Computed(position), Subscript::Affine)
                })
            },
        );
        let subscripts = many0(delimited(token("["), subscript, token("]")));
        let cell = |(name, subscripts): (&str, Vec<Subscript>)| {
            let (variable, _) = self.region.each_variable().find(|(id, each)| {
                let is_counter = self.region.final_values.iter().any(|last| last.counter == *id);
                (each.name == name || each.spelling == name)
                    && each.rank() == subscripts.len()
                    && !is_counter
            })?;
            Some(Access { variable, subscripts })
        };
        map_opt((preceded(multispace0, name), subscripts), cell).parse(text)
    }

    fn load(&self, cell: Access) -> Expr {
        let ty = self.region[cell.variable].ty;
        Expr::load(cell, ty)
    }
}

fn combined(left: Expr, (sign, right): (&str, Expr)) -> Expr {
    let operator = match sign {
        "+" => BinaryOp::Add,
        "-" => BinaryOp::Subtract,
        "*" => BinaryOp::Multiply,
        _ => BinaryOp::Divide,
    };
    let ty = left.ty.common(right.ty);
    Expr::binary(operator, left.cast(ty), right.cast(ty), ty)
}

fn as_affine(expr: &Expr) -> Option<Affine> {
    let value = match &expr.kind {
        ExprKind::Index(value) => value.clone(),
        ExprKind::Cast(operand) => as_affine(operand)?,
        ExprKind::Unary(UnaryOp::Negate, operand) => -as_affine(operand)?,
        ExprKind::Binary(operator, left, right) => {
            let (left, right) = (as_affine(left)?, as_affine(right)?);
            match (operator, left.as_constant()) {
                (BinaryOp::Add, _) => left + right,
                (BinaryOp::Subtract, _) => left - right,
                (BinaryOp::Multiply, Some(factor)) => right * factor,
                (BinaryOp::Multiply, None) => left * right.as_constant()?,
                _ => return None,
            }
        }
        _ => return None,
    };
    Some(value)
}
