//! The Rhai engine: its library, its limits, and how our functions enter it.

use std::any::TypeId;
use std::cell::RefCell;
use std::io::{self, Write};
use std::rc::Rc;

use rhai::packages::{self, Package};
use rhai::{AST, Dynamic, Engine, ImmutableString, Module, NativeCallContext, OptimizationLevel};

use super::arguments::{Arguments, WholeRegion};
use super::error::{Error, Outcome, Problem};
use super::session::Session;
use super::{checks, import, library, loop_queries, primitives, queries, space};

/// How many operations one run may take.
pub const OPERATIONS: u64 = 1_000_000;
/// How deep the recipe's own functions may nest.
pub const CALL_DEPTH: usize = 24;
/// How many items a list may hold, and how many bytes a string.
pub const ITEMS: usize = 1 << 16;
const EXPRESSION_DEPTH: usize = 64;
/// How long a recipe may be.
pub const TEXT_BYTES: usize = 1 << 20;
/// Calls with up to this many arguments reach our functions, which say what is wrong with them.
pub const ARGUMENTS: usize = 6;

rhai::def_package! {
    /// Rhai's standard library less its clock and `sleep`, so that a run is repeatable and ends.
    Library(_module):
        packages::ArithmeticPackage, packages::LogicPackage, packages::BasicMathPackage,
        packages::BasicStringPackage, packages::MoreStringPackage, packages::BasicArrayPackage,
        packages::BasicMapPackage, packages::BasicIteratorPackage, packages::BasicFnPackage {}
}

thread_local! {
    static LIBRARY: Rc<Module> = Library::new().as_shared_module();
}

/// A call from a recipe to one of our functions.
pub struct Call<'a> {
    /// Its place, and the way back into the recipe.
    pub context: NativeCallContext<'a>,
    /// The run that it belongs to.
    pub session: &'a RefCell<Session>,
    /// The arguments that are still unread.
    pub arguments: Arguments,
}

/// A function for recipes: a typical call of it, which begins with its name, and its body.
pub type Function = (&'static str, fn(Call<'_>) -> Outcome<Dynamic>);

/// Every function but the primitives and the library's.
pub const FUNCTIONS: [&[Function]; 4] =
    [space::FUNCTIONS, queries::FUNCTIONS, loop_queries::FUNCTIONS, checks::FUNCTIONS];

/// The name in a typical call.
pub fn name_in(usage: &str) -> &str {
    usage.split_once('(').map_or(usage, |(name, _)| name)
}

fn limited() -> Engine {
    let mut engine = Engine::new_raw();
    // Rhai's own depth limits differ between debug and release builds.
    engine
        .set_max_operations(OPERATIONS)
        .set_max_call_levels(CALL_DEPTH)
        .set_max_expr_depths(EXPRESSION_DEPTH, EXPRESSION_DEPTH)
        .set_max_string_size(ITEMS)
        .set_max_array_size(ITEMS)
        .set_max_map_size(ITEMS)
        .set_fail_on_invalid_map_property(true)
        .set_optimization_level(OptimizationLevel::None)
        .disable_symbol("eval");
    engine
}

/// Fails if a recipe is past the limit.
pub fn check_length(text: &str) -> Result<(), Error> {
    if text.len() > TEXT_BYTES {
        let problem = Problem::Script(format!("the recipe is longer than {TEXT_BYTES} bytes"));
        return Err(Error { problem, span: None });
    }
    Ok(())
}

/// Parses a recipe.
pub fn compile(text: &str) -> Result<AST, Error> {
    check_length(text)?;
    limited().compile(text).map_err(|cause| Error::of_syntax(cause, text))
}

/// An engine whose functions act on `session`, and whose imports start from the recipe's `path`.
pub fn bound_to(session: &Rc<RefCell<Session>>, path: &str) -> Engine {
    let mut engine = limited();
    engine
        .register_global_module(LIBRARY.with(Rc::clone))
        .set_module_resolver(import::Files::new(session, path))
        .register_type_with_name::<WholeRegion>("region")
        .register_fn("to_string", |problem: Problem| problem.to_string())
        // Standard output may be carrying the generated source.
        .on_print(|line| drop(writeln!(io::stderr(), "{line}")))
        .on_debug(|line, _, _| drop(writeln!(io::stderr(), "{line}")));
    for &(usage, body) in FUNCTIONS.into_iter().flatten() {
        register(&mut engine, session, usage, body);
    }
    for &(usage, read) in primitives::PRIMITIVES {
        register(&mut engine, session, usage, move |call| primitives::apply(call, read));
    }
    library::register(&mut engine, session);
    engine
}

fn register(
    engine: &mut Engine,
    session: &Rc<RefCell<Session>>,
    usage: &'static str,
    body: impl Fn(Call<'_>) -> Outcome<Dynamic> + Copy + 'static,
) {
    let untyped = (0..=ARGUMENTS).map(|count| vec![TypeId::of::<Dynamic>(); count]);
    // Rhai's `split` of a string would otherwise take this call, and do nothing to the nest.
    let text = TypeId::of::<ImmutableString>();
    for types in untyped.chain([vec![text, text, TypeId::of::<i64>()]]) {
        let session = Rc::clone(session);
        engine.register_raw_fn(name_in(usage), types, move |context, values| {
            let arguments = Arguments::new(usage, values.iter().map(|each| each.flatten_clone()));
            body(Call { context, session: &session, arguments })
        });
    }
}
