// expect: accept
// rebuild: -O2
let pool = region("pool");
unroll_fully(pool, "b");
unroll_fully(pool, "a");
vectorize(pool, "x");
unroll_and_jam(pool, "y", 2);
unroll_fully(region("smooth"), "a");
vectorize(region("smooth"), "x");
vectorize(region("clip"), "i");
