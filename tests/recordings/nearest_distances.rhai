// For recipes/nearest_distances/nearest_distances.c, at --size points=1000,centres=200,d=96.
tile(region(), "c", param("c_block", 32, [32, 64, 128, 256]), 1);
optional("transpose", || datacopy(region(), "p", "centre", #{ layout: [2, 1] }));
unroll_and_jam(region(), "p", param("rows", 1, [1, 2, 4, 6, 12]));
vectorize(region(), "c");
unroll_and_jam(region(), "c", param("vectors", 1, [1, 2, 3, 4]));
