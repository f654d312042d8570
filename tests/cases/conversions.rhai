// expect: accept
// enters: 11

vectorize(1, "i");
