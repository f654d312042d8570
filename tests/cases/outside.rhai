// expect: refuse
// optimize: no
// says: a `do` loop without a counter
// says: `exit`
// says: a `cycle` of an outer loop
// says: a `call`
// says: a call of this function
// says: this use of an intrinsic
// says: which is complex
// says: a string
// says: a component of an array of derived type
// says: `where` or `forall`
// says: an array constructor
// says: may reallocate its array
// says: this statement
// says: a label that something jumps to
// says: a statement that only some builds have
unroll(region(), 1, 2);
