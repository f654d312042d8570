// expect: accept
// enters: 94
for name in regions() { focus(name); unroll(statements(region())[0], 1, 3); }
