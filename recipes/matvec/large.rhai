// For a matrix that no cache holds: C streams through in storage order, and B stays in registers.
permute(region(), ["j", "i"]);
unroll_and_jam(region(), "j", param("columns", 4, [2, 4, 8]));
vectorize(region(), "i");
prefetch(region(), "i", "C", param("ahead", 64, [32, 64, 128]));
