// expect: accept
// enters: 24
for name in regions() { focus(name); unroll(statements(region())[0], 1, 2); }
