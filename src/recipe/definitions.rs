//! Every function that a recipe can call, as a definitions file for Rhai's language server.

use itertools::Itertools;

use super::engine::{FUNCTIONS, name_in};
use super::library;
use super::primitives::PRIMITIVES;

/// The text of a `.d.rhai` file.
pub fn definitions() -> String {
    let built_in = FUNCTIONS.into_iter().flatten().map(|function| function.0);
    let usages = PRIMITIVES.iter().map(|primitive| primitive.0).chain(built_in);
    let typical = usages.flat_map(|usage| {
        let lists = usage.split(" or ").map(parameters).flat_map(|all| {
            let required = all.iter().filter(|name| **name != "options").join(", ");
            [required, all.join(", ")]
        });
        lists.map(move |list| (name_in(usage).to_owned(), list, format!("As in `{usage}`.")))
    });
    let composed = library::signatures().into_iter();
    let composed = composed.map(|(name, list)| (name, list.join(", "), "From the library.".into()));
    let functions = typical.chain(composed).sorted().dedup().map(|(name, list, remark)| {
        let typed = list.split_terminator(", ").map(|name| format!("{name}: ?")).join(", ");
        format!("\n/// {remark}\nfn {name}({typed}) -> ?;\n")
    });
    format!("module static;\n{}", functions.format(""))
}

/// Names for the arguments of a typical call.
fn parameters(call: &str) -> Vec<&str> {
    let (mut depth, mut quoted) = (0, false);
    let parts = call[name_in(call).len() + 1..call.len() - 1].split(|it| {
        quoted ^= it == '"';
        if !quoted {
            depth += i32::from("([{".contains(it)) - i32::from(")]}".contains(it));
        }
        it == ',' && depth == 0 && !quoted
    });
    let name = |argument| match argument {
        "s" => "s",
        _ if argument.starts_with("#{") => "options",
        _ if argument.starts_with("||") => "steps",
        _ => "_",
    };
    parts.map(str::trim).filter(|part| !part.is_empty()).map(name).collect()
}
