// expect: accept
// enters: 62
for name in regions() { permute(region(name), ["j", "i"]); }
