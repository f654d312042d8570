// expect: refuse
// says: the unroll factor must be from 1 to 1024, not 0
unroll("sweep", "j", 0);
