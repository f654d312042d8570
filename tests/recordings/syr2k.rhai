// For recipes/syr2k/syr2k.c, at --size n=240,p=200.
let size = param("j_block", 32, [16, 32, 128]);
tile(region(), ["j", "k"], [size, param("k_block", 32, [8, 32, 200])], "i");
optional("transpose_A", || datacopy(region(), "i", "A[j][k]", #{ layout: [2, 1] }));
optional("transpose_B", || datacopy(region(), "i", "B[j][k]", #{ layout: [2, 1] }));
unroll_and_jam(region(), "i", param("rows", 1, [1, 3, 8]));
optional("vectorize", || vectorize(region(), "j"));
