//! Memory for a kernel's buffers: one allocation, or the original nest runs.

use itertools::Itertools;

use crate::codegen::c::{Printer, Scope};
use crate::codegen::program::Home;
use crate::ir::{Precedence, VariableId};

/// Buffers start on cache lines, so that no vector straddles two and no two threads share one.
pub const ALIGNMENT: usize = 64;

/// Prints what `call` prints, with a pool for each buffer among `variables`.
pub fn around(
    printer: &mut Printer,
    variables: &[VariableId],
    scope: &Scope,
    call: impl FnOnce(&mut Printer),
) {
    let mut pools = Vec::new();
    for &id in variables {
        let Home::Buffer { extents, per_thread } = &scope.program[id].home else { continue };
        let (pool, bytes) = scope.pool_of(id);
        let lengths = extents
            .iter()
            .map(|extent| format!(" * {}", scope.length(extent).operand(Precedence::Prefix)))
            .join("");
        let element = scope.program[id].ty.bytes();
        // In floating point first, where the product cannot overflow.
        printer.line(format!("if ({element}.0{lengths} > 1e14) return 0;"));
        printer.line(format!("const unsigned long {bytes} = ({element}UL{lengths} + {}) / {ALIGNMENT} * {ALIGNMENT};", ALIGNMENT - 1));
        pools.push((
            pool,
            if *per_thread {
                format!("{bytes} * {}", scope.helpers.openmp("max_threads", 1))
            } else {
                bytes
            },
        ));
    }
    if pools.is_empty() {
        return call(printer);
    }
    let memory = scope.helpers.reserved("memory");
    printer.line(format!(
        "char *{memory} = __builtin_malloc({} + {ALIGNMENT});",
        pools.iter().map(|(_, bytes)| bytes).join(" + ")
    ));
    printer.line(format!("if (!{memory}) return 0;"));
    let mut start = format!("{memory} + -(unsigned long){memory} % {ALIGNMENT}");
    for (pool, bytes) in pools {
        printer.line(format!("char *{pool} = {start};"));
        start = format!("{pool} + {bytes}");
    }
    call(printer);
    printer.line(format!("__builtin_free({memory});"));
}
