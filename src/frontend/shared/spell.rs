//! C text for values and conditions in terms of the parameters alone.

use crate::ir::{Affine, Names, Text, VariableId};

/// Spells each parameter, by its number, as a `long`.
pub struct Sizes<F>(pub F);

impl<F: Fn(usize) -> String> Names for Sizes<F> {
    fn level(&self, _: usize) -> String {
        unreachable!("no loop is around the region")
    }

    fn parameter(&self, number: usize) -> String {
        format!("(long)({})", self.0(number))
    }

    fn variable(&self, _: VariableId) -> String {
        unreachable!("affine values name no variables")
    }

    fn floor(&self, value: &Affine, divisor: i64) -> Text {
        let value = self.affine(value);
        Text::atom(format!("(({value}) / {divisor} - (({value}) % {divisor} < 0))"))
    }
}
