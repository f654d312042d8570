// expect: refuse
// says: region `refused2` was refused
// says: a `while` or `do` loop
// says: cannot contain `goto`
// says: cannot contain `break`
// says: cannot call `rand`, whose effects are unknown
// says: cannot call `counted`, which writes to more than its own variables
// says: cannot call `factorial`, which calls itself
// says: cannot use `sensor`, which is volatile or atomic
// says: cannot use `flags.low`, which is a bit-field
// says: an assignment or increment inside an expression
// says: this use of a pointer
// says: changes while the pointer that was computed from it is in use
// says: cannot contain this declaration
// says: cannot contain `#pragma omp for`
// says: what this pragma leaves in `calls` depends on OpenMP
// says: cannot contain this directive
// says: has no `#pragma endscop` in its block
permute(region("refused2"), ["j", "i"]);
