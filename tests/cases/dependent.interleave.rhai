// expect: refuse
// says: interleave would change the result
interleave("cycle", "i", 2);
