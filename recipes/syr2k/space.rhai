// A search space of three tile sizes, an optional interchange, and optional copies. B is copied only
// if A is.
let s = region();
let sizes = [4, 8, 16, 20, 32, 50, 64, 80, 96, 100, 128];
tile(s, ["i", "j", "k"], [param("i", 96, sizes), param("j", 64, sizes), param("k", 32, sizes)]);
optional("interchange", || {
    permute(s, ["j_tile", "k_tile", "i_tile", "i", "k", "j"]);
});
optional("copy_a", || {
    datacopy(s, "i", "A[j][k]", #{ layout: [2, 1] });
    optional("copy_b", || datacopy(s, "i", "B[j][k]", #{ layout: [2, 1] }));
});
