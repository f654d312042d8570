//! The functions of `library.rhai`. Each enters the engine like a primitive, so that it can be
//! called as a method and its errors point at the recipe's own line.

use std::any::TypeId;
use std::cell::RefCell;
use std::rc::Rc;

use itertools::Itertools;
use rhai::{
    AST, CallFnOptions, Dynamic, Engine, EvalAltResult, FnAccess, NativeCallContext, Scope,
};

use super::arguments::WholeRegion;
use super::engine::{ARGUMENTS, compile};
use super::error::{Outcome, Problem};
use super::primitives::primitive_names;
use super::session::Session;

thread_local! {
    static SCRIPT: AST = compile(include_str!("library.rhai")).expect("the library is sound");
}

/// The name and parameters of each public function. Rhai names a closure `anon$...`.
pub fn signatures() -> Vec<(String, Vec<String>)> {
    SCRIPT.with(|script| {
        let public = script
            .iter_functions()
            .filter(|each| each.access == FnAccess::Public && !each.name.contains('$'));
        let owned = |names: &[&str]| names.iter().map(ToString::to_string).collect();
        public.map(|each| (each.name.to_owned(), owned(&each.params))).sorted().collect()
    })
}

/// The name of each function that the library adds to the primitives.
pub fn library_names() -> impl Iterator<Item = String> {
    let names = signatures().into_iter().map(|(name, _)| name).dedup();
    names.filter(|name| !primitive_names().contains(name.as_str()))
}

/// Adds the functions to an engine that has the primitives.
pub fn register(engine: &mut Engine, session: &Rc<RefCell<Session>>) {
    let other_counts = library_names().cartesian_product(0..=ARGUMENTS);
    let declared = signatures().into_iter().map(|(name, parameters)| (name, parameters.len()));
    for (name, count) in declared.chain(other_counts).unique() {
        let (session, types) = (Rc::clone(session), vec![TypeId::of::<Dynamic>(); count]);
        engine.register_raw_fn(name, types, move |context, values| {
            call(&context, &session, values.iter().map(|each| each.flatten_clone()).collect())
        });
    }
}

fn call(
    context: &NativeCallContext,
    session: &RefCell<Session>,
    values: Vec<Dynamic>,
) -> Outcome<Dynamic> {
    let (name, focus) = (context.fn_name(), session.borrow().focus);
    {
        let mut session = session.borrow_mut();
        session.library_call = Some(session.origin(context, name));
        // The numbers that queries give the function are of the region that it was given.
        let region = values.first().and_then(|first| first.clone().try_cast());
        session.focus = region.map(|WholeRegion(at)| at).or(focus);
    }
    let outcome = SCRIPT.with(|script| {
        let options = CallFnOptions::new().eval_ast(false).in_all_namespaces(false);
        context.engine().call_fn_with_options(options, &mut Scope::new(), script, name, values)
    });
    let mut session = session.borrow_mut();
    (session.library_call, session.focus) = (None, focus);
    outcome.map_err(|cause| problem(name, &cause).into())
}

fn problem(name: &str, cause: &EvalAltResult) -> Problem {
    if let EvalAltResult::ErrorRuntime(thrown, _) | EvalAltResult::ErrorTerminated(thrown, _) =
        cause.unwrap_inner()
    {
        return thrown.clone().try_cast().unwrap_or_else(|| Problem::Step(thrown.to_string()));
    }
    let calls = signatures().into_iter().filter(|(each, _)| each == name);
    let mut calls = calls.map(|(_, parameters)| format!("{name}({})", parameters.join(", ")));
    Problem::Script(format!("{name} cannot use these arguments; a call is {}", calls.join(" or ")))
}
