// For recipes/convolution/convolution.c, at --size filters=32,channels=32,h=48,w=96.
let outer = if param("rows_first", false) { ["y", "f"] } else { ["f", "y"] };
let inner = if param("channels_outside", false) { ["c", "x"] } else { ["x", "c"] };
permute(region(), outer + inner + ["dy", "dx"]);
unroll_and_jam(region(), "f", param("filters", 1, [1, 2, 4, 8]));
unroll_and_jam(region(), "y", param("rows", 1, [1, 2, 4]));
vectorize(region(), "x");
unroll_and_jam(region(), "x", param("vectors", 1, [1, 2, 3]));
