//! The two functions of a kernel: the nest, whose arrays are `restrict`, and the entry, which tests
//! what the nest assumes, finds it memory and calls it.

mod buffers;
mod footprint;
mod inspector;
mod overlap;
mod slice;

use std::cell::RefCell;

use itertools::Itertools;

pub use self::buffers::ALIGNMENT;
pub use self::footprint::affine_ends;
pub use self::overlap::{Role, in_memory, watched};
use super::Result;
use super::c::{Helpers, Printer, Scope};
use super::code::Code;
use super::program::{Home, Program};
use crate::ir::{Affine, Condition, Names, Parameter, Region, Routine, Storage, VariableId};

pub fn kernel(program: &Program, code: &[Code]) -> Result<Routine> {
    let region = program.region;
    let helpers = Helpers::new(region.site.names.iter());
    let (in_nest, in_entry) = (RefCell::default(), RefCell::default());
    let scope =
        |mentions| Scope { program, helpers: &helpers, mentions, levels: Vec::new(), lane: None };
    let (nest_name, entry) = (
        helpers.reserved(&format!("{}_nest", region.name)),
        helpers.reserved(&format!("{}_entry", region.name)),
    );
    let nest = Nest::new(nest_name, code, &scope(&in_nest));
    let entry_text = entry_function(&entry, &nest, &scope(&in_entry))?;
    Ok(Routine { definitions: format!("{}\n{}\n{entry_text}", helpers.text(), nest.text), entry })
}

/// Whether vectors are jammed in two loops, and so fill most of the registers.
fn has_register_tile(program: &Program) -> bool {
    program.schedule.leaves.iter().any(|leaf| {
        leaf.loops.iter().any(|each| each.lanes > 1 && each.jam > 1)
            && leaf.loops.iter().any(|each| each.lanes == 1 && each.jam > 1)
    })
}

/// The function that holds the loops. It takes only what it uses.
struct Nest {
    name: String,
    text: String,
    parameters: Vec<usize>,
    variables: Vec<VariableId>,
}

impl Nest {
    fn new(name: String, code: &[Code], scope: &Scope) -> Self {
        let program = scope.program;
        let mut loops = Printer::default();
        loops.indented(|loops| loops.code(code, scope));
        let is_passed = |id: &VariableId| !matches!(program[*id].home, Home::Register { .. });
        let variables =
            scope.mentions.borrow().variables.iter().copied().filter(is_passed).collect_vec();
        let is_scalar = |id: &VariableId| {
            program[*id].home == Home::User && program.region[*id].storage == Storage::Scalar
        };
        let address = |id: VariableId| scope.helpers.reserved(&format!("at_{}", program[id].name));
        let declare = |&id: &VariableId| match &program[id].home {
            Home::Buffer { per_thread: true, .. } => {
                let (pool, bytes) = scope.pool_of(id);
                format!("char *{pool}, unsigned long {bytes}")
            }
            _ if is_scalar(&id) => format!("{} *{}", program[id].ty.c_name(), address(id)),
            Home::User if program.region[id].storage == Storage::Invariant => {
                format!("{} {}", program[id].ty.c_name(), program[id].name)
            }
            _ => scope.array_declaration(id),
        };
        let declarations = variables.iter().map(declare).collect_vec();
        let parameters = scope.mentions.borrow().parameters.iter().copied().collect_vec();
        let sizes = parameters.iter().map(|&number| format!("long {}", scope.parameter(number)));

        let scalars = variables.iter().copied().filter(is_scalar).collect_vec();
        let allocation = has_register_tile(program).then(|| scope.helpers.one_region() + " ");
        let mut text = format!(
            "{}__attribute__((__noinline__)) static void {} {{\n",
            allocation.unwrap_or_default(),
            signature(&name, sizes.chain(declarations))
        );
        text.extend(scalars.iter().map(|&id| {
            format!("  {} {} = *{};\n", program[id].ty.c_name(), program[id].name, address(id))
        }));
        text.push_str(&loops.finish());
        text.extend(
            scalars.iter().map(|&id| format!("  *{} = {};\n", address(id), program[id].name)),
        );
        Self { name, text: text + "}\n", parameters, variables }
    }

    fn call(&self, scope: &Scope) -> String {
        let argument = |&id: &VariableId| match scope.program[id].home {
            Home::Buffer { per_thread: true, .. } => {
                <[String; 2]>::from(scope.pool_of(id)).join(", ")
            }
            Home::Buffer { .. } => format!("(void *){}", scope.pool_of(id).0),
            _ => scope.variable(id),
        };
        let sizes = self.parameters.iter().map(|&number| scope.parameter(number));
        format!("{}({});", self.name, sizes.chain(self.variables.iter().map(argument)).join(", "))
    }
}

fn signature(name: &str, declarations: impl Iterator<Item = String>) -> String {
    const WIDEST_LINE: usize = 100;
    let mut lines = vec![String::new()];
    for declaration in declarations {
        match lines.last_mut() {
            Some(line) if line.is_empty() => *line = declaration,
            Some(line) if line.len() + declaration.len() + 6 < WIDEST_LINE => {
                *line = format!("{line}, {declaration}")
            }
            _ => lines.push(declaration),
        }
    }
    if lines[0].is_empty() {
        format!("{name}(void)")
    } else {
        format!("{name}(\n    {})", lines.join(",\n    "))
    }
}

/// The function that the user's code calls in place of `entry`. Where the region has [`watched`]
/// values, it takes the address and the size of each as well.
pub fn guarded(entry: &str, region: &Region) -> String {
    format!("{entry}{}", if watched(region).is_empty() { "" } else { "_guarded" })
}

fn spots(region: &Region, helpers: &Helpers) -> Vec<String> {
    (0..watched(region).len()).flat_map(|number| overlap::spot(helpers, number)).collect()
}

fn call_guarded(entry: &str, region: &Region, spots: &[String]) -> String {
    let sizes = region.parameters.iter().map(|parameter| &parameter.name);
    let arguments = region.arguments().map(|(_, variable)| &variable.name);
    format!("{}({})", guarded(entry, region), sizes.chain(arguments).chain(spots).join(", "))
}

/// A call that hands everything on from the body of one entry to another.
pub fn forward(entry: &str, region: &Region, helpers: &Helpers) -> String {
    call_guarded(entry, region, &spots(region, helpers))
}

/// Defines `entry` and its [`guarded`] form, which has these lines as its body.
pub fn define(entry: &str, region: &Region, helpers: &Helpers, body: &str) -> String {
    let function = |name: &str, spots: &[String], body: &str| {
        let sizes = region.parameters.iter().map(|parameter| format!("long {}", parameter.name));
        let arguments = region.arguments().map(|(_, variable)| match variable.storage {
            Storage::Invariant => format!("{} {}", variable.ty.c_name(), variable.name),
            _ => format!("void *{}", variable.name),
        });
        let spots = spots.iter().map(|name| format!("unsigned long {name}"));
        let signature = signature(name, sizes.chain(arguments).chain(spots));
        // A build may leave out the region, and with it the only call.
        format!("__attribute__((__unused__)) static int {signature} {{\n{body}}}\n")
    };
    let spots = spots(region, helpers);
    let whole = function(&guarded(entry, region), &spots, body);
    if spots.is_empty() {
        return whole;
    }
    let call = call_guarded(entry, region, &vec!["0".into(); spots.len()]);
    format!("{whole}\n{}", function(entry, &[], &format!("  return {call};\n")))
}

fn entry_function(name: &str, nest: &Nest, scope: &Scope) -> Result<String> {
    let mut body = Printer::default();
    let mut inspectors = Ok(String::new());
    body.indented(|body| inspectors = entry_body(body, nest, scope));
    Ok(inspectors? + define(name, scope.program.region, scope.helpers, &body.finish()).as_str())
}

/// Prints the entry's statements, and gives the further functions that they call.
fn entry_body(printer: &mut Printer, nest: &Nest, scope: &Scope) -> Result<String> {
    let region = scope.program.region;
    for parameter in &region.parameters {
        printer.line(format!(
            "if ({0} < -{1:#x}L || {0} > {1:#x}L) return 0;",
            parameter.name,
            Parameter::LIMIT
        ));
    }
    for test in assumptions(scope.program).conjuncts() {
        printer.line(format!("if ({}) return 0;", scope.condition(&!test.clone())));
    }
    let inspectors = overlap::test(printer, scope)?;
    buffers::around(printer, &nest.variables, scope, |printer| {
        // The nest may spell a type otherwise than the user did: `long` for `long long`.
        const BARRIER: &str = r#"__asm__ __volatile__("" ::: "memory");"#;
        [BARRIER, &nest.call(scope), BARRIER].into_iter().for_each(|line| printer.line(line));
    });
    for last in &region.final_values {
        let ty = region[last.counter].ty;
        let store = format!(
            "*({} *){} = {};",
            ty.c_name(),
            scope.variable(last.counter),
            scope.index(&last.value, ty)
        );
        printer.line(if last.when == Condition::TRUE {
            store
        } else {
            format!("if ({}) {store}", scope.condition(&last.when))
        });
    }
    let unused =
        region.arguments().filter(|(id, _)| !scope.mentions.borrow().variables.contains(id));
    unused.for_each(|(_, variable)| printer.line(format!("(void){};", variable.name)));
    printer.line("return 1;");
    Ok(inspectors)
}

/// What the nest takes for granted about the parameters.
pub fn assumptions(program: &Program) -> Condition {
    let rows = program.region.variables.iter().flat_map(|variable| match &variable.storage {
        Storage::Array { extents } => &extents[..],
        _ => &[],
    });
    let rows = Condition::all(rows.map(|extent: &Affine| Condition::at_most(1, extent)));
    rows & &program.region.requirement & &program.schedule.known
}
