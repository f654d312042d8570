// expect: refuse
// says: loop i_j follows a Hilbert curve
unroll("sweep", hilbert("sweep", "i", 4), 2);
