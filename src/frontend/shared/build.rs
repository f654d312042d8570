//! Makes expressions: finds their types and constant values, and spells pointers as subscripts.

use std::rc::Rc;

use super::obstacle;
use super::syntax::{Expression, Form, Node};
use super::types::{CType, converted};
use super::unit::Tokens;
use crate::ir::{BinaryOp, Type, UnaryOp};

const MOST_HEIGHT: usize = 500;
const MOST_NODES: usize = 50_000;

/// A node whose type does not follow from its operands.
pub fn typed(form: Form, operands: Vec<Node>, ty: CType, tokens: Tokens) -> Node {
    let height = 1 + operands.iter().map(|operand| operand.height).max().unwrap_or(0);
    let size = 1 + operands.iter().map(|operand| operand.size).sum::<usize>();
    if height > MOST_HEIGHT || size > MOST_NODES {
        return node(Form::Refused(obstacle::LARGE), Vec::new(), tokens);
    }
    let constant = ty.integer().and_then(|ty| Some(converted(fold(&form, &operands)?, ty)));
    Rc::new(Expression { form, operands, ty, constant, tokens, height, size })
}

/// An integer constant.
pub fn integer(value: i128, ty: Type, tokens: Tokens) -> Node {
    typed(Form::Integer(value), Vec::new(), ty.into(), tokens)
}

/// `operand`, converted. A pointer stays as it is if it already points to such things.
pub fn cast(operand: Node, ty: &CType) -> Node {
    let changes_nothing = match operand.ty.element().zip(ty.element()) {
        Some((from, to)) => from.is_like(to),
        None => operand.ty.is_like(ty),
    };
    let tokens = operand.tokens.clone();
    if changes_nothing { operand } else { typed(Form::Cast, vec![operand], ty.clone(), tokens) }
}

/// `left operator right`
pub fn binary(operator: BinaryOp, left: Node, right: Node) -> Node {
    let tokens = left.tokens.start..right.tokens.end.max(left.tokens.end);
    node(Form::Binary(operator), vec![left, right], tokens)
}

/// The sum of two offsets, in the width of an address.
pub fn offset(operator: BinaryOp, left: Node, right: Node) -> Node {
    let wide = |operand| cast(operand, &Type::I64.into());
    match (operator, left.constant, right.constant) {
        (_, _, Some(0)) if matches!(right.form, Form::Integer(_)) => left,
        _ => binary(operator, wide(left), wide(right)),
    }
}

/// The node with other operands.
pub fn rebuilt(old: &Expression, operands: Vec<Node>) -> Node {
    match old.form {
        Form::Index | Form::Member(_) => node(old.form.clone(), operands, old.tokens.clone()),
        Form::Cast if old.ty.element().is_some() => cast(operands[0].clone(), &old.ty),
        _ => typed(old.form.clone(), operands, old.ty.clone(), old.tokens.clone()),
    }
}

/// A node whose type follows from its operands.
pub fn node(form: Form, mut operands: Vec<Node>, tokens: Tokens) -> Node {
    let is_pointer = |node: &Node| node.ty.element().is_some();
    if matches!(form, Form::Index | Form::Binary(BinaryOp::Add)) && is_pointer(&operands[1]) {
        operands.swap(0, 1);
    }
    if let Some(simpler) = through_pointer(&form, &operands, &tokens) {
        return simpler;
    }
    let ty = type_of(&form, &operands).unwrap_or_else(|| {
        let mut types = operands.iter().map(|operand| &operand.ty);
        types.find(|ty| matches!(ty, CType::Unsupported(_))).cloned().unwrap_or(CType::UNKNOWN)
    });
    typed(form, operands, ty, tokens)
}

/// `(p + k)[i]` and `(&p[k])[i]` are `p[k + i]`, and `(p + k)->x` is `p[k].x`.
fn through_pointer(form: &Form, operands: &[Node], tokens: &Tokens) -> Option<Node> {
    let base = operands.first().filter(|base| base.ty.element().is_some())?;
    let index = |base: &Node, at| node(Form::Index, vec![base.clone(), at], tokens.clone());
    match (form, &base.form) {
        (Form::Member(_), _) if base.path().is_none() => {
            let record = index(base, integer(0, Type::I32, tokens.clone()));
            Some(node(form.clone(), vec![record], tokens.clone()))
        }
        (Form::Index, Form::Binary(operator @ (BinaryOp::Add | BinaryOp::Subtract))) => {
            let (at, by) = (operands[1].clone(), base.operands[1].clone());
            Some(index(&base.operands[0], offset(*operator, at, by)))
        }
        (Form::Index, Form::Address) => match &base.operands[0] {
            cell if matches!(cell.form, Form::Index) => {
                let at = offset(BinaryOp::Add, cell.operands[1].clone(), operands[1].clone());
                Some(index(&cell.operands[0], at))
            }
            whole => matches!(operands[1].form, Form::Integer(0)).then(|| whole.clone()),
        },
        _ => None,
    }
}

fn type_of(form: &Form, operands: &[Node]) -> Option<CType> {
    let number = |at: usize| operands[at].ty.arithmetic();
    let ty = match form {
        Form::Name(symbol) => symbol.ty.clone(),
        Form::Size(_) | Form::Group | Form::Assign | Form::Postfix => operands[0].ty.clone(),
        Form::Comma => operands[1].ty.clone(),
        Form::Unary(UnaryOp::Not) => Type::I32.into(),
        Form::Unary(_) => number(0)?.promoted().into(),
        Form::Binary(operator) if operator.compares() || operator.short_circuits() => {
            Type::I32.into()
        }
        Form::Binary(BinaryOp::ShiftLeft | BinaryOp::ShiftRight) => number(0)?.promoted().into(),
        Form::Binary(_) => match operands[0].ty.element() {
            Some(element) => number(1).map(|_| CType::Pointer(element.clone().into(), false))?,
            None => number(0)?.common(number(1)?).into(),
        },
        Form::Select => number(1)?.common(number(2)?).into(),
        Form::Index => operands[0].ty.element()?.clone(),
        Form::Address => CType::Pointer(operands[0].ty.clone().into(), false),
        Form::Member(name) => match operands[0].ty.element().unwrap_or(&operands[0].ty) {
            unsupported @ CType::Unsupported(_) => unsupported.clone(),
            record => record.member(name)?.clone(),
        },
        _ => return None,
    };
    Some(ty)
}

/// The value before it is converted to the node's type.
fn fold(form: &Form, operands: &[Node]) -> Option<i128> {
    let value = |at: usize| operands[at].constant;
    match form {
        Form::Integer(value) => Some(*value),
        Form::Size(_) | Form::Cast | Form::Unary(UnaryOp::Negate) => {
            value(0).map(|value| if matches!(form, Form::Unary(_)) { -value } else { value })
        }
        Form::Unary(UnaryOp::Not) => Some((value(0)? == 0).into()),
        Form::Unary(UnaryOp::Complement) => Some(!value(0)?),
        Form::Select => Some([value(2)?, value(1)?][usize::from(value(0)? != 0)]),
        Form::Binary(operator) => {
            let ty = operands[0].ty.integer()?.common(operands[1].ty.integer()?);
            fold_binary(*operator, value(0)?, value(1)?, ty)
        }
        _ => None,
    }
}

fn fold_binary(operator: BinaryOp, left: i128, right: i128, ty: Type) -> Option<i128> {
    let (a, b) = (converted(left, ty), converted(right, ty));
    let shift = || u32::try_from(right).ok().filter(|bits| *bits < 64);
    Some(match operator {
        BinaryOp::Multiply => a.wrapping_mul(b),
        BinaryOp::Divide => a.checked_div(b)?,
        BinaryOp::Remainder => a.checked_rem(b)?,
        BinaryOp::Add => a + b,
        BinaryOp::Subtract => a - b,
        BinaryOp::ShiftLeft => left << shift()?,
        BinaryOp::ShiftRight => left >> shift()?,
        BinaryOp::Less => (a < b).into(),
        BinaryOp::LessEqual => (a <= b).into(),
        BinaryOp::Greater => (a > b).into(),
        BinaryOp::GreaterEqual => (a >= b).into(),
        BinaryOp::Equal => (a == b).into(),
        BinaryOp::NotEqual => (a != b).into(),
        BinaryOp::BitAnd => a & b,
        BinaryOp::BitXor => a ^ b,
        BinaryOp::BitOr => a | b,
        BinaryOp::And => (a != 0 && b != 0).into(),
        BinaryOp::Or => (a != 0 || b != 0).into(),
    })
}
