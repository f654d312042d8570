// expect: accept
// enters: 1
vectorize(region(), "i");
