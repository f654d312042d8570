// A total for each thread, spread over lanes.
// expect: accept
permute(0, ["k", "i", "j"]);
vectorize(0, "i");
parallelize(0, 1);
