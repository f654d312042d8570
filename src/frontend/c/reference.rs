//! Prints a region's syntax as a C file of its own: the baseline for timing, and an oracle that
//! owes nothing to the IR's statements or to the code generator.

use itertools::Itertools;

use crate::frontend::shared::lower::{Bindings, View};
use crate::frontend::shared::syntax::{Expression, Form, Header, Node, Shape, Statement, Symbol};
use crate::frontend::shared::types::{CType, spell_integer};
use crate::frontend::shared::{library, spell};
use crate::ir::{Names, Region, Site, Storage, Type, Variable};

/// As [`Site::reference`]. At the sizes that the source shows, the compiler sees constants, as it
/// does in the user's file.
pub fn print(body: &Statement, region: &Region, bindings: &Bindings) -> String {
    let parameters = || region.parameters.iter();
    let arguments = || region.arguments().map(|(_, variable)| variable);
    let formal = |it: &Variable| match it.storage {
        Storage::Invariant => format!("{} {}", it.ty.c_name(), it.name),
        _ => format!("void *{}", it.name),
    };
    let formals = parameters().map(|it| format!("long {}", it.name)).chain(arguments().map(formal));
    let actuals = parameters().map(|it| &it.name).chain(arguments().map(|it| &it.name)).join(", ");
    let shown =
        parameters().filter_map(|it| Some(format!("{} == {}", it.name, it.value?))).join(" && ");

    let mut text = String::new();
    for (variable, view) in arguments().zip(&bindings.views) {
        if let Some(View { cell: record @ CType::Record(_), .. }) = view {
            text += &format!("typedef {};\n", member(&format!("{}_cell", variable.name), record));
        }
    }
    text += &Printer { region, bindings, is_fixed: false }.function("tilewright_general", body);
    let mut call = format!("tilewright_general({actuals});");
    if !shown.is_empty() {
        text += &Printer { region, bindings, is_fixed: true }.function("tilewright_fixed", body);
        call = format!("if ({shown}) tilewright_fixed({actuals});\n  else {call}");
    }
    format!("{text}void {}({}) {{\n  {call}\n}}\n", Site::REFERENCE, formals.format(", "))
}

/// Declares `name` as something laid out like `ty`.
fn member(name: &str, ty: &CType) -> String {
    match ty {
        CType::Arithmetic(number, _) => format!("{} {name}", number.c_name()),
        CType::Array(element, _) => {
            member(&format!("{name}[{}]", ty.length().unwrap_or(0)), element)
        }
        CType::Record(record) => {
            let members = record.members.get().into_iter().flatten();
            format!(
                "struct {{ {} }} {name}",
                members.map(|(name, ty)| member(name, ty) + ";").join(" ")
            )
        }
        _ => format!("void *{name}"),
    }
}

struct Printer<'a> {
    region: &'a Region,
    bindings: &'a Bindings,
    /// Whether parameters have the values that the source shows.
    is_fixed: bool,
}

impl Printer<'_> {
    fn function(&self, name: &str, body: &Statement) -> String {
        let sizes = self.bindings.parameter_types.iter().zip(&self.region.parameters);
        let mut formals =
            sizes.map(|(ty, it)| format!("{} {}", ty.c_name(), it.name)).collect_vec();
        let (mut before, mut after) = (String::new(), String::new());
        for ((_, variable), view) in self.region.arguments().zip(&self.bindings.views) {
            let (ty, name) = (variable.ty.c_name(), &variable.name);
            formals.push(match view {
                Some(view) => self.array(variable, view),
                None if variable.storage == Storage::Invariant => format!("{ty} {name}"),
                None => {
                    before += &format!("  {ty} {name} = *tilewright_{name};\n");
                    if variable.outlives {
                        after += &format!("  *tilewright_{name} = {name};\n");
                    }
                    format!("{ty} *tilewright_{name}")
                }
            });
        }
        let counters = body.loops().flat_map(Header::counters).unique_by(|symbol| symbol.id);
        for counter in counters.filter(|symbol| self.bindings.locals.contains(&symbol.id)) {
            before += &format!("  {}\n", self.declaration(counter));
        }
        let (formals, body) = (formals.join(", "), self.statement(body, 1));
        format!(
            "static __attribute__((noinline)) void {name}({formals}) {{\n{before}  {body}\n{after}}}\n\n"
        )
    }

    fn array(&self, variable: &Variable, view: &View) -> String {
        let name = &variable.name;
        let cell = view.cell.arithmetic().map_or(format!("{name}_cell"), |ty| ty.c_name().into());
        let tables = if let Storage::Rows { rank } = variable.storage { rank - 1 } else { 0 };
        let restrict = if variable.distinct { "__restrict " } else { "" };
        let sizes = spell::Sizes(|number| self.parameter(number));
        let extents = view.extents.iter().map(|it| format!("[{}]", sizes.affine(it))).join("");
        format!("{cell} {}(*{restrict}{name}){extents}", "*".repeat(tables))
    }

    fn parameter(&self, number: usize) -> String {
        let parameter = &self.region.parameters[number];
        match parameter.value.filter(|_| self.is_fixed) {
            Some(value) => constant(value.into(), self.bindings.parameter_types[number]),
            None => parameter.name.clone(),
        }
    }

    fn declaration(&self, symbol: &Symbol) -> String {
        let (mut declarator, mut ty) = (local(symbol), &symbol.ty);
        while let CType::Array(element, Some(length)) = ty {
            declarator += &format!("[{}]", self.expression(length));
            ty = element;
        }
        member(&declarator, ty) + ";"
    }

    fn statement(&self, statement: &Statement, depth: usize) -> String {
        let inner = |at: usize| self.statement(&statement.inner[at], depth);
        let all = |nodes: &[Node]| nodes.iter().map(|it| self.expression(it)).join(", ");
        match &statement.shape {
            Shape::Expression(node) => self.expression(node) + ";",
            Shape::Declaration(names) => {
                names.iter().map(|it| self.declaration(&it.symbol)).join(" ")
            }
            Shape::If(test) => {
                let arms = (0..statement.inner.len()).map(inner).join(" else ");
                format!("if ({}) {arms}", self.expression(test))
            }
            Shape::For(Header { start, test, step }) => {
                format!(
                    "for ({}; {}; {}) {}",
                    all(start),
                    all(test.as_slice()),
                    all(step),
                    inner(0)
                )
            }
            _ => {
                let indent = "  ".repeat(depth);
                let lines = statement
                    .inner
                    .iter()
                    .map(|it| format!("{indent}  {}\n", self.statement(it, depth + 1)));
                format!("{{\n{}{indent}}}", lines.format(""))
            }
        }
    }

    fn expression(&self, node: &Expression) -> String {
        let operand = |at: usize| self.expression(&node.operands[at]);
        let ty = node.ty.arithmetic().unwrap_or(Type::I32);
        match &node.form {
            Form::Name(symbol) if self.bindings.locals.contains(&symbol.id) => local(symbol),
            _ if let Some(path) = node.path() => self.outside(&path, ty),
            Form::Size(name) if self.bindings.sizes.contains_key(name) => self.outside(name, ty),
            Form::Integer(value) => constant(*value, ty),
            Form::Float(text) => text.clone(),
            Form::Unary(operator) => format!("({}{})", operator.symbol(), operand(0)),
            Form::Binary(operator) => {
                format!("({} {} {})", operand(0), operator.symbol(), operand(1))
            }
            Form::Select => format!("({} ? {} : {})", operand(0), operand(1), operand(2)),
            Form::Cast => format!("(({}){})", ty.c_name(), operand(0)),
            Form::Assign => format!("{} = {}", operand(0), operand(1)),
            Form::Index => format!("{}[{}]", operand(0), operand(1)),
            Form::Member(name) => format!("{}.{name}", operand(0)),
            Form::Call(name) => {
                let name =
                    library::signature(name).map_or(name.clone(), |signature| signature.name);
                format!("__builtin_{name}({})", (0..node.operands.len()).map(operand).join(", "))
            }
            _ => operand(0),
        }
    }

    /// A path that is neither a parameter nor an argument is a constant, or has no effect.
    fn outside(&self, path: &str, ty: Type) -> String {
        let mut arguments = self.region.arguments().map(|(_, variable)| variable);
        match (self.bindings.sizes.get(path), arguments.find(|it| it.spelling == path)) {
            (Some(number), _) => self.parameter(*number),
            (None, Some(variable)) => variable.name.clone(),
            (None, None) => constant(self.bindings.constants.get(path).copied().unwrap_or(1), ty),
        }
    }
}

fn local(symbol: &Symbol) -> String {
    format!("tilewright_{}_{}", symbol.id, symbol.name)
}

fn constant(value: i128, ty: Type) -> String {
    if ty < Type::I32 { format!("(({}){value})", ty.c_name()) } else { spell_integer(value, ty) }
}
