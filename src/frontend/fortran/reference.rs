//! Prints a region's syntax as a subroutine of its own: the baseline for timing, and an oracle that
//! owes nothing to the IR's statements or to the code generator.

use itertools::Itertools;

use super::read::{is_logical, spell_integer};
use crate::frontend::shared::lower::Bindings;
use crate::frontend::shared::syntax::{Expression, Form, Header, Shape, Statement, Symbol};
use crate::frontend::shared::types::CType;
use crate::ir::{
    Affine, BinaryOp, Names, POWER, Region, Site, Storage, Type, UnaryOp, VariableId,
    fortran_intrinsic,
};

/// As [`Site::reference`]. At the sizes that the source shows, the compiler sees constants, as it
/// does in the user's file.
pub fn print(body: &Statement, region: &Region, bindings: &Bindings) -> String {
    let printer = Printer { region, bindings };
    let sizes = (0..region.parameters.len()).map(|number| format!("given{number}")).collect_vec();
    let arguments = region.arguments().map(|(id, _)| format!("passed{}", id.0));
    let all = sizes.iter().cloned().chain(arguments).join(", ");
    let parameters = sizes.iter().zip(&region.parameters);
    let shown = parameters.filter_map(|(name, it)| Some(format!("{name} == {}_8", it.value?)));
    let shown = shown.collect_vec().join(" .and. ");

    let mut lines = vec![format!("subroutine {}({all}) bind(c)", Site::REFERENCE)];
    lines.extend(printer.dummies(false));
    let mut inner = printer.subroutine("general", &all, body, false);
    if shown.is_empty() {
        lines.push(format!("call general({all})"));
    } else {
        lines.push(format!(
            "if ({shown}) then\ncall fixed({all})\nelse\ncall general({all})\nend if"
        ));
        inner += &printer.subroutine("fixed", &all, body, true);
    }
    format!("{}\ncontains\n{inner}end subroutine\n", lines.join("\n"))
}

/// Gives everything a name of its own, since the user's may be an intrinsic's.
struct Printer<'a> {
    region: &'a Region,
    bindings: &'a Bindings,
}

impl Names for Printer<'_> {
    fn level(&self, _: usize) -> String {
        unreachable!("extents name no counters")
    }

    fn parameter(&self, number: usize) -> String {
        format!("size{number}")
    }

    fn variable(&self, id: VariableId) -> String {
        let is_copied = self.region[id].storage == Storage::Scalar;
        format!("{}{}", if is_copied { "own" } else { "passed" }, id.0)
    }
}

impl Printer<'_> {
    fn dummies(&self, has_shapes: bool) -> Vec<String> {
        let sizes =
            (0..self.region.parameters.len()).map(|it| format!("integer(8), value :: given{it}"));
        let arguments =
            self.region.arguments().zip(&self.bindings.views).map(|((id, it), view)| {
                let attribute = match it.storage {
                    Storage::Invariant => ", value",
                    _ if it.distinct => "",
                    _ => ", target",
                };
                let shape = view.as_ref().map(|view| {
                    let last = |extent: &Affine| self.affine(&(extent.clone() - 1));
                    let rows = view.extents.iter().rev().filter(|_| has_shapes);
                    format!("({}0:*)", rows.map(|it| format!("0:{}, ", last(it))).join(""))
                });
                let (ty, shape) = (self.region.fortran_type(id), shape.unwrap_or_default());
                format!("{ty}{attribute} :: passed{}{shape}", id.0)
            });
        sizes.chain(arguments).collect()
    }

    fn subroutine(&self, name: &str, all: &str, body: &Statement, is_fixed: bool) -> String {
        let (mut lines, mut after) = (Vec::new(), Vec::new());
        let (mut head, mut actuals) = (Vec::new(), Vec::new());
        let sizes = self.region.parameters.iter().zip(&self.bindings.parameter_types);
        for (number, (size, ty)) in sizes.enumerate() {
            let (own, declared) = (self.parameter(number), ty.fortran_name());
            match size.value.filter(|_| is_fixed) {
                Some(value) => head.push(format!("{declared}, parameter :: {own} = {value}_8")),
                None => {
                    head.push(format!("{declared}, value :: {own}"));
                    actuals.push((own, format!("int(given{number}, {})", ty.fortran_kind())));
                }
            }
        }
        head.extend(self.dummies(true));
        for (id, variable) in self.region.arguments().filter(|it| it.1.storage == Storage::Scalar) {
            let own = self.variable(id);
            head.push(format!("{} :: {own}", self.region.fortran_type(id)));
            lines.push(format!("{own} = passed{}", id.0));
            after.extend(variable.outlives.then(|| format!("passed{} = {own}", id.0)));
        }
        let counters = body.loops().flat_map(Header::counters).unique_by(|symbol| symbol.id);
        let counters = counters.filter(|symbol| self.bindings.locals.contains(&symbol.id));
        head.extend(counters.map(|symbol| self.declaration(symbol)));
        self.statement(body, &mut lines);
        let (formals, actuals): (String, String) =
            actuals.into_iter().map(|(formal, actual)| (formal + ", ", actual + ", ")).unzip();
        let text = [head, lines, after].concat().join("\n");
        format!(
            "subroutine {name}({all})\n{}\ncall {name}_nest({actuals}{all})\nend subroutine\n\
             subroutine {name}_nest({formals}{all})\n{text}\nend subroutine\n",
            self.dummies(false).join("\n")
        )
    }

    fn declaration(&self, symbol: &Symbol) -> String {
        let (mut bounds, mut ty) = (Vec::new(), &symbol.ty);
        while let CType::Array(element, Some(length)) = ty {
            bounds.insert(0, format!("0:{} - 1", self.expression(length)));
            ty = element;
        }
        let number = ty.arithmetic().unwrap_or(Type::I32).fortran_name();
        let ty = if is_logical(ty) { number.replace("integer", "logical") } else { number };
        let shape =
            if bounds.is_empty() { String::new() } else { format!("({})", bounds.join(", ")) };
        format!("{ty} :: local{}{shape}", symbol.id)
    }

    fn statement(&self, statement: &Statement, lines: &mut Vec<String>) {
        let inner = &statement.inner;
        match &statement.shape {
            Shape::Expression(node) => lines.push(self.expression(node)),
            Shape::If(test) => {
                lines.push(format!("if ({}) then", self.expression(test)));
                for (arm, word) in inner.iter().zip([None, Some("else")]) {
                    lines.extend(word.map(String::from));
                    self.statement(arm, lines);
                }
                lines.push("end if".into());
            }
            Shape::For(Header { start, test: Some(test), step }) => {
                lines.extend(start.iter().map(|it| self.expression(it)));
                // The counter is set last. Its bound ends the test, and its step the increment.
                let (first, mut last) = (lines.pop().unwrap_or_default(), test);
                while matches!(last.form, Form::Binary(operator) if operator.short_circuits()) {
                    last = &last.operands[1];
                }
                let [last, step] =
                    [last, &step[0].operands[1]].map(|it| self.expression(&it.operands[1]));
                lines.push(format!("do {first}, {last}, {step}"));
                self.statement(&inner[0], lines);
                lines.push("end do".into());
            }
            _ => {
                let mut blocks = 0;
                for each in inner {
                    if let Shape::Declaration(names) = &each.shape {
                        lines.push("block".into());
                        lines.extend(names.iter().map(|it| self.declaration(&it.symbol)));
                        blocks += 1;
                    }
                    self.statement(each, lines);
                }
                lines.extend(vec!["end block".into(); blocks]);
            }
        }
    }

    fn expression(&self, node: &Expression) -> String {
        let operand = |at: usize| self.expression(&node.operands[at]);
        // Parentheses that the user did not write would keep the compiler from fusing operations.
        let bound = |at: usize| match node.operands[at].form {
            Form::Binary(_) | Form::Unary(_) | Form::Call(_)
                if !node.operands[at].ty.arithmetic().is_some_and(Type::is_float) =>
            {
                format!("({})", operand(at))
            }
            _ => operand(at),
        };
        let call =
            |name: &str| format!("{name}({})", (0..node.operands.len()).map(operand).join(", "));
        let ty = node.ty.arithmetic().unwrap_or(Type::I32);
        match &node.form {
            Form::Name(_) | Form::Index if ty < Type::I32 && !is_logical(&node.ty) => {
                format!("int({}, 4)", self.cell(node))
            }
            Form::Name(_) | Form::Index => self.cell(node),
            Form::Size(name) if let Some(number) = self.bindings.sizes.get(name) => {
                self.parameter(*number)
            }
            Form::Integer(value) if is_logical(&node.ty) => format!(".{}.", *value != 0),
            Form::Integer(value) => spell_integer(*value, ty.max(Type::I32)),
            Form::Float(text) => {
                format!("{}_{}", text.trim_end_matches(['f', 'L']), ty.fortran_kind())
            }
            Form::Group => format!("({})", operand(0)),
            Form::Unary(UnaryOp::Complement) => call("not"),
            Form::Unary(UnaryOp::Not) => format!(".not. {}", bound(0)),
            Form::Unary(UnaryOp::Negate) => format!("-{}", bound(0)),
            Form::Binary(operator) => match spell(*operator, is_logical(&node.operands[0].ty)) {
                name if name.starts_with(char::is_alphabetic) => call(name),
                sign => format!("{} {sign} {}", bound(0), bound(1)),
            },
            Form::Select => format!("merge({}, {}, {})", operand(1), operand(2), operand(0)),
            Form::Cast if is_logical(&node.ty) => {
                format!("logical({}, {})", operand(0), ty.fortran_kind())
            }
            Form::Cast if ty.is_float() => format!("real({}, {})", operand(0), ty.fortran_kind()),
            Form::Cast => format!("int({}, {})", operand(0), ty.max(Type::I32).fortran_kind()),
            Form::Assign => format!("{} = {}", self.cell(&node.operands[0]), operand(1)),
            Form::Call(name) if name == POWER => format!("{} ** {}", bound(0), bound(1)),
            Form::Call(name) => {
                call(fortran_intrinsic(name.trim_start_matches("__builtin_")).unwrap_or(name))
            }
            _ => operand(0),
        }
    }

    fn cell(&self, mut node: &Expression) -> String {
        let mut subscripts = Vec::new();
        while let Form::Index = node.form {
            subscripts.push(self.expression(&node.operands[1]));
            node = &node.operands[0];
        }
        let name = node.as_name().map(|symbol| self.name(symbol)).unwrap_or_default();
        if subscripts.is_empty() { name } else { format!("{name}({})", subscripts.join(", ")) }
    }

    /// What is neither a parameter nor an argument is a constant, or has no effect.
    fn name(&self, symbol: &Symbol) -> String {
        if self.bindings.locals.contains(&symbol.id) {
            return format!("local{}", symbol.id);
        }
        let argument = self.region.arguments().find(|(_, it)| it.spelling == symbol.name);
        let number = match (self.bindings.sizes.get(&symbol.name), argument) {
            (Some(number), _) => self.parameter(*number),
            (None, Some((id, variable))) if variable.storage == Storage::Invariant => {
                self.variable(id)
            }
            (None, Some((id, _))) => return self.variable(id),
            (None, None) => {
                let value = self.bindings.constants.get(&symbol.name).copied().unwrap_or(1);
                match symbol.ty.arithmetic().unwrap_or(Type::I32) {
                    ty if ty.is_float() => format!("1.0_{}", ty.fortran_kind()),
                    ty => spell_integer(value, ty),
                }
            }
        };
        if is_logical(&symbol.ty) { format!("({number} /= 0)") } else { number }
    }
}

/// An operator's sign, or the intrinsic that stands for it.
fn spell(operator: BinaryOp, is_logical: bool) -> &'static str {
    match operator {
        BinaryOp::Equal if is_logical => ".eqv.",
        BinaryOp::NotEqual if is_logical => ".neqv.",
        BinaryOp::NotEqual => "/=",
        BinaryOp::And => ".and.",
        BinaryOp::Or => ".or.",
        BinaryOp::Remainder => "mod",
        BinaryOp::ShiftLeft => "shiftl",
        BinaryOp::ShiftRight => "shifta",
        BinaryOp::BitAnd => "iand",
        BinaryOp::BitXor => "ieor",
        BinaryOp::BitOr => "ior",
        other => other.symbol(),
    }
}
