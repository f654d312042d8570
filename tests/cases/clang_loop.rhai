// expect: accept
// enters: 99
// optimize: no
region("unrolled").unroll("i", 4);

region("reversed_first").reverse("i");
region("reversed_first").unroll("i", 2);

let pairs = region("reversed_last").tile("i", 2);
region("reversed_last").unroll_fully("i");
region("reversed_last").reverse(pairs);

region("tiled").permute(["j", "i"]);
region("tiled").tile(["j", "i"], [4, 4]);
region("curve").hilbert("i", 4);
region("fused").fuse("i");

for name in ["dgemm", "syr2k"] {
    let s = region(name);
    let floors = s.tile(["i", "j", "k"], [6, 16, 8]);
    s.permute([floors[1], floors[2], floors[0], "j", "i"]);
    s.datacopy(floors[0], "B");
    s.datacopy("j", "A");
}

region("searched").permute(["j", "k", "i"]);
let floors = region("searched").tile(["j", "k", "i"], [16, 8, 4]);
region("searched").parallelize(floors[0]);
