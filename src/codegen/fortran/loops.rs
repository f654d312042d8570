//! Prints loops, tests and the scopes of registers.

use std::collections::HashMap;

use itertools::Itertools;

use super::lines::{Lines, Locals, conditional, construct, declarations, scoped};
use super::names::Scope;
use super::vector;
use crate::codegen::alignment::LEAST_VECTORS;
use crate::codegen::code::{Code, Lanes, Loop, Phase};
use crate::codegen::program::Home;
use crate::ir::{
    Access, Affine, BinaryOp, Bound, Condition, Names, Precedence, Text, Threads, VariableId,
};

/// Prints the bodies of one nest.
#[derive(Default)]
pub struct Printer {
    /// The test for the first lane of each mask, by its number.
    masks: HashMap<usize, Condition>,
}

impl Printer {
    /// The code, in a scope with the variables that it declares.
    pub fn body(&mut self, code: &[Code], scope: &Scope) -> Lines {
        let mut locals = Locals::new();
        let lines = self.code(code, scope, &mut locals);
        scoped(declarations(locals), lines)
    }

    fn code(&mut self, code: &[Code], scope: &Scope, locals: &mut Locals) -> Lines {
        let mut lines = Lines::new();
        for (at, each) in code.iter().enumerate() {
            lines.extend(match each {
                Code::Declare(register) => declare(*register, &code[at..], scope, locals),
                Code::Mask(number, _, test) => {
                    self.masks.insert(*number, test.clone());
                    continue;
                }
                Code::If(test, body) => {
                    conditional(scope.condition(test), self.code(body, scope, locals))
                }
                Code::Scope(body) => self.body(body, scope),
                Code::Loop(each) => self.each_phase(each, scope),
                Code::Scalar(action) => scope.statement(action),
                Code::Atomic { target, operator, operand } => {
                    let (cell, operand) = (Text::atom(scope.access(target)), scope.expr(operand));
                    let update = format!("{cell} = {}", scope.operate(&cell, *operator, &operand));
                    vec!["!$omp atomic".into(), update]
                }
                Code::Vector(action) => {
                    vector::action(action, action.mask.map(|it| &self.masks[&it]), scope, locals)
                }
                Code::Transpose(block) => vector::transpose(block, scope),
                Code::Slide { .. } | Code::Prefetch(_) => unreachable!("Fortran cannot say these"),
            });
        }
        lines
    }

    /// Walks the whole square, and passes over the cells outside the loop's bounds.
    fn along_curve(&mut self, side: i64, first: &Bound, phase: &Phase, scope: &Scope) -> Lines {
        let level = scope.levels.len() - 1;
        let (name, cell) = (scope.level(level), Bound::from(Affine::level(level)));
        let step = scope.inside(&format!("{name}_step")).counter();
        let is_inside = scope.condition(&(first.at_most(&cell) & cell.at_most(&phase.last)));
        let mut body = vec![format!("{name} = {}({step}, {side}_8)", scope.namer.hilbert())];
        body.extend(conditional(is_inside, self.body(&phase.body, scope)));
        let body = scoped(vec![format!("integer(8) :: {name}")], body);
        construct(format!("do {step} = 0, {}_8", side * side - 1), body, "end do")
    }

    fn each_phase(&mut self, each: &Loop, outer: &Scope) -> Lines {
        let scope = outer.inside(&each.name);
        if let ([only], Some(side)) = (&each.phases[..], each.curve) {
            return self.along_curve(side, &each.first, only, &scope);
        }
        let (name, first) = (scope.counter(), scope.bound(&each.first).to_string());
        if let ([only], None) = (&each.phases[..], &each.align) {
            return self.phase(&first, only, each, &scope);
        }
        let mut lines = vec![format!("{name} = {first}")];
        if let Some(((cell, lanes), last)) = each.align.as_ref().zip(each.phases.last()) {
            let longest = scope.bound(&last.last.plus(-LEAST_VECTORS * lanes.count as i64));
            let early = lanes_before(cell, *lanes, &scope);
            lines.push(format!("if ({name} <= {longest}) {name} = {name} - {early}"));
        }
        for phase in &each.phases {
            if each.threads.is_none() {
                // A loop leaves its counter at the first value that it did not run.
                lines.extend(self.phase(&name, phase, each, &scope));
                continue;
            }
            let (from, step) = (scope.namer.reserved("from"), phase.step);
            let last = scope.bound(&phase.last).operand(Precedence::Sum);
            let body = [
                vec![format!("{from} = {name}")],
                self.phase(&from, phase, each, &scope),
                vec![format!("{name} = {from} + (({last} - {from}) / {step} + 1) * {step}")],
            ];
            let body = scoped(vec![format!("integer(8) :: {from}")], body.concat());
            lines.extend(conditional(format!("{name} <= {last}"), body));
        }
        lines
    }

    fn phase(&mut self, first: &str, phase: &Phase, each: &Loop, scope: &Scope) -> Lines {
        let name = scope.counter();
        let step = if phase.step == 1 { String::new() } else { format!(", {}", phase.step) };
        let head = format!("do {name} = {first}, {}{step}", scope.bound(&phase.last));
        let mut lines = each.pragmas.iter().map(|words| directive(words)).collect_vec();
        let stays_scalar = needs_scalars(&phase.body);
        let mut body = self.body(&phase.body, scope);
        match each.threads {
            Some(threads) => {
                lines.push(parallel(threads, &each.totals, stays_scalar, scope));
                body = with_thread_number(body, scope);
            }
            None => lines.extend(stays_scalar.then(|| "!GCC$ novector".to_owned())),
        }
        [lines, construct(head, body, "end do")].concat()
    }
}

/// A register starts as zero, unless the code that follows plainly fills it.
fn declare(register: VariableId, code: &[Code], scope: &Scope, locals: &mut Locals) -> Lines {
    let name = scope.bare(register);
    let shape = match scope.program[register].home {
        Home::Register { lanes: lanes @ 2.. } => format!("(0:{})", lanes - 1),
        _ => String::new(),
    };
    locals.push((scope.type_of(register), format!("{name}{shape}")));
    let fills = |code: &Code| {
        let (action, is_whole) = match code {
            Code::Declare(_) | Code::Mask(..) => return None,
            Code::Scalar(action) => (action, true),
            Code::Vector(it) => (&it.action, it.mask.is_none()),
            Code::Transpose(it) => return it.registers.contains(&register).then_some(!it.is_store),
            _ => return Some(false),
        };
        let first = action.references().into_iter().find(|it| it.access.variable == register)?;
        Some(is_whole && first.writes && first.certain)
    };
    let is_filled = code.iter().find_map(fills) == Some(true);
    Vec::from_iter((!is_filled).then(|| format!("{name} = 0")))
}

/// How many cells lie between a vector's boundary and this one, which may be outside its array.
fn lanes_before(cell: &Access, lanes: Lanes, scope: &Scope) -> String {
    let array = cell.variable;
    let origin = Access::new(array, cell.subscripts.iter().map(|_| 0.into()));
    let start = scope.namer.address(&scope.access(&origin), &scope.type_of(array));
    let start =
        Text::new(format!("{start} / {}", scope.program[array].ty.bytes()), Precedence::Product);
    let offset = scope.flat(array, cell.subscripts.iter().map(|it| scope.subscript(it)));
    format!("modulo({}, {}_8)", scope.operate(&start, BinaryOp::Add, &offset), lanes.count)
}

fn needs_scalars(code: &[Code]) -> bool {
    code.iter().any(|each| match each {
        Code::If(_, body) | Code::Scope(body) => needs_scalars(body),
        Code::Scalar(action) => action.calls_vector_library(),
        _ => false,
    })
}

/// The directive that stands for `#pragma words`.
fn directive(words: &str) -> String {
    match words.split_once(' ') {
        Some(("omp", rest)) => format!("!$omp {rest}"),
        Some(("GCC", rest)) => format!("!GCC$ {rest}"),
        _ => format!("!DIR$ {words}"),
    }
}

fn parallel(
    threads: Threads,
    totals: &[(VariableId, BinaryOp)],
    stays_scalar: bool,
    scope: &Scope,
) -> String {
    let totals = totals.iter().map(|&(total, operator)| {
        let operator = match operator {
            BinaryOp::Less => "min",
            BinaryOp::Greater => "max",
            BinaryOp::BitAnd => "iand",
            BinaryOp::BitXor => "ieor",
            BinaryOp::BitOr => "ior",
            other => other.symbol(),
        };
        format!(" reduction({operator}: {})", scope.bare(total))
    });
    let scalar = if stays_scalar { " simd safelen(1)" } else { "" };
    format!("!$omp parallel do{scalar} {}{}", threads.clauses(), totals.format(""))
}

/// A parallel loop's body, after the number that picks this thread's share of each buffer.
fn with_thread_number(body: Lines, scope: &Scope) -> Lines {
    let thread = scope.namer.reserved("thread");
    if !body.iter().any(|line| line.contains(&format!("{thread})"))) {
        return body;
    }
    let declarations = vec![
        format!("integer(8) :: {thread}"),
        "!$ integer(4), external :: omp_get_thread_num".into(),
    ];
    let start = vec![format!("{thread} = 0"), format!("!$ {thread} = omp_get_thread_num()")];
    scoped(declarations, [start, body].concat())
}
