// expect: accept
// enters: 36
// options: --function kernel
for name in regions() { focus(name); unroll(0, 1, 2); }
