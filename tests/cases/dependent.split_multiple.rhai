// expect: refuse
// says: the factor must be an integer from 1 to 1048576, not 0
split_multiple("cycle", "i", 0);
