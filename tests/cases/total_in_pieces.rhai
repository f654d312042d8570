// A total for each thread, spread over lanes.
// expect: accept
parallelize(region(), "i", #{ chunk: 1 });
split([0], "j", "iteration() >= 2");
vectorize(1, 2, #{ lanes: 2 });
