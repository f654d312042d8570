// expect: accept
// enters: 62
for name in regions() { unroll(region(name), "i", 2); }
