// expect: refuse
// says: shift would change the result
shift(1, "i", 1);
