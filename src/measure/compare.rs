//! How two runs' results differ.

use serde::{Deserialize, Serialize};

use super::cell;
use super::inputs::Block;
use crate::ir::Type;

/// The worst disagreement between two results that are not identical.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Difference {
    /// Whether rounding could explain every disagreement.
    pub small: bool,
    /// The cell and its two values.
    pub description: String,
}

/// Compares the concatenated results of `blocks`.
pub(super) fn difference(blocks: &[Block], found: &[u8], expected: &[u8]) -> Option<Difference> {
    let mut start = 0;
    let differences = blocks.iter().filter(|block| block.outlives).filter_map(|block| {
        let bytes = start..start + block.bytes.len();
        start = bytes.end;
        block_difference(block, &found[bytes.clone()], &expected[bytes])
    });
    differences.min_by_key(|difference| difference.small)
}

fn block_difference(block: &Block, found: &[u8], expected: &[u8]) -> Option<Difference> {
    if found == expected {
        return None;
    }
    let (width, load) = (block.ty.bytes(), |bytes| cell::load(block.ty, bytes));
    // Cancellation leaves errors in proportion to the operands, for which the largest cell stands.
    let magnitudes = expected.chunks(width).map(|bytes| load(bytes).abs());
    let scale = magnitudes.filter(|value| value.is_finite()).fold(0.0, f64::max);
    let pairs = found.chunks(width).zip(expected.chunks(width)).enumerate();
    let unequal = pairs.filter(|(_, (a, b))| a != b).map(|(at, (a, b))| (at, load(a), load(b)));
    // In this order a NaN is larger than any number.
    let (at, found, expected) =
        unequal.max_by(|a, b| (a.1 - a.2).abs().total_cmp(&(b.1 - b.2).abs()))?;
    let tolerance = if block.ty == Type::F32 { 1e-2 } else { 1e-7 };
    Some(Difference {
        small: block.ty.is_float() && (found - expected).abs() <= tolerance * scale,
        description: format!("cell {at} of `{}` is {found:?}, not {expected:?}", block.name),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn against_one_two(found: [f64; 2]) -> Option<Difference> {
        let bytes = |values: [f64; 2]| values.map(f64::to_le_bytes).concat();
        let block = Block { name: "A".into(), ty: Type::F64, bytes: 0..16, outlives: true };
        difference(&[block], &bytes(found), &bytes([1.0, 2.0]))
    }

    #[test]
    fn rounding_is_told_from_error() {
        assert!(against_one_two([1.0, 2.0]).is_none());
        assert!(against_one_two([1.0 + 1e-15, 2.0]).unwrap().small);
        assert!(!against_one_two([f64::NAN, 2.0 + 1e-15]).unwrap().small);
        let wrong = against_one_two([1.0 + 1e-15, 3.0]).unwrap();
        assert_eq!((wrong.small, &*wrong.description), (false, "cell 1 of `A` is 3.0, not 2.0"));
    }
}
