// expect: refuse
// says: must be 2, 4 or 8, not 100
hilbert("sweep", "i", 100);
