// expect: refuse
// says: isplit would change the result
isplit(0, "j > 2", 1);
