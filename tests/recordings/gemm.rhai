// For recipes/gemm/gemm.c, at --size m=300,n=320,p=400.
let j_block = param("j_block", 32, [32, 64, 320]);
let k_block = param("k_block", 32, [8, 32, 100, 400]);
distribute("multiply", "i");
permute("multiply", ["i", "j", "k"]);
tile("multiply", "k", k_block);
tile("multiply", "j", j_block);
unroll_and_jam("multiply", "i", param("rows", 1, [1, 2, 4, 6, 10]));
vectorize("multiply", "j");
unroll_and_jam("multiply", "j", param("vectors", 1, [1, 2, 3, 4]));
