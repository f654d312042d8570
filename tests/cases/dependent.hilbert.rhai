// expect: refuse
// says: hilbert would change the result
hilbert("sweep", "i", 4);
