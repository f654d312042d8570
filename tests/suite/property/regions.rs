//! Draws random regions that are free of undefined behaviour by construction: counters and
//! subscripts stay in range, and signed values stay small.

use fastrand::Rng;
use itertools::Itertools;

use super::pick;
use super::program::{Node, Program, Shape, Variable};

const COUNTERS: [&str; 3] = ["i", "j", "k"];
const FLOATS: [&str; 3] = ["double", "double", "float"];
const INTEGERS: [&str; 6] = ["int", "long", "unsigned", "short", "unsigned char", "signed char"];

/// The counter of a loop around the place that is being written.
struct Counter {
    /// As an `int`, which may be negative.
    raw: String,
    /// From 0 to below `s`.
    position: String,
}

#[derive(Default)]
struct Writer {
    rng: Rng,
    is_fortran: bool,
    /// How often, in a hundred, a choice departs from the plain one. Plain regions allow more steps.
    wildness: u32,
    /// The type of each depth's counter, and whether it is declared before the region.
    counter_types: Vec<(&'static str, bool)>,
    counters: Vec<Counter>,
    inputs: Vec<Variable>,
    outputs: Vec<Variable>,
    /// The temporaries in scope.
    locals: Vec<Variable>,
    /// All so far, which Fortran declares before the region.
    temporaries: Vec<Variable>,
    statements: usize,
}

/// The program of a seed, for a file with this suffix.
pub fn program(seed: u64, suffix: &'static str) -> Program {
    let mut rng = Rng::with_seed(seed);
    let wildness = pick(&mut rng, &[3, 10, 20, 35]);
    let mut writer = Writer { rng, wildness, is_fortran: suffix != "c", ..Writer::default() };
    let (arrays, mut scalars) = writer.declarations();
    let depth = pick(&mut writer.rng, &[1, 2, 2, 2, 3, 3, 3]);
    let body = writer.block(depth);
    if writer.is_fortran {
        scalars.extend(writer.temporaries.into_iter().map(|it| (it, false)));
    }
    Program { seed, suffix, arrays, restrict: writer.rng.bool(), scalars, body }
}

fn scalar(name: &str, ty: &'static str) -> Variable {
    Variable { name: name.to_owned(), ty, rank: 0, shape: Shape::Nested, extent: "s" }
}

impl Writer {
    fn either<T>(&self, c: T, fortran: T) -> T {
        if self.is_fortran { fortran } else { c }
    }

    fn wild(&mut self) -> bool {
        self.rng.u32(..100) < self.wildness
    }

    /// The first of `choices`, or now and then any.
    fn mostly<T: Clone>(&mut self, choices: &[T]) -> T {
        if self.wild() { pick(&mut self.rng, choices) } else { choices[0].clone() }
    }

    fn declarations(&mut self) -> (Vec<Variable>, Vec<(Variable, bool)>) {
        let integers = self.either(&INTEGERS[..], &INTEGERS[..2]);
        let family = if self.rng.u32(..4) == 0 { integers } else { &FLOATS[..] };
        let usual = pick(&mut self.rng, family);
        let types = [&[usual][..], &FLOATS, integers].concat();
        let shape = pick(&mut self.rng, &[Shape::Nested, Shape::Nested, Shape::Flat, Shape::Rows]);
        let extent = pick(&mut self.rng, &["s", "(s + 2)", "(s + 2)", "(2 * s)"]);
        let arrays = ["A", "B", "C", "D", "E"].map(|name| {
            let rank = pick(&mut self.rng, &[1, 1, 2, 2, 2, 2, 2, 3]);
            let rank = if extent == "(2 * s)" { rank.min(2) } else { rank };
            let shape = if shape == Shape::Rows && rank != 2 { Shape::Flat } else { shape };
            Variable { name: name.to_owned(), ty: self.mostly(&types), rank, shape, extent }
        });
        let [factor, total] = ["alpha", "total"].map(|name| scalar(name, self.mostly(&types)));
        self.inputs = [&arrays[..3], std::slice::from_ref(&factor)].concat();
        self.outputs = [&arrays[3..], std::slice::from_ref(&total)].concat();
        let mut scalars = vec![(factor, false), (total, self.rng.bool())];
        for name in COUNTERS {
            let ty = self.mostly(self.either(&["int", "long", "unsigned", "size_t"], integers));
            let early = self.rng.u32(..3) == 0 || self.is_fortran;
            self.counter_types.push((ty, early));
            scalars.extend(early.then(|| (scalar(name, ty), self.rng.bool())));
        }
        (arrays.to_vec(), scalars)
    }

    /// Lines of which at least one has `depth` loops.
    fn block(&mut self, depth: usize) -> Vec<Node> {
        let scope = self.locals.len();
        let more = self.statements < 4 && self.rng.u32(..100) < 15 + self.wildness;
        let count = if more { self.rng.usize(2..=3) } else { 1 };
        let deepest = self.rng.usize(..count);
        let nodes = (0..count).map(|at| match self.rng.u32(..5) {
            _ if at == deepest => self.nest(depth),
            0 | 1 if at + 1 < count => self.temporary(depth),
            2 => self.nest(0),
            3 => self.nest(depth.saturating_sub(1)),
            _ => self.nest(depth),
        });
        let nodes = nodes.collect();
        self.locals.truncate(scope);
        nodes
    }

    fn nest(&mut self, depth: usize) -> Node {
        if self.wild() && self.rng.bool() {
            return Node { line: format!("if ({})", self.condition()), body: self.block(depth) };
        }
        if depth == 0 {
            return Node::leaf(self.statement());
        }
        let (line, counter) = self.header();
        self.counters.push(counter);
        let body = self.block(depth - 1);
        self.counters.pop();
        Node { line, body }
    }

    fn header(&mut self) -> (String, Counter) {
        let name = COUNTERS[self.counters.len()];
        let (ty, early) = self.counter_types[self.counters.len()];
        let declared = if early { name.to_owned() } else { format!("{ty} {name}") };
        let step = self.mostly(&[1, 2, 3]);
        let [rise, fall] = ["+", "-"].map(|sign| match step {
            1 => format!("{name}{sign}{sign}"),
            _ => format!("{name} {sign}= {step}"),
        });
        let size = pick(&mut self.rng, &["n", "m"]);
        if matches!(ty, "unsigned" | "size_t") {
            let test = self.mostly(&["", " + 1"]);
            let line = format!("for ({declared} = 0; {name}{test} < ({ty}){size}; {rise})");
            return (line, Counter { raw: format!("(int){name}"), position: name.to_owned() });
        }
        let outer =
            self.counter().map_or("1".to_owned(), |outer| match outer.raw.starts_with('(') {
                true => outer.raw.clone(),
                false => outer.position.clone(),
            });
        let spell = |bound: &str| bound.replace('@', &outer).replace('$', size);
        let low = spell(self.mostly(&["0", "1", "2", "@", "@ + 1", "MAX(0, @ - 2)", "$ / 2"]));
        let highs =
            ["$", "$ - 1", "@", "@ + 1", "3", "MIN(n, m)", "MIN($, @ + 3)", "$ - @", "$ / 2"];
        let high = spell(self.mostly(&highs));
        let (shift, position) =
            self.mostly(&[("", name.to_owned()), (" - 4", format!("({name} + 4)"))]);
        let line = match self.mostly(&[0, 1, 2, 3]) {
            0 | 1 if self.is_fortran => {
                format!("do {name} = {low}{shift}, {high}{shift} - 1, {step}")
            }
            _ if self.is_fortran => format!("do {name} = {high}{shift} - 1, {low}{shift}, -{step}"),
            0 => format!("for ({declared} = {low}{shift}; {name} < {high}{shift}; {rise})"),
            1 => format!("for ({declared} = {low}{shift}; {high}{shift} - 1 >= {name}; {rise})"),
            _ => format!("for ({declared} = {high}{shift} - 1; {name} >= {low}{shift}; {fall})"),
        };
        (line, Counter { raw: name.to_owned(), position })
    }

    fn counter(&mut self) -> Option<&Counter> {
        self.rng.choice(&self.counters)
    }

    fn raw_counter(&mut self) -> String {
        self.counter().map_or("n".to_owned(), |counter| counter.raw.clone())
    }

    fn condition(&mut self) -> String {
        let (a, b) = (self.raw_counter(), self.raw_counter());
        let forms = [
            ("@ < $ + 2", "@ < $ + 2"),
            ("(@ + $) % 2 == 0", "mod(@ + $, 2) == 0"),
            ("@ % 3 != -1 && $ != 2", "mod(@, 3) /= -1 .and. $ .ne. 2"),
            ("@ == 1 || 2 * $ >= m", "@ == 1 .or. 2 * $ >= m"),
            ("@ / 2 <= $ - 1", "@ / 2 .le. $ - 1"),
            ("!(@ > 2 && n > m)", ".not. (@ > 2 .and. n > m)"),
            ("@ + 1 == $", "@ + 1 == $"),
        ];
        match forms.get(self.rng.u32(..9) as usize) {
            Some((c, fortran)) => self.either(c, fortran).replace('@', &a).replace('$', &b),
            None => format!("{} > 1", self.load(false)),
        }
    }

    /// Declares a scalar or a scratch array, or reuses one, and sets all of it.
    fn temporary(&mut self, depth: usize) -> Node {
        self.statements += 1;
        let (model, name) = (self.outputs[0].clone(), format!("t{}", self.statements));
        if depth == 0 || self.rng.bool() {
            let fresh = self.rng.bool();
            let target = if fresh { scalar(&name, model.ty) } else { self.outputs[2].clone() };
            self.temporaries.extend(fresh.then(|| target.clone()));
            let declared =
                if fresh && !self.is_fortran { format!("{} ", target.ty) } else { String::new() };
            let line = format!("{declared}{} = {};", target.name, self.stored(&target, 1000));
            self.locals.push(target);
            return Node::leaf(line);
        }
        let counter = COUNTERS[self.counters.len()];
        let extent = if !self.is_fortran && self.rng.bool() { "3" } else { "s" };
        let target = Variable { rank: 1, extent, ..scalar(&name, model.ty) };
        self.counters.push(Counter { raw: counter.to_owned(), position: counter.to_owned() });
        let value = self.stored(&target, 1000);
        self.counters.pop();
        self.locals.push(target.clone());
        self.temporaries.push(target);
        let header = format!("for (int {counter} = 0; {counter} < {extent}; {counter}++)");
        Node::leaf(self.either(
            format!("{} {name}[{extent}]; {header} {name}[{counter}] = {value};", model.ty),
            format!("do {counter} = 0, s - 1; {name}({counter} + 1) = {value}; end do"),
        ))
    }

    fn statement(&mut self) -> String {
        let assignment = self.assignment();
        match if self.wild() { self.rng.u32(..8) } else { 8 } {
            0 => {
                let (test, other) = (self.condition(), self.assignment());
                self.either(
                    format!("if ({test}) {assignment} else {other}"),
                    format!("if ({test}) then; {assignment} else; {other} end if"),
                )
            }
            2..5 if self.is_fortran => self.section_assignment(),
            1 => {
                let row = self.counter().map_or("0".to_owned(), |each| each.position.clone());
                let name = self.either("p", "l").to_owned();
                self.counters.push(Counter { raw: name.clone(), position: name });
                let body = self.assignment();
                self.counters.pop();
                self.either(
                    format!("for (int p = P[{row}]; p < MIN(s, P[{row}] + 2); p++) {body}"),
                    format!("do l = P({row}), min(s, P({row}) + 2) - 1; {body} end do"),
                )
            }
            _ => assignment,
        }
    }

    fn assignment(&mut self) -> String {
        self.statements += 1;
        let target = match self.rng.u32(..10) {
            0 => self.outputs[2].clone(),
            1 | 2 if !self.locals.is_empty() => pick(&mut self.rng, &self.locals),
            _ => pick(&mut self.rng, &self.outputs[..2]),
        };
        let cell = self.cell(&target);
        match self.rng.u32(..9) {
            8 => {
                let (value, order) =
                    (self.stored(&target, 1000), pick(&mut self.rng, &["<", ">="]));
                let choice = format!("if ({value} {order} {cell}) {cell} = {value};");
                self.either(format!("{{ {choice} }}"), choice)
            }
            0..=3 if self.is_fortran => format!("{cell} = {cell} + {};", self.stored(&target, 16)),
            4.. if self.is_fortran => format!("{cell} = {};", self.stored(&target, 1000)),
            0..=2 => format!("{cell} += {};", self.stored(&target, 16)),
            3 => format!("{cell} -= {};", self.stored(&target, 16)),
            4 if target.is_float() => format!("{cell} = {cell} * 0.5f + {};", self.value(true, 1)),
            4 => format!("{cell} ^= {};", self.stored(&target, 16)),
            _ => format!("{cell} = {};", self.stored(&target, 1000)),
        }
    }

    /// One whose sides may overlap.
    fn section_assignment(&mut self) -> String {
        let (target, other) =
            (pick(&mut self.rng, &self.outputs[..2]), pick(&mut self.rng, &self.outputs[..2]));
        let [left, right, more] = [&target, &target, &other].map(|array| {
            let (along, shift) =
                (self.rng.usize(..array.rank), usize::from(array.shape == Shape::Nested));
            let forms = ["#:s - 2 + #", "1 + #:s - 1 + #", "s - 1 + #:1 + #:-1"];
            let triplet = pick(&mut self.rng, &forms).replace('#', &shift.to_string());
            let rank = if array.shape == Shape::Flat { 1 } else { array.rank };
            let fixed = format!("{} + {shift}", self.counter().map_or("1", |it| &it.position));
            let mut subscripts =
                (0..rank).map(|at| if at == along % rank { &triplet } else { &fixed });
            format!("{}({})", array.name, subscripts.join(", "))
        });
        format!("{left} = {right} / 2 + merge(1, 0, {more} > {});", self.cell(&target))
    }

    /// A value for `target`, kept below `limit` where an overflow would be undefined.
    fn stored(&mut self, target: &Variable, limit: u32) -> String {
        let value = self.value(target.is_float(), 2);
        match target.ty {
            "int" | "long" if self.is_fortran => format!("mod(int({value}), {limit})"),
            "int" | "long" => format!("(int)({value} % {limit})"),
            _ => value,
        }
    }

    fn value(&mut self, float: bool, depth: usize) -> String {
        if depth == 0 || self.rng.u32(..5) == 0 {
            return match self.mostly(&[0, 1, 2]) {
                0 => self.load(!float),
                1 => self.raw_counter(),
                _ => (if float { "0.75" } else { "5" }).to_owned(),
            };
        }
        let (plain, rare): (&[&str], &[&str]) = match float {
            true if self.is_fortran => (
                &["(@ + $)", "(@ - $)", "(@ * 0.25 * $)", "(alpha * 0.125 * @ + $)"],
                &["(@ / (abs(1d0 * $) + 1))", "sqrt(abs(1d0 * @))", "real(@)", "(-(@ * 0.1)**2)"],
            ),
            false if self.is_fortran => (
                &["(@ + $)", "(@ - $)", "(iand(int(@), 3) * $)", "ieor(int(@), int($))"],
                &["(@ / 3)", "shifta(@, 1)", "modulo(@, 7)", "not(@)", "max(@, $)", "dim(@, $)"],
            ),
            true => (
                &["(@ + $)", "(@ - $)", "(@ * 0.25f * $)", "(alpha * 0.125f * @ + $)"],
                &["(@ / (fabs(1.0 * $) + 1))", "sqrt(fabs(1.0 * @))", "(float)@", "(-(@))"],
            ),
            false => (
                &["(@ + $)", "(@ - $)", "((@ & 3) * $)", "(@ ^ $)"],
                &["(@ / 3)", "(@ >> 1)", "(@ % 7)", "(short)@", "(~@)", "(@ < $)", "(@ && $)"],
            ),
        };
        let (a, b) = (self.value(float, depth - 1), self.value(float, depth - 1));
        if self.wild() && self.rng.bool() {
            let (test, ty) = (self.condition(), if float { "dble" } else { "int" });
            return self.either(
                format!("({test} ? {a} : {b})"),
                format!("merge({ty}({a}), {ty}({b}), {test})"),
            );
        }
        let forms = self.mostly(&[plain, rare]);
        pick(&mut self.rng, forms).replace('@', &a).replace('$', &b)
    }

    fn load(&mut self, integer: bool) -> String {
        let pool = match self.rng.u32(..100) {
            drawn if drawn < self.wildness => &self.outputs,
            60.. if !self.locals.is_empty() => &self.locals,
            _ => &self.inputs,
        };
        let variable = pick(&mut self.rng, pool);
        let cell = self.cell(&variable);
        if integer && variable.is_float() {
            self.either(format!("({cell} > 1)"), format!("merge(1, 0, {cell} > 1)"))
        } else {
            cell
        }
    }

    fn cell(&mut self, variable: &Variable) -> String {
        let mut positions = self.counters.iter().map(|each| each.position.clone()).collect_vec();
        if self.rng.bool() {
            self.rng.shuffle(&mut positions);
        }
        let taken = positions.split_off(positions.len().saturating_sub(variable.rank));
        let padded = taken.into_iter().pad_using(variable.rank, |_| "1".to_owned());
        let subscripts = padded.map(|at| self.subscript(&at, variable.extent)).collect_vec();
        let Variable { name, extent, .. } = variable;
        if variable.shape == Shape::Flat {
            let flat =
                subscripts.into_iter().reduce(|row, at| format!("({row}) * {extent} + {at}"));
            let (opening, closing) = self.either(('[', ']'), ('(', ')'));
            return format!("{name}{opening}{}{closing}", flat.unwrap());
        }
        if self.is_fortran && variable.rank > 0 {
            let shift = if variable.shape == Shape::Nested { " + 1" } else { "" };
            return format!(
                "{name}({})",
                subscripts.iter().rev().map(|at| format!("{at}{shift}")).join(", ")
            );
        }
        subscripts.iter().fold(name.clone(), |cell, at| format!("{cell}[{at}]"))
    }

    fn subscript(&mut self, position: &str, extent: &str) -> String {
        let mut forms = vec!["@", "$", "0", "s - 1 - @", "@ / 2"];
        forms.extend(self.either(["@ % 3", "P[@]"], ["mod(@, 3)", "P(@)"]));
        match extent {
            "3" => forms = vec![pick(&mut self.rng, &["0", "1", "2"]), "@ % 3"],
            "(s + 2)" if self.rng.bool() => return format!("{position} + {}", self.rng.u32(1..=2)),
            "(2 * s)" => {
                forms.extend(["@ + $", "@ + $", "2 * @", "2 * @ + 1", "s + @ - $", "@ + 1"])
            }
            _ => {}
        }
        let other = self.counter().map_or("2".to_owned(), |each| each.position.clone());
        self.mostly(&forms).replace('@', position).replace('$', &other)
    }
}
