//! Prints the move of a square block between rows in memory and columns in registers.

use itertools::Itertools;

use super::loops::Printer;
use super::names::Scope;
use crate::codegen::code::Block;
use crate::ir::Names;

pub fn print(printer: &mut Printer, block: &Block, scope: &Scope) {
    let (ty, count) = (scope.program[block.first.variable].ty, block.lanes.count);
    let vector = scope.helpers.vector(ty, count);
    let registers = block.registers.iter().map(|&register| scope.variable(register)).collect_vec();
    let row = |lane: usize| scope.access(&block.lanes.in_lane(&block.first, lane as i64));
    let turn = format!("{}({});", scope.helpers.transpose(ty, count), registers.join(", "));
    if block.is_store {
        printer.line(&turn);
    }
    for (lane, register) in registers.iter().enumerate() {
        printer.line(match block.is_store {
            true => format!("*({vector} *)&{} = {register};", row(lane)),
            false => {
                let cells = format!("*(const {vector} *)&{}", row(lane));
                format!("{register} = {};", scope.helpers.held(ty, count, &cells))
            }
        });
    }
    if !block.is_store {
        printer.line(&turn);
    }
}
