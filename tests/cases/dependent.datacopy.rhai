// expect: refuse
// says: in the copy, and in the same run of j
datacopy("sweep", "j", "A[i][j - 1]");
