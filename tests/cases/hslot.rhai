// expect: accept
// enters: 110
focus("collapsed");
collapse("L1", "L1", "L2");
fuse(["L1", "L3"], 1);

focus("merged");
let first = peel("L1", "L1", 1);
shift("L2", "L2", 1);
fuse([0, "L2"], 1);

focus("forked");
let by_three = split(0, "i", "trips() % 4 == 0");
unroll(0, "i", 4);
split(by_three, "i", "trips() % 3 == 0");
unroll(by_three, "i", 3);

focus("uneven");
move_after("L1", 1);
split("L1", "i", "i < m");
split("L2", "j", "j < n");
fuse([0, 2], 1);

region("interleaved").interleave("i", 4);

let outer = region("swapped").tile(["k", "j"], [4, 8]);
region("swapped").permute(outer + ["i"]);

focus("specialized");
unroll_fully(specialize(0, "m", 3), "j");

focus("fissioned");
distribute("L1", "i");

focus("divided");
let rest = split_multiple(0, "i", 4);
let odd = split_even(0, "i");
split_middle(odd, "i");

focus("peeled");
peel(0, "i", 2);
peel_last(0, "i", 1);
parallelize(0, "i");
