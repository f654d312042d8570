//! A kernel: the entry, which tests what the nest assumes and finds it memory, and inside it the nest,
//! whose arrays the compiler may take to be apart.

use std::cell::RefCell;

use itertools::Itertools;

use super::lines::{Lines, conditional, construct, joined, split};
use super::loops::Printer;
use super::names::{Namer, Scope};
use super::procedure::{define, entry_name, spot};
use crate::codegen::code::Code;
use crate::codegen::entry::{ALIGNMENT, Role, affine_ends, assumptions, in_memory, watched};
use crate::codegen::program::{Home, Program};
use crate::codegen::{Error, Result};
use crate::ir::{
    Access, Affine, BinaryOp, Bound, Condition, Names, Parameter, Precedence, Routine, Storage,
    Text, VariableId,
};

pub fn kernel(program: &Program, code: &[Code]) -> Result<Routine> {
    let region = program.region;
    let mut loops = program.schedule.leaves.iter().flat_map(|leaf| &leaf.loops);
    if region.site.fortran.as_ref().is_some_and(|site| site.is_pure)
        && loops.any(|each| each.threads.is_some())
    {
        return Err(Error::ThreadsInPure);
    }
    let (namer, in_nest, in_entry) = (Namer::new(region), RefCell::default(), RefCell::default());
    let scope = |mentions| Scope::new(program, &namer, mentions);
    let name = entry_name(&namer);
    let (nest, parameters, variables) = nest(code, &scope(&in_nest));

    let mut entry = Entry { scope: scope(&in_entry), declarations: Vec::new(), lines: Vec::new() };
    entry.test_assumptions();
    entry.test_overlap()?;
    entry.call(&parameters, &variables);
    entry.finish();
    let inner = [vec!["contains".to_owned()], nest, split(&namer.functions())].concat();
    let lines = define(&name, &namer, [entry.declarations, entry.lines, inner].concat());
    Ok(Routine { entry: name, definitions: joined(lines) })
}

/// The subroutine that holds the loops, and the parameters and variables that it takes.
fn nest(code: &[Code], scope: &Scope) -> (Lines, Vec<usize>, Vec<VariableId>) {
    let (program, body) = (scope.program, Printer::default().body(code, scope));
    let is_passed = |id: &VariableId| !matches!(program[*id].home, Home::Register { .. });
    let variables =
        scope.mentions.borrow().variables.iter().copied().filter(is_passed).collect_vec();
    let declarations = variables.iter().map(|&id| declaration(id, scope)).collect_vec();
    let parameters = scope.mentions.borrow().parameters.iter().copied().collect_vec();
    let sizes = parameters.iter().map(|&number| scope.parameter(number)).collect_vec();
    let counters = scope.mentions.borrow().counters.iter().cloned().collect_vec();
    let integers = |attribute: &str, names: &[String]| {
        (!names.is_empty()).then(|| format!("integer(8){attribute} :: {}", names.join(", ")))
    };
    let lines = integers(", value", &sizes).into_iter().chain(declarations);
    let lines = lines.chain(integers("", &counters)).chain(body).collect();
    let names = sizes.into_iter().chain(variables.iter().map(|&id| scope.bare(id))).join(", ");
    let (subroutine, name) = (program.region.fortran_subroutine(), scope.namer.reserved("nest"));
    (
        construct(format!("{subroutine} {name}({names})"), lines, "end subroutine"),
        parameters,
        variables,
    )
}

fn declaration(id: VariableId, scope: &Scope) -> String {
    let (region, ty, name) = (scope.program.region, scope.type_of(id), scope.bare(id));
    let dimension = |lower: &Affine, extent: Option<Bound>| {
        let upper = extent.map(|extent| scope.bound(&extent.plus(lower.clone() - 1)).to_string());
        let upper = upper.unwrap_or("*".into());
        if *lower == 1.into() { upper } else { format!("{}:{upper}", scope.affine(lower)) }
    };
    let (attribute, dimensions) = match &scope.program[id].home {
        Home::Buffer { per_thread, .. } => {
            let extents = per_thread.then_some(None).into_iter();
            let extents = extents.chain(scope.extents(id).into_iter().map(Some));
            ("intent(inout)", extents.map(|extent| dimension(&0.into(), extent)).collect_vec())
        }
        _ if region[id].storage == Storage::Invariant => ("value", Vec::new()),
        _ => {
            let extents = [None].into_iter().chain(scope.rows(id).iter().map(|it| Some(it.into())));
            let each = scope.lower_bounds(id).into_iter().zip(extents);
            let attribute = if region.writes(id) { "intent(inout)" } else { "intent(in)" };
            (attribute, each.map(|(lower, extent)| dimension(&lower, extent)).collect())
        }
    };
    match dimensions.is_empty() {
        true => format!("{ty}, {attribute} :: {name}"),
        false => format!("{ty}, {attribute} :: {name}({})", dimensions.iter().rev().join(", ")),
    }
}

struct Entry<'a> {
    scope: Scope<'a>,
    declarations: Lines,
    lines: Lines,
}

impl Entry<'_> {
    fn decline_if(&mut self, test: impl std::fmt::Display) {
        self.lines.push(format!("if ({test}) return"));
    }

    /// Declares an `integer(8)` with this value, and gives its name.
    fn integer(&mut self, name: &str, value: impl std::fmt::Display) -> String {
        let name = self.scope.namer.reserved(name);
        self.declarations.push(format!("integer(8) :: {name}"));
        self.lines.push(format!("{name} = {value}"));
        name
    }

    fn test_assumptions(&mut self) {
        let (scope, limit) = (self.scope.clone(), Parameter::LIMIT.ilog2());
        self.lines.push(format!("{} = .false.", scope.namer.reserved("done")));
        for size in (0..scope.program.region.parameters.len()).map(|it| scope.parameter(it)) {
            self.decline_if(format!("{size} < -2_8**{limit} .or. {size} > 2_8**{limit}"));
        }
        for test in assumptions(scope.program).conjuncts() {
            self.decline_if(scope.condition(&!test.clone()));
        }
    }

    /// Only pointers, targets and what shares storage by `equivalence` may overlap.
    fn test_overlap(&mut self) -> Result<()> {
        let (region, namer) = (self.scope.program.region, self.scope.namer);
        let variables = in_memory(region);
        let mut ranges = Vec::new();
        for (number, exposed) in watched(region).into_iter().enumerate() {
            let address = namer.address(&spot(namer, number), "integer(1)");
            ranges.push(([address.clone(), format!("{address} + 1")], Role::of(exposed)));
        }
        let spots = ranges.iter().map(|it| it.1).collect_vec();
        for &(id, role) in &variables {
            let others = variables.iter().filter(|it| it.0 != id).map(|it| it.1);
            if others.chain(spots.iter().copied()).any(|other| role.may_clash(other)) {
                ranges.push((self.extent(id)?, role));
            }
        }
        for [(a, first), (b, second)] in ranges.iter().array_combinations() {
            if first.may_clash(*second) {
                self.decline_if(format!("{} < {} .and. {} < {}", a[0], b[1], b[0], a[1]));
            }
        }
        Ok(())
    }

    /// The addresses of the first byte of a variable that the region may touch, and of the byte
    /// after the last. A subscript that is read from memory may be anywhere in its dimension.
    fn extent(&mut self, id: VariableId) -> Result<[String; 2]> {
        let scope = self.scope.clone();
        let variable = &scope.program.region[id];
        let (mut corners, mut has_end) = ([Vec::new(), Vec::new()], true);
        for dimension in 0..variable.rank() {
            let ends = match affine_ends(scope.program.region, id, dimension)? {
                (ends, false) => ends.unwrap_or([0.into(), 0.into()]),
                _ => {
                    has_end = false;
                    [0.into(), 0.into()]
                }
            };
            for (corner, end) in corners.iter_mut().zip(ends) {
                corner.push(Text::atom(scope.bound(&end).operand(Precedence::Atom)));
            }
        }
        let first = format!("{}{}", scope.bare(id), if variable.rank() > 0 { "(1)" } else { "" });
        let (start, bytes) = (scope.namer.address(&first, &scope.type_of(id)), variable.ty.bytes());
        let [low, high] = corners.map(|corner| {
            let offset = scope
                .flat(id, corner)
                .binary(BinaryOp::Multiply, &scope.whole(&(bytes as i64).into()));
            format!("{start} + {offset}")
        });
        let high = if has_end { format!("{high} + {bytes}") } else { "huge(0_8)".into() };
        let ends = [("low", low), ("high", high)];
        Ok(ends.map(|(end, value)| self.integer(&format!("{end}_{}", variable.name), value)))
    }

    fn call(&mut self, parameters: &[usize], variables: &[VariableId]) {
        let scope = self.scope.clone();
        let is_shared = |&id: &VariableId| {
            matches!(scope.program[id].home, Home::Buffer { per_thread: true, .. })
        };
        if variables.iter().any(is_shared) {
            let threads = self.integer("threads", 1);
            self.declarations.push("!$ integer(4), external :: omp_get_max_threads".into());
            self.lines.push(format!("!$ {threads} = omp_get_max_threads()"));
        }
        let sizes = parameters.iter().map(|&number| scope.parameter(number));
        let values = variables.iter().map(|&id| match scope.program[id].home {
            Home::Buffer { per_thread, .. } => self.allocate(id, per_thread),
            _ => scope.bare(id),
        });
        let arguments = sizes.chain(values).join(", ");
        self.lines.push(format!("call {}({arguments})", scope.namer.reserved("nest")));
    }

    /// Gives the buffer's first cell. Its memory is freed on return.
    fn allocate(&mut self, buffer: VariableId, per_thread: bool) -> String {
        let (scope, namer) = (self.scope.clone(), self.scope.namer);
        let (ty, bytes) = (scope.type_of(buffer), scope.program[buffer].ty.bytes());
        let [pool, status] = ["pool", "status"]
            .map(|what| namer.reserved(&format!("{what}_{}", scope.program[buffer].name)));
        let lengths = scope.extents(buffer).into_iter();
        let lengths = lengths.map(|extent| scope.bound(&extent).operand(Precedence::Atom));
        let cells = lengths.chain(per_thread.then(|| namer.reserved("threads"))).join(" * ");
        self.declarations.push(format!("{ty}, allocatable :: {pool}(:)"));
        self.declarations.push(format!("integer :: {status}"));
        // In floating point first, where the product cannot overflow.
        self.decline_if(format!("{bytes}.0_8 * {cells} > 1e14_8"));
        let slack = ALIGNMENT / bytes;
        self.lines.push(format!("allocate({pool}(0:1_8 * {cells} + {slack}), stat={status})"));
        self.decline_if(format!("{status} /= 0"));
        let start = namer.address(&format!("{pool}(0)"), &ty);
        format!("{pool}(modulo(-{start}, {ALIGNMENT}_8) / {bytes})")
    }

    /// Gives counters their final values.
    fn finish(&mut self) {
        let (scope, region) = (&self.scope, self.scope.program.region);
        for last in &region.final_values {
            let value = scope.index(&last.value, region[last.counter].ty);
            let store = vec![format!("{} = {value}", scope.access(&Access::new(last.counter, [])))];
            self.lines.extend(match last.when == Condition::TRUE {
                true => store,
                false => conditional(scope.condition(&last.when), store),
            });
        }
        let mentioned = scope.mentions.borrow().variables.clone();
        let unused = region.arguments().filter(|(id, _)| !mentioned.contains(id));
        // It is true, and the only way to say that an argument is left unused on purpose.
        let kinds = unused.map(|(id, _)| format!("kind({}) > 0", scope.bare(id))).join(" .and. ");
        let done = if kinds.is_empty() { ".true." } else { &kinds };
        self.lines.push(format!("{} = {done}", scope.namer.reserved("done")));
    }
}
