//! Prints loops, tests and statements.

use itertools::Itertools;

use super::names::Scope;
use super::reads::Reads;
use super::{masks, transpose, vector};
use crate::codegen::alignment::LEAST_VECTORS;
use crate::codegen::code::{Code, Loop, Phase};
use crate::codegen::program::Home;
use crate::ir::{Action, Affine, BinaryOp, Bound, Names, Precedence, VariableId};

/// Indented lines of C.
#[derive(Default)]
pub struct Printer {
    text: String,
    indent: usize,
}

impl Printer {
    pub fn finish(self) -> String {
        self.text
    }

    pub fn line(&mut self, line: impl AsRef<str>) {
        let line = line.as_ref();
        let indent = if line.starts_with('#') || line.is_empty() { 0 } else { self.indent };
        self.text.extend(std::iter::repeat_n("  ", indent).chain([line, "\n"]));
    }

    /// Indents what `body` prints.
    pub fn indented(&mut self, body: impl FnOnce(&mut Self)) {
        self.indent += 1;
        body(self);
        self.indent -= 1;
    }

    /// `head { body }`
    pub fn block(&mut self, head: impl AsRef<str>, body: impl FnOnce(&mut Self)) {
        self.line(format!("{} {{", head.as_ref()).trim_start());
        self.indented(body);
        self.line("}");
    }

    pub fn code(&mut self, code: &[Code], scope: &Scope) {
        let read = Reads::of(code);
        for each in code {
            match each {
                Code::Declare(register) => self.line(declaration(*register, scope)),
                Code::Mask(number, lanes, test) => {
                    // A statement that only fills a register may ignore its mask.
                    let (name, bits) =
                        (masks::name(*number, scope), masks::of(*lanes, test, scope));
                    self.line(format!(
                        "const unsigned long {name} __attribute__((__unused__)) = {bits};"
                    ));
                }
                Code::If(test, body) => self
                    .block(format!("if ({})", scope.condition(test)), |printer| {
                        printer.code(body, scope)
                    }),
                Code::Scope(body) => self.block("", |printer| printer.code(body, scope)),
                Code::Loop(each) => self.each_phase(each, scope),
                Code::Scalar(action) => self.action(action, scope),
                Code::Atomic { target, operator, operand } => {
                    self.openmp("atomic");
                    let (target, operand) = (scope.access(target), scope.expr(operand));
                    self.line(format!("{target} {}= {operand};", operator.symbol()));
                }
                Code::Vector(action) => vector::print(self, action, &read, scope),
                Code::Slide { target, from, by, lanes } => {
                    let ([a, b], picked) = (
                        from.map(|register| scope.variable(register)),
                        (*by..by + lanes).join(", "),
                    );
                    let slid =
                        scope.helpers.shuffle(scope.program[*target].ty, *lanes, [&a, &b], &picked);
                    self.line(format!("{} = {slid};", scope.variable(*target)));
                }
                Code::Transpose(block) => transpose::print(self, block, scope),
                Code::Prefetch(access) => {
                    self.line(format!("__builtin_prefetch({});", scope.address(access)))
                }
            }
        }
    }

    pub(super) fn action(&mut self, action: &Action, scope: &Scope) {
        let mut block = |head: String, body: &[Action]| {
            self.block(head, |printer| {
                body.iter().for_each(|action| printer.action(action, scope))
            });
        };
        match action {
            Action::Assign { .. } => self.line(scope.action(action)),
            Action::While { test, body } => block(format!("while ({})", scope.truth(test)), body),
            Action::If { test, then, otherwise } => {
                block(format!("if ({})", scope.truth(test)), then);
                if !otherwise.is_empty() {
                    block("else".to_owned(), otherwise);
                }
            }
        }
    }

    fn openmp(&mut self, directive: &str) {
        self.line("#ifdef _OPENMP");
        self.line(format!("#pragma omp {directive}"));
        self.line("#endif");
    }

    /// Walks the whole square, and passes over the cells outside the loop's bounds.
    fn along_curve(&mut self, side: i64, first: &Bound, phase: &Phase, scope: &Scope) {
        let level = scope.levels.len() - 1;
        let (name, cell) = (&scope.levels[level], Bound::from(Affine::level(level)));
        let step = scope.helpers.reserved(&format!("step_{name}"));
        let head = format!("for (long {step} = 0; {step} < {}; {step}++)", side * side);
        self.block(head, |printer| {
            printer
                .line(format!("const long {name} = {}({step}, {side});", scope.helpers.hilbert()));
            let is_inside = scope.condition(&(first.at_most(&cell) & cell.at_most(&phase.last)));
            printer.block(format!("if ({is_inside})"), |it| it.code(&phase.body, scope));
        });
    }

    fn each_phase(&mut self, each: &Loop, outer: &Scope) {
        let name = outer.program.loop_name(&each.name, &outer.levels);
        let mut scope = outer.clone();
        scope.levels.push(name.clone());
        if let ([only], Some(side)) = (&each.phases[..], each.curve) {
            return self.along_curve(side, &each.first, only, &scope);
        }
        let start = format!("long {name} = {}", scope.bound(&each.first));
        if let ([only], None) = (&each.phases[..], &each.align) {
            return self.phase(&start, only, each, &scope);
        }
        self.block("", |printer| {
            printer.line(format!("{start};"));
            if let Some(((cell, lanes), last)) = each.align.as_ref().zip(each.phases.last()) {
                let (bytes, count) = (scope.program[cell.variable].ty.bytes(), lanes.count);
                let early =
                    format!("(long)((unsigned long)({}) / {bytes} % {count})", scope.address(cell));
                let longest = scope.bound(&last.last.plus(-LEAST_VECTORS * count as i64));
                printer.line(format!("if ({name} <= {longest}) {name} -= {early};"));
            }
            for phase in &each.phases {
                if each.threads.is_none() && each.pragmas.is_empty() {
                    printer.phase("", phase, each, &scope);
                    continue;
                }
                // OpenMP wants a variable of the loop's own, so the shared one is moved on by hand.
                let (from, last) = (
                    scope.helpers.reserved("from"),
                    scope.bound(&phase.last).operand(Precedence::Sum),
                );
                printer.block(format!("if ({name} <= {last})"), |printer| {
                    printer.line(format!("const long {from} = {name};"));
                    printer.phase(&format!("long {name} = {from}"), phase, each, &scope);
                    printer.line(format!(
                        "{name} += (({last} - {from}) / {0} + 1) * {0};",
                        phase.step
                    ));
                });
            }
        });
    }

    fn phase(&mut self, start: &str, phase: &Phase, each: &Loop, scope: &Scope) {
        let name = scope.levels.last().expect("the loop is in scope");
        let is_strict = phase
            .last
            .values()
            .iter()
            .all(|value| value.offset() < 0 || value.as_constant().is_some());
        let (relation, end): (_, Bound) =
            if is_strict { ("<", phase.last.plus(1)) } else { ("<=", phase.last.clone()) };
        let step =
            if phase.step == 1 { format!("{name}++") } else { format!("{name} += {}", phase.step) };
        each.pragmas.iter().for_each(|words| self.line(format!("#pragma {words}")));
        if let Some(threads) = each.threads {
            let totals = each.totals.iter().map(|&(total, operator)| {
                let operator = match operator {
                    BinaryOp::Less => "min",
                    BinaryOp::Greater => "max",
                    other => other.symbol(),
                };
                format!(" reduction({operator}: {})", scope.program[total].name)
            });
            self.openmp(&format!("parallel for {}{}", threads.clauses(), totals.format("")));
        }
        self.block(
            format!("for ({start}; {name} {relation} {}; {step})", scope.bound(&end)),
            |printer| match each.threads {
                Some(_) => printer.thread_body(&phase.body, scope),
                None => printer.code(&phase.body, scope),
            },
        );
    }

    /// The body, after pointers to this thread's share of the buffers that it uses.
    fn thread_body(&mut self, body: &[Code], scope: &Scope) {
        let earlier = std::mem::take(&mut scope.mentions.borrow_mut().variables);
        let mut inner = Self { text: String::new(), indent: self.indent };
        inner.code(body, scope);
        let used = scope.mentions.borrow().variables.clone();
        scope.mentions.borrow_mut().variables.extend(earlier);
        for buffer in used
            .into_iter()
            .filter(|&id| matches!(scope.program[id].home, Home::Buffer { per_thread: true, .. }))
        {
            let (pool, bytes) = scope.pool_of(buffer);
            self.line(format!(
                "{} = (void *)({pool} + {bytes} * {});",
                scope.array_declaration(buffer),
                scope.helpers.openmp("thread_num", 0)
            ));
        }
        self.text.push_str(&inner.text);
    }
}

fn declaration(register: VariableId, scope: &Scope) -> String {
    let symbol = &scope.program[register];
    let (name, element) = (&symbol.name, symbol.ty.c_name());
    match symbol.home {
        Home::Register { lanes: lanes @ 2.. } if symbol.ty.has_vectors() => {
            format!("{} {name} = {{0}};", scope.helpers.vector(symbol.ty, lanes))
        }
        Home::Register { lanes: lanes @ 2.. } => format!("{element} {name}[{lanes}] = {{0}};"),
        _ => format!("{element} {name} = 0;"),
    }
}
