// expect: accept
// enters: 32
for name in regions() { unroll(region(name), "i", 2); }
