//! A random program as text: a kernel, and a driver that prints all that it computed.

use std::path::Path;

use itertools::Itertools;
use tilewright::toolchain::{Language, SourceForm};

/// One line of a region, with the lines in its braces if it has any.
#[derive(Clone)]
pub struct Node {
    pub line: String,
    pub body: Vec<Node>,
}

/// How an array is passed and subscripted.
#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    /// `A[i][j]`, of a variable-length array.
    Nested,
    /// `A[i * s + j]`
    Flat,
    /// `A[i][j]`, through a table of rows. In Fortran, an assumed-shape array.
    Rows,
}

/// A scalar, or an array whose dimensions are all equally long.
#[derive(Clone, PartialEq)]
pub struct Variable {
    pub name: String,
    pub ty: &'static str,
    pub rank: usize,
    pub shape: Shape,
    /// The length of a dimension: `s`, `(s + 2)` or `(2 * s)`.
    pub extent: &'static str,
}

/// A function around one region. Every counter stays below its parameter `s`.
#[derive(Clone)]
pub struct Program {
    /// What it was drawn from, which also names it.
    pub seed: u64,
    /// That of its file, which gives its language.
    pub suffix: &'static str,
    pub arrays: Vec<Variable>,
    pub restrict: bool,
    /// Declared before the region, each with whether it is printed afterwards.
    pub scalars: Vec<(Variable, bool)>,
    pub body: Vec<Node>,
}

impl Node {
    pub fn leaf(line: String) -> Self {
        Self { line, body: Vec::new() }
    }

    fn print(&self, depth: usize) -> String {
        let (indent, line) = ("  ".repeat(depth), &self.line);
        if self.body.is_empty() {
            return format!("{indent}{line}\n");
        }
        let body = self.body.iter().map(|node| node.print(depth + 1)).join("");
        format!("{indent}{line} {{\n{body}{indent}}}\n")
    }
}

impl Variable {
    pub fn is_float(&self) -> bool {
        matches!(self.ty, "float" | "double")
    }

    fn parameter(&self, qualifier: &str) -> String {
        let Self { name, ty, extent, .. } = self;
        match self.shape {
            Shape::Nested => {
                let inner = format!("[{extent}]").repeat(self.rank - 1);
                format!("{ty} {name}[{qualifier}{extent}]{inner}")
            }
            Shape::Flat => format!("{ty} *{qualifier}{name}"),
            Shape::Rows => format!("{ty} **{name}"),
        }
    }

    fn cells(&self) -> String {
        vec![self.extent; self.rank].join(" * ")
    }
}

impl Program {
    fn kernel(&self) -> String {
        let qualifier = if self.restrict { "restrict " } else { "" };
        let arrays = self.arrays.iter().map(|array| array.parameter(qualifier)).join(", ");
        let mut text =
            format!("void kernel{}(int n, int m, int s, const int *P, {arrays}) {{\n", self.seed);
        for (at, (Variable { name, ty, .. }, _)) in self.scalars.iter().enumerate() {
            text += &format!("  {ty} {name} = {};\n", at + 2);
        }
        text += "#pragma scop\n";
        text.extend(self.body.iter().map(|node| node.print(1)));
        text += "#pragma endscop\n";
        for (scalar, _) in self.scalars.iter().filter(|(_, printed)| *printed) {
            text += &format!("  show({});\n", scalar.name);
        }
        text + "}\n"
    }

    fn driver(&self) -> String {
        let mut before = "  int *P = positions(s);\n".to_owned();
        let (mut arguments, mut after) = (Vec::new(), "  free(P);\n".to_owned());
        for (at, array @ Variable { name, ty, extent, .. }) in self.arrays.iter().enumerate() {
            before += &format!("  void *{name} = FILL({ty}, {}, {at});\n", array.cells());
            after += &format!("  FINISH({ty}, {}, {name});\n", array.cells());
            let mut passed = name.clone();
            if array.shape == Shape::Rows {
                passed += "_rows";
                before +=
                    &format!("  void *{passed} = rows({name}, sizeof({ty}), {extent}, n == 6);\n");
                after += &format!("  free({passed});\n");
            }
            // At one size, arrays that could be the same are.
            if let Some(twin) = self.twin(at).filter(|_| !self.restrict) {
                passed = format!("n == 9 ? {} : {passed}", arguments[twin]);
            }
            arguments.push(passed);
        }
        let (seed, arguments) = (self.seed, arguments.join(", "));
        let call = format!("  kernel{seed}(n, m, s, P, {arguments});\n");
        format!(
            "UNCHECKED static void run{seed}(int n, int m, int s) {{\n{before}{call}{after}}}\n"
        )
    }

    /// An earlier array that is declared as the one at this position is.
    pub fn twin(&self, at: usize) -> Option<usize> {
        let array = &self.arrays[at];
        self.arrays[..at]
            .iter()
            .position(|other| Variable { name: array.name.clone(), ..other.clone() } == *array)
    }

    /// A name for its file.
    pub fn file_name(&self, stem: &str) -> String {
        format!("{stem}.{}", self.suffix)
    }

    /// Each program that has one line fewer, with what is in that line's braces.
    pub fn smaller(&self) -> impl Iterator<Item = Self> {
        without_one(&self.body).into_iter().map(|body| Self { body, ..self.clone() })
    }
}

fn without_one(nodes: &[Node]) -> Vec<Vec<Node>> {
    let mut smaller = Vec::new();
    for (at, node) in nodes.iter().enumerate() {
        let with = |middle: &[Node]| [&nodes[..at], middle, &nodes[at + 1..]].concat();
        smaller.extend((nodes.len() > 1).then(|| with(&[])));
        smaller.extend(node.line.starts_with("if").then(|| with(&node.body)));
        let inside = without_one(&node.body).into_iter();
        smaller.extend(inside.map(|body| with(&[Node { line: node.line.clone(), body }])));
    }
    smaller
}

/// A file that prints a line for each program. They are all in one language.
pub fn file(programs: &[&Program]) -> String {
    let name = programs[0].file_name("any");
    if Language::of(Path::new(&name)) == Language::Fortran {
        return super::fortran::file(programs, SourceForm::of(Path::new(&name), &[]));
    }
    let functions =
        programs.iter().map(|each| [each.kernel(), each.driver()].join("\n")).join("\n");
    let mut runs =
        programs.iter().map(|each| format!("  each_size(\"{0}\", run{0});\n", each.seed));
    format!("#include \"random.h\"\n\n{functions}\nint main(void) {{\n{}}}\n", runs.join(""))
}
