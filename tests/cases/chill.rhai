// expect: accept
// enters: 33
// optimize: no
focus("product");
permute(0, ["i", "j", "k"]);
tile(0, "j", 8);
tile(0, "i", 4);
tile(0, "k", 8);
datacopy(0, "j_tile", "A", #{ layout: [2, 1] });
datacopy(0, "i", "B");
unroll_and_jam(0, "i", 2);
unroll_and_jam(0, "j", 2);

focus("large");
permute(0, ["j", "i"]);
unroll_and_jam(0, "j", 2);
prefetch(0, "i", "C", 8);

focus("small");
unroll_and_jam(0, "i", 2);
prefetch(0, "j", "C", 2);
