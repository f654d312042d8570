// expect: accept
// enters: 1
// rebuild: -O3 -fno-sanitize=all
vectorize(region(), "i");
