// expect: accept
// rebuild: -funsigned-char
vectorize(1, "i");
