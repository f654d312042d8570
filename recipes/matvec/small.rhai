// For a matrix that stays in cache: A stays in registers all along j.
vectorize(region(), "i");
unroll_and_jam(region(), "i", param("vectors", 4, [2, 4, 8]));
prefetch(region(), "j", "C", param("ahead", 8, [4, 8, 16]));
