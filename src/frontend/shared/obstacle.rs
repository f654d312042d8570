//! What a region may not contain, each with the rewrite that would work.

use super::unit::{Tokens, Unit};
use crate::frontend::Refusal;

/// How deep statements and parentheses may nest.
pub const MOST_NESTING: usize = 200;

/// A piece of code that Tilewright does not take.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Obstacle {
    /// Completes "a region cannot contain ...".
    pub what: &'static str,
    /// What to write instead.
    pub help: &'static str,
}

impl Obstacle {
    /// The refusal of a region that has it at these tokens.
    pub fn at(self, unit: &Unit, tokens: &Tokens) -> Refusal {
        unit.refusal(tokens, format!("a region cannot contain {}", self.what), self.help)
    }
}

macro_rules! obstacles {
    ($($name:ident: $what:literal, $help:literal;)*) => {$(
        #[doc = $what]
        pub const $name: Obstacle = Obstacle { what: $what, help: $help };
    )*};
}

pub(crate) use obstacles;

obstacles! {
    WHILE: "a `while` or `do` loop",
        "write it as a `for` loop with a counter, or mark only the loops inside it";
    ENDLESS: "a `for` loop without a test", "put the condition for going on in the loop's test";
    GOTO: "`goto`", "write the jump as `if` and `else`";
    BREAK: "`break`", "put the condition for going on in the loop's test";
    CONTINUE: "this `continue`",
        "write `if (...) continue;` directly in the loop's body, or put the rest under an `if`";
    RETURN: "`return`", "set a flag, and return after the region";
    SWITCH: "`switch`", "write it as `if` and `else if`";
    ASSEMBLY: "inline assembly", "move it out of the region";
    STRING: "a string", "move this statement out of the region";
    LITERAL: "this constant", "write it as a plain integer, `float`, `double` or `long double`";
    COMPOUND_LITERAL: "a compound literal", "declare a variable before the region";
    STATEMENT_EXPRESSION: "a statement expression",
        "write it as a conditional expression, or as a small function in this file";
    INDIRECT_CALL: "a call through a pointer", "call a function defined in this file by its name";
    SIZEOF: "this `sizeof`", "store the size in a variable before the region";
    UNDECLARED: "a name that has no declaration", "declare it before the region";
    INITIALISER: "this initialiser",
        "declare the array before the region, or fill it with assignments or a loop";
    DECLARATION: "this declaration",
        "move it before the region, which may declare numbers, arrays of them and fixed pointers";
    SIDE_EFFECT: "an assignment or increment inside an expression",
        "make it a statement of its own";
    POINTER: "this use of a pointer",
        "keep pointers fixed and reach cells by subscripts, as in `p[i]`";
    UNREADABLE: "this syntax, which Tilewright cannot read",
        "write it in plain C99, or move it out of the region";
    DEEP: "nesting more than 200 deep", "move inner parts to variables or statements of their own";
    LARGE: "an expression over 500 operations deep or 50,000 in all",
        "split it into several statements";
}
