// A search space for a nest that nobody has looked at. It asks about the nest, and offers an order,
// then tiles or a jammed loop, then distributed and unrolled inner loops.
let s = region();
let deep = s.depth() > 1;
if deep && s.is_perfect() {
    s.permute(permutation("order", s.loops()));
}
one_of("blocking", [
    || (),
    || {
        require(s.is_perfect());
        s.tile(param("tiled", 1, 1..=s.depth()), param("size", 32, powers_of_two(2, 64)));
    },
    || {
        require(deep);
        s.unroll_and_jam(param("jammed", 1, 1..s.depth()), param("jam", 2, [2, 4, 8]));
    },
]);
for inner in s.inner_loops() {
    if legal(|| distribute(inner.statements, inner.level)) {
        optional("distribute", || distribute(inner.statements, inner.level));
    }
    unroll(inner.statements, inner.level, param("unroll", 2, powers_of_two(1, 8)));
}
