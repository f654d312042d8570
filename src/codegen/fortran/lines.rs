//! Lines of Fortran, and the constructs that hold them.

use itertools::Itertools;

pub type Lines = Vec<String>;

/// The variables of one scope, as their types and their names.
pub type Locals = Vec<(String, String)>;

/// A statement for each type.
pub fn declarations(locals: Locals) -> Lines {
    let by_type = locals.into_iter().unique().into_group_map().into_iter().sorted();
    by_type.map(|(ty, names)| format!("{ty} :: {}", names.join(", "))).collect()
}

/// `body`, indented, between two lines.
pub fn construct(head: impl Into<String>, body: Lines, end: &str) -> Lines {
    let body = body.into_iter().map(|line| format!("  {line}"));
    [head.into()].into_iter().chain(body).chain([end.to_owned()]).collect()
}

/// `body` where `test` holds.
pub fn conditional(test: impl std::fmt::Display, body: Lines) -> Lines {
    match &body[..] {
        [] => body,
        [only] if !only.starts_with("if (") => vec![format!("if ({test}) {only}")],
        _ => construct(format!("if ({test}) then"), body, "end if"),
    }
}

/// `body` in a scope of its own, if it declares anything.
pub fn scoped(declarations: Lines, body: Lines) -> Lines {
    match declarations.is_empty() {
        true => body,
        false => construct("block", [declarations, body].concat(), "end block"),
    }
}

/// The lines of a text.
pub fn split(text: &str) -> Lines {
    text.lines().map(String::from).collect()
}

/// The text of some lines.
pub fn joined(lines: Lines) -> String {
    lines.into_iter().map(|line| line + "\n").collect()
}
