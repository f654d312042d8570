//! A random program as Fortran: a kernel, and a driver that prints all that it computed.

use itertools::Itertools;
use tilewright::toolchain::SourceForm;

use super::program::{Node, Program, Shape, Variable};

fn print(node: &Node, depth: usize) -> String {
    let (indent, line) = ("  ".repeat(depth), &node.line);
    if node.body.is_empty() {
        return format!("{indent}{line}\n");
    }
    let body = node.body.iter().map(|node| print(node, depth + 1)).join("");
    let (then, end) = if line.starts_with("if") { (" then", "if") } else { ("", "do") };
    format!("{indent}{line}{then}\n{body}{indent}end {end}\n")
}

fn type_of(variable: &Variable) -> &'static str {
    match variable.ty {
        "double" => "real(8)",
        "float" => "real",
        "long" => "integer(8)",
        _ => "integer",
    }
}

/// What stands after its name in a declaration.
fn bounds(variable: &Variable) -> String {
    let each = |bound| format!("({})", vec![bound; variable.rank].join(", "));
    match variable.shape {
        _ if variable.rank == 0 => String::new(),
        Shape::Nested => each(variable.extent),
        Shape::Flat => "(0:*)".into(),
        Shape::Rows => each("0:"),
    }
}

fn kernel(program: &Program) -> String {
    let names = program.arrays.iter().map(|array| &array.name).join(", ");
    let mut text = format!("subroutine kernel{}(n, m, s, P, {names})\n", program.seed);
    text += "integer n, m, s, P(0:s - 1)\n";
    for variable in program.arrays.iter().chain(program.scalars.iter().map(|it| &it.0)) {
        let target =
            if variable.shape == Shape::Rows && !program.restrict { ", target" } else { "" };
        text +=
            &format!("{}{target} :: {}{}\n", type_of(variable), variable.name, bounds(variable));
    }
    let scalars = program.scalars.iter().zip(2..);
    text.extend(scalars.map(|((scalar, _), value)| format!("{} = {value}\n", scalar.name)));
    text += "!$pragma scop\n";
    text.extend(program.body.iter().map(|node| print(node, 0)));
    text += "!$pragma endscop\n";
    let printed = program.scalars.iter().filter(|(_, printed)| *printed);
    text.extend(printed.map(|(scalar, _)| format!("call show([dble({})])\n", scalar.name)));
    text + "end subroutine\n"
}

fn driver(program: &Program) -> String {
    let (mut declarations, mut before, mut after) = (String::new(), String::new(), String::new());
    let mut arguments = Vec::new();
    for (at, array @ Variable { name, .. }) in program.arrays.iter().enumerate() {
        let bounds = bounds(&Variable { shape: Shape::Nested, ..array.clone() });
        declarations += &format!("{}, target :: {name}{bounds}\n", type_of(array));
        let values = format!("fill(size({name}), {at}, .{}.)", !array.is_float());
        before += &format!("{name} = reshape({values}, shape({name}))\n");
        after += &format!("call show([dble({name})])\n");
        // Only such dummy arguments may be the same array.
        let may_overlap = array.shape == Shape::Rows && !program.restrict;
        let twin = program.twin(at).filter(|_| may_overlap).unwrap_or(at);
        arguments.push([name, &program.arrays[twin].name]);
    }
    let [apart, together] = [0, 1].map(|which| {
        let arrays = arguments.iter().map(|names| names[which]).join(", ");
        format!(
            "call kernel{}(n, m, s, [(mod(i * i + 3 * i + 1, s), i = 0, s - 1)], {arrays})",
            program.seed
        )
    });
    let calls = format!("if (n /= 9) {apart}\nif (n == 9) {together}\n");
    let head = format!("subroutine run{}(n, m, s)\ninteger s\n", program.seed);
    format!("{head}{declarations}{before}{calls}{after}end subroutine\n")
}

/// A file that prints what each program computes at each pair of sizes.
pub fn file(programs: &[&Program], form: SourceForm) -> String {
    let procedures = programs.iter().map(|each| kernel(each) + driver(each).as_str()).join("\n");
    let sizes = "ns(i), ms(i), max(ns(i), ms(i), 3)";
    let runs = programs.iter().map(|each| format!("  call run{}({sizes})\n", each.seed)).join("");
    form.lay_out(&format!(
        "include 'random.inc'\nmodule kernels\nuse random\ncontains\n{procedures}end module\n\n\
         use kernels\ndo i = 1, size(ns)\n{runs}end do\nend\n"
    ))
}
