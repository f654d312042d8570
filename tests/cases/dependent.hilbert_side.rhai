// expect: refuse
// says: must be a power of two from 2 to 1024, not 100
hilbert("sweep", "i", 100);
