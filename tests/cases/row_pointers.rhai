// expect: accept
// enters: 44
for name in regions() { permute(region(name), ["j", "i"]); }
