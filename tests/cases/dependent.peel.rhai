// expect: refuse
// says: the number of iterations must be an integer from 1 to 1048576, not -1
peel("cycle", "i", -1);
