// expect: accept
// enters: 11
unroll(2, "i", 2);
