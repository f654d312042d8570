//! Tests of scalars that no affine condition could make, such as `alpha == 1.0`.

use serde::{Deserialize, Serialize};

use super::{Access, Affine, BinaryOp, Condition, Expr, ExprKind, Region, Type, VariableId};

/// Whether a scalar that the region only reads has exactly the bits of a constant. Conditions see
/// it as a parameter, numbered after the region's own, that is 1 or 0.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Switch {
    /// The scalar.
    pub variable: VariableId,
    /// Its type.
    pub ty: Type,
    /// The constant, which the type can hold.
    pub value: f64,
}

impl Switch {
    /// The constant, in the scalar's type.
    pub fn constant(&self) -> Expr {
        number(self.value, self.ty)
    }

    /// The parameter's value.
    pub fn test(&self) -> Expr {
        let equal = |left, right| Expr::binary(BinaryOp::Equal, left, right, Type::I32);
        let scalar = Expr::load(Access::new(self.variable, []), self.ty);
        let is_equal = equal(scalar.clone(), self.constant());
        if self.value != 0.0 || !self.ty.is_float() {
            return is_equal;
        }
        // The two zeros are equal, and their products differ.
        let operands = vec![number(1.0, Type::F64), scalar.cast(Type::F64)];
        let sign = Expr { kind: ExprKind::Call("copysign".into(), operands), ty: Type::F64 };
        let has_sign = equal(sign, number(self.value.signum(), Type::F64));
        Expr::binary(BinaryOp::And, is_equal, has_sign, Type::I32)
    }
}

fn number(value: f64, ty: Type) -> Expr {
    let text = match ty {
        Type::F32 => format!("{:?}f", value as f32),
        Type::F64 => format!("{value:?}"),
        Type::LongDouble => return number(value, Type::F64).cast(ty),
        _ => return Expr { kind: ExprKind::Index((value as i64).into()), ty },
    };
    let text = if value.is_sign_negative() { format!("({text})") } else { text };
    Expr { kind: ExprKind::Literal(text), ty }
}

impl Region {
    /// The switch that has this parameter number, if it is not a size's.
    pub fn switch(&self, number: usize) -> Option<&Switch> {
        self.switches.get(number.checked_sub(self.parameters.len())?)
    }

    /// Each switch, with the condition that it is on.
    pub fn each_switch(&self) -> impl Iterator<Item = (&Switch, Condition)> {
        let numbered = self.switches.iter().zip(self.parameters.len()..);
        numbered.map(|(switch, number)| (switch, Condition::at_most(1, Affine::parameter(number))))
    }
}
