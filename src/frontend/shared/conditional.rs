//! The `#if` groups of the user's file.

use std::ops::Range;

use itertools::Itertools;

use super::unit::Unit;

/// The directives from an `#if` to its `#endif`, as written lexemes.
pub struct Group(Vec<usize>);

/// Every group that the preprocessor reached.
pub fn groups(unit: &Unit) -> Vec<Group> {
    let (mut open, mut closed) = (Vec::<Group>::new(), Vec::new());
    for (at, lexeme) in unit.written.iter().enumerate() {
        let Some((name, _)) = lexeme.directive() else { continue };
        if name.starts_with("if") {
            open.push(Group(vec![at]));
        } else if (name.starts_with("el") || name == "endif")
            && let Some(mut group) = open.pop()
        {
            group.0.push(at);
            if name == "endif" { &mut closed } else { &mut open }.push(group);
        }
    }
    closed.retain(|group| unit.reached.contains(&group.0[0]));
    closed
}

impl Group {
    /// From the `#if` to the `#endif`.
    pub fn lexemes(&self) -> Range<usize> {
        self.0[0]..self.0[self.0.len() - 1] + 1
    }

    /// Whether it has any lexeme in common with these.
    pub fn meets(&self, lexemes: &Range<usize>) -> bool {
        self.lexemes().start < lexemes.end && lexemes.start < self.lexemes().end
    }

    /// Whether it lies among these lexemes.
    pub fn is_within(&self, lexemes: &Range<usize>) -> bool {
        lexemes.start <= self.lexemes().start && self.lexemes().end <= lexemes.end
    }

    /// Whether one branch has all these lexemes.
    pub fn surrounds(&self, lexemes: &Range<usize>) -> bool {
        self.0.iter().tuple_windows().any(|(&from, &to)| from < lexemes.start && lexemes.end <= to)
    }

    /// A condition for `#if` under which the group takes the branch that it took.
    pub fn outcome(&self, unit: &Unit) -> String {
        let mut parts = Vec::new();
        for (&branch, next) in self.0.iter().tuple_windows() {
            let test = match unit.written[branch].directive() {
                Some(("if" | "elif", test)) => format!("({test})"),
                Some(("ifdef" | "elifdef", name)) => format!("defined({name})"),
                Some(("ifndef" | "elifndef", name)) => format!("!defined({name})"),
                _ => break,
            };
            if unit.reached.contains(next) {
                parts.push(test);
                break;
            }
            parts.push(test.strip_prefix('!').map_or(format!("!{test}"), String::from));
        }
        parts.join(" && ")
    }
}
