//! Values of each type as they lie in memory, on a little-endian machine.

use crate::ir::Type;

/// A `long double` is x87's 80 bits on x86 and IEEE's 128 elsewhere. Both start with a sign and a
/// 15-bit exponent; x87 then spells out the leading 1.
const X87: bool = cfg!(target_arch = "x86_64");
const EXPONENT_AT: u32 = if X87 { 64 } else { 112 };
const FRACTION_BITS: u32 = if X87 { 63 } else { 112 };
const BIAS: i32 = 16383;

/// Stores a positive number, rounded down if the type is an integer.
pub(super) fn store(ty: Type, value: f64, cell: &mut [u8]) {
    let bits: u128 = match ty {
        Type::F32 => (value as f32).to_bits().into(),
        Type::F64 => value.to_bits().into(),
        Type::LongDouble => {
            let exponent = (value.to_bits() >> 52) as i32 - 1023 + BIAS;
            let fraction = u128::from(value.to_bits() % (1 << 52)) << (FRACTION_BITS - 52);
            (exponent as u128) << EXPONENT_AT | u128::from(X87) << FRACTION_BITS | fraction
        }
        _ => value as u128,
    };
    cell.copy_from_slice(&bits.to_le_bytes()[..ty.bytes()]);
}

/// The nearest `f64` to what a cell holds.
pub(super) fn load(ty: Type, cell: &[u8]) -> f64 {
    let mut bytes = [0; 16];
    bytes[..cell.len()].copy_from_slice(cell);
    let bits = u128::from_le_bytes(bytes);
    let unused = 128 - 8 * ty.bytes();
    match ty {
        Type::F32 => f32::from_bits(bits as u32).into(),
        Type::F64 => f64::from_bits(bits as u64),
        Type::LongDouble => {
            let (sign, exponent) = (bits >> (EXPONENT_AT + 15) & 1, bits >> EXPONENT_AT & 0x7fff);
            let fraction = (bits % (1 << FRACTION_BITS)) as f64 / 2f64.powi(FRACTION_BITS as i32);
            let magnitude = match exponent {
                0x7fff if fraction > 0.0 => f64::NAN,
                _ => (1.0 + fraction) * 2f64.powi(exponent as i32 - BIAS),
            };
            if sign == 0 { magnitude } else { -magnitude }
        }
        _ if ty.is_signed() => ((bits << unused) as i128 >> unused) as f64,
        _ => bits as f64,
    }
}

/// Wipes what is no part of a result: the sign and payload of each NaN, and padding.
pub(super) fn normalise(ty: Type, cells: &mut [u8]) {
    fn each<const N: usize>(cells: &mut [u8], is_nan: impl Fn([u8; N]) -> bool) {
        let cells = cells.as_chunks_mut::<N>().0.iter_mut();
        cells.filter(|cell| is_nan(**cell)).for_each(|cell| cell.fill(0xff));
    }
    match ty {
        Type::F32 => each(cells, |cell| f32::from_le_bytes(cell).is_nan()),
        Type::F64 => each(cells, |cell| f64::from_le_bytes(cell).is_nan()),
        Type::LongDouble => {
            each::<16>(cells, |cell| load(ty, &cell).is_nan());
            let used = EXPONENT_AT as usize / 8 + 2;
            cells.chunks_exact_mut(16).for_each(|cell| cell[used..].fill(0));
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stored_values_load_again() {
        for (ty, value) in
            [(Type::F32, 0.75), (Type::F64, 1.1), (Type::LongDouble, 2000.3), (Type::I16, 9.0)]
        {
            let mut cell = vec![0; ty.bytes()];
            store(ty, value, &mut cell);
            assert_eq!(load(ty, &cell), value);
        }
        assert_eq!(load(Type::I32, &(-7i32).to_le_bytes()), -7.0);
    }

    #[test]
    fn every_nan_is_the_same_but_zeros_keep_their_signs() {
        let normalised = |value: f64| {
            let mut cell = value.to_le_bytes();
            normalise(Type::F64, &mut cell);
            cell
        };
        assert_eq!(normalised(f64::NAN), normalised(-f64::from_bits(f64::NAN.to_bits() + 5)));
        assert_ne!(normalised(0.0), normalised(-0.0));
    }
}
