// expect: accept
// optimize: no
// writes: A_next
for statements in [[0, 1], [2]] {
    vectorize(statements, "i", #{ lanes: 4 });
    unroll_and_jam(statements, "j", 4);
}
