// expect: accept
// options: --function SOLVE
// optimize: no
for name in regions() { focus(name); unroll(statements(region())[0], 1, 2); }
