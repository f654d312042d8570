// expect: accept
for name in regions() { permute(region(name), ["j", "i"]); }
