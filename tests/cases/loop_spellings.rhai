// expect: accept
// enters: 94
for name in regions() { focus(name); unroll(0, 1, 3); }
