// expect: refuse
// says: it must come before unrolling
unroll("sweep", "j", 2);
schedule();
