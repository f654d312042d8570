// expect: refuse
// says: ignore_dependences takes a whole array
unchecked(|| ignore_dependences("sweep", "i", "A[i][j]"));
