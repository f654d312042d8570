// expect: accept
// enters: 20
for name in regions() {
    focus(name);
    unroll(statements(region())[-1], 1, 2);
}
