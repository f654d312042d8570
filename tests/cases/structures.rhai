// expect: accept
for name in regions() { unroll(region(name), "i", 2); }
