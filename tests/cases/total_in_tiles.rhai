// A total for each thread, spread over lanes.
// expect: accept
vectorize([0], "i");
tile(region(), "i", 1);
parallelize(region(), "i_tile", #{ chunk: 3 });
