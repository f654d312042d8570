//! What a Fortran region may not contain, each with the rewrite that would work.

use crate::frontend::shared::obstacle::{Obstacle, obstacles};
use crate::frontend::shared::unit::Tokens;

/// An obstacle, and where it stands.
pub type Stuck = (Obstacle, Tokens);

obstacles! {
    WHILE: "a `do` loop without a counter",
        "write it as `do i = first, last`, or mark only the loops inside it";
    REAL_COUNTER: "a `do` loop that counts with a real", "count with an integer";
    GOTO: "this `goto`", "write the jump as `if` and `else`, or as `cycle`";
    LABEL: "a label that something jumps to", "write the jump as `if` and `else`";
    EXIT: "`exit`", "put the rest of the loop under an `if`, or work out its last value before it";
    OUTER_CYCLE: "a `cycle` of an outer loop", "set a flag, and put what follows under an `if`";
    SELECT: "`select`", "write it as `if` and `else if`";
    SCOPE: "a `block` or `associate` construct", "put it around the region";
    MASKED: "`where` or `forall`", "write it as `do` loops, with an `if` for the mask";
    CALL: "a `call`", "write what it does in the region, or move it out of the region";
    FUNCTION: "a call of this function",
        "write what it does in the region or as a statement function, or store its result first";
    INTRINSIC: "this use of an intrinsic", "write it as `do` loops and arithmetic, or store its result first";
    STATEMENT: "this statement",
        "move it out of the region, which may hold assignments, `if` and `do`";
    OPENMP: "a statement that only some builds have", "move it out of the region";
    WORKSHARE: "an assignment under `!$omp workshare`", "remove the directive; `--threads` adds threads";
    TEXT: "a string", "compare it before the region, and keep the outcome in a logical variable";
    COMPLEX: "a complex constant", "keep real and imaginary parts in arrays of their own";
    CONSTRUCTOR: "an array constructor", "store it in an array before the region";
    LITERAL: "a number of this kind", "use a kind of 1, 2, 4 or 8, or 10 for a real";
    STRUCTURES: "a component of an array of derived type", "keep it in an array of its own";
    ARRAY: "an array here", "assign it to an array first, or write `do` loops";
    OWN_BOUNDS: "a section whose subscripts read the array that it assigns to",
        "copy those values to other variables first";
    REALLOCATION: "an assignment that may reallocate its array", "assign to a section, as in `a(:) = ...`";
    AMBIGUOUS: "a name that `block` or `associate` gives several meanings in this procedure",
        "give each its own name";
    HIDDEN: "a variable that the entry test cannot ask about, as a declaration hides an intrinsic",
        "rename whatever is called `digits`, `lbound`, `ubound`, `merge`, `present` or `allocated`";
    UNREADABLE: "this syntax, which Tilewright cannot read",
        "write it in standard Fortran without operators of your own, or move it out of the region";
}
