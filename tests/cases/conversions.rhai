// expect: accept
// enters: 11

// rebuild: -funsigned-char
vectorize(1, "i");
