// expect: refuse
// says: hilbert would change the result
// says: the curve of i_j could swap them
known("n <= 4 && m <= 4");
hilbert("sweep", "i", 4);
