// expect: accept
// enters: 44
// optimize: no
let s = region("matmul");
s.permute(["i", "k", "j"]);
s.cache_block(["i", "k", "j"], [[16, 8, 16], [4, 4, 8]]);
s.parallelize("0", #{ schedule: "dynamic", chunk: 2 });

region("heat").time_tile([4, 8, 8]);

focus("arbitrary");
let s = region();
if s.is_perfect() && s.depth() > 1 {
    s.permute(permutation("order", s.loops()));
}
one_of("way", [
    || s.tile(param("tiled", 2, 1..=s.depth()), param("size", 4, powers_of_two(2, 32))),
    || s.unroll_and_jam(param("jammed", 1, 1..s.depth()), param("factor", 2, [2, 4])),
    || (),
]);
for inner in s.inner_loops() {
    optional("distribute", || distribute(inner.statements, inner.level));
    unroll(inner.statements, inner.level, param("unroll", 2, powers_of_two(2, 8)));
}

fn tiling(s, loops) {
    s.tile(loops, loops.map(|name| 4));
    `${loops.len()}D`
}
let s = region("either");
if one_of("tiles", [|| tiling(s, ["i", "j"]), || tiling(s, ["i", "j", "k"])]) == "2D" {
    s.unroll("k", 4);
}
