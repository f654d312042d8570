// expect: refuse
// says: the number of iterations must be an integer above 0, not -1
peel("cycle", "i", -1);
