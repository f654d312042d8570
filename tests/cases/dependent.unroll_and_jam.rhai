// expect: refuse
// says: running iterations of i together can swap them
unroll_and_jam("sweep", "i", 2);
