//! C's types, on a 64-bit Unix.

use std::cell::OnceCell;
use std::ops::RangeInclusive;
use std::rc::Rc;

use super::syntax::{Node, Symbol};
use crate::ir::Type;

/// A type, without the qualifiers that change nothing.
#[derive(Clone)]
pub enum CType {
    /// A number, and its name in C, which tells `long long` from `long`.
    Arithmetic(Type, &'static str),
    /// A pointer, and whether it is `restrict`.
    Pointer(Rc<CType>, bool),
    /// An array, and its length.
    Array(Rc<CType>, Option<Node>),
    /// A structure or a union.
    Record(Rc<Record>),
    /// A function, by its result and its parameters.
    Function(Rc<CType>, Rc<[Rc<Symbol>]>),
    /// Completes "it is ...": `volatile`, `a bit-field`.
    Unsupported(&'static str),
}

/// A structure or a union.
pub struct Record {
    /// Whether its members overlap.
    pub is_union: bool,
    /// Set by its definition. One without a name is a record whose members count as this one's.
    pub members: OnceCell<Vec<(String, CType)>>,
    /// Its size and alignment, once asked for.
    pub layout: OnceCell<Option<Layout>>,
}

/// Where the parts of an object lie, if no attribute packs them.
#[derive(Clone)]
pub struct Layout {
    /// Its size.
    pub bytes: i64,
    alignment: i64,
    offsets: Vec<i64>,
}

impl From<Type> for CType {
    fn from(ty: Type) -> Self {
        Self::Arithmetic(ty, ty.c_name())
    }
}

impl CType {
    /// What an operation on the wrong operands gives.
    pub const UNKNOWN: Self = Self::Unsupported("of a type that Tilewright does not know");

    /// The representation of a number.
    pub fn arithmetic(&self) -> Option<Type> {
        match self {
            Self::Arithmetic(ty, _) => Some(*ty),
            _ => None,
        }
    }

    /// The representation of an integer.
    pub fn integer(&self) -> Option<Type> {
        self.arithmetic().filter(|ty| !ty.is_float())
    }

    /// The representation of plain `char`, whose sign a build may choose.
    pub fn plain_char(&self) -> Option<Type> {
        self.arithmetic().filter(|_| matches!(self, Self::Arithmetic(_, "char")))
    }

    /// What a subscript gives.
    pub fn element(&self) -> Option<&Self> {
        match self {
            Self::Pointer(element, _) | Self::Array(element, _) => Some(element),
            _ => None,
        }
    }

    /// An array's length, if it is a constant.
    pub fn length(&self) -> Option<i64> {
        let Self::Array(_, Some(length)) = self else { return None };
        length.constant?.try_into().ok().filter(|length| *length >= 0)
    }

    /// A member's type.
    pub fn member(&self, name: &str) -> Option<&Self> {
        let Self::Record(record) = self else { return None };
        record.members.get()?.iter().find_map(|(own, ty)| match own.as_str() {
            "" => ty.member(name),
            own => (own == name).then_some(ty),
        })
    }

    /// Whether the member has its bytes to itself.
    pub fn keeps_apart(&self, name: &str) -> bool {
        matches!(self, Self::Record(record) if !record.is_union) && self.position(name).is_some()
    }

    /// How many bytes into a structure its own member lies.
    pub fn offset_of(&self, name: &str) -> Option<i64> {
        Some(self.layout()?.offsets[self.position(name)?])
    }

    fn position(&self, name: &str) -> Option<usize> {
        let Self::Record(record) = self else { return None };
        record.members.get()?.iter().position(|(own, _)| own == name)
    }

    /// Its layout, if it is plain and constant.
    pub fn layout(&self) -> Option<Layout> {
        let word = |bytes| Some(Layout { bytes, alignment: bytes, offsets: Vec::new() });
        match self {
            Self::Arithmetic(ty, _) => word(ty.bytes() as i64),
            Self::Pointer(..) => word(8),
            Self::Array(element, _) => {
                let element = element.layout()?;
                Some(Layout { bytes: element.bytes.checked_mul(self.length()?)?, ..element })
            }
            Self::Record(record) if !record.is_union => {
                let members = record.members.get()?;
                record.layout.get_or_init(|| lay_out(members)).clone()
            }
            _ => None,
        }
    }

    /// Whether the two are plainly laid out alike.
    pub fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Arithmetic(a, _), Self::Arithmetic(b, _)) => a == b,
            (Self::Pointer(a, _), Self::Pointer(b, _)) => a.is_like(b),
            (Self::Array(a, _), Self::Array(b, _)) => {
                a.is_like(b) && self.length().is_some() && self.length() == other.length()
            }
            (Self::Record(a), Self::Record(b)) => Rc::ptr_eq(a, b),
            _ => false,
        }
    }
}

fn lay_out(members: &[(String, CType)]) -> Option<Layout> {
    let round_up = |bytes: i64, unit: i64| Some(bytes.checked_add(unit - 1)? / unit * unit);
    let mut whole = Layout { bytes: 0, alignment: 1, offsets: Vec::new() };
    for (_, ty) in members {
        let member = ty.layout()?;
        let offset = round_up(whole.bytes, member.alignment)?;
        whole.offsets.push(offset);
        whole.bytes = offset.checked_add(member.bytes)?;
        whole.alignment = whole.alignment.max(member.alignment);
    }
    Some(Layout { bytes: round_up(whole.bytes, whole.alignment)?, ..whole })
}

/// The values of an integer type.
pub fn range(ty: Type) -> RangeInclusive<i128> {
    let count = if ty == Type::Bool { 2 } else { 1 << (8 * ty.bytes()) };
    if ty.is_signed() { -count / 2..=count / 2 - 1 } else { 0..=count - 1 }
}

/// An integer converted to an integer type.
pub fn converted(value: i128, ty: Type) -> i128 {
    let (least, most) = range(ty).into_inner();
    match ty {
        Type::Bool => (value != 0).into(),
        _ => value.wrapping_sub(least).rem_euclid(most - least + 1) + least,
    }
}

/// An integer constant as C spells it.
pub fn spell_integer(value: i128, ty: Type) -> String {
    let suffix = match ty {
        Type::U32 => "U",
        Type::I64 => "L",
        Type::U64 => "UL",
        _ => "",
    };
    if value < 0 { format!("(-{}{suffix} - 1)", -value - 1) } else { format!("{value}{suffix}") }
}

/// A C expression that holds while the expression or type `subject` has the type `ty`.
pub fn type_test(subject: &str, ty: &str) -> String {
    format!("__builtin_types_compatible_p(__typeof__({subject}), {ty})")
}
