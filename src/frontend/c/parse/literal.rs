//! Numbers and characters.

use crate::frontend::shared::syntax::Form;
use crate::frontend::shared::types::range;
use crate::ir::Type;

/// A number of one of the standard types.
pub fn number(text: &str) -> Option<(Form, Type)> {
    let lower = text.to_ascii_lowercase();
    let (radix, digits) = match lower.split_at_checked(2) {
        Some(("0x", digits)) => (16, digits),
        Some(("0b", digits)) => (2, digits),
        _ => (if lower.starts_with('0') { 8 } else { 10 }, lower.as_str()),
    };
    if digits.contains(['.', if radix == 16 { 'p' } else { 'e' }]) {
        let exponent = digits.rsplit(if radix == 16 { 'p' } else { 'e' }).next()?;
        let ty = match exponent.trim_start_matches(|it: char| "+-.0123456789".contains(it)) {
            "" => Type::F64,
            "f" => Type::F32,
            "l" => Type::LongDouble,
            _ => return None,
        };
        return Some((Form::Float(text.into()), ty));
    }
    let (digits, suffix) = digits.split_at(digits.trim_end_matches(['u', 'l']).len());
    let value = i128::from_str_radix(digits, radix).ok()?;
    let fits = |ty: &Type| {
        let signed_alike =
            if suffix.contains('u') { !ty.is_signed() } else { ty.is_signed() || radix != 10 };
        signed_alike && (ty.bytes() == 8 || !suffix.contains('l')) && range(*ty).contains(&value)
    };
    Some((
        Form::Integer(value),
        [Type::I32, Type::U32, Type::I64, Type::U64].into_iter().find(fits)?,
    ))
}

/// An ASCII character, whose value does not depend on the sign of `char`.
pub fn character(text: &str) -> Option<(Form, Type)> {
    let inside = text.strip_prefix('\'')?.strip_suffix('\'')?;
    let code = match inside.as_bytes() {
        [plain] | [b'\\', plain @ (b'\\' | b'\'' | b'"' | b'?')] => *plain,
        [b'\\', b'x', ..] => u8::from_str_radix(&inside[2..], 16).ok()?,
        [b'\\', letter @ b'a'..=b'z'] => 7 + b"abtnvfr".iter().position(|it| it == letter)? as u8,
        [b'\\', ..] => u8::from_str_radix(&inside[1..], 8).ok()?,
        _ => return None,
    };
    code.is_ascii().then_some((Form::Integer(code.into()), Type::I32))
}
