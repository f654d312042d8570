// expect: accept
// enters: 11
parallelize("whole", "i");
vectorize("whole", "i");
// Terms of one sign come together, so the totals overflow on the way.
interleave("row", "j", 2);
parallelize("row", "j", #{ chunk: 1 });
