// expect: accept
// enters: 11
parallelize("whole", "i");
vectorize("whole", "i");
// Terms of one sign come together, so the totals overflow on the way.
interleave("row", "j", 2);
parallelize("row", "j", #{ chunk: 1 });
parallelize("column", "i", #{ atomic: true });
parallelize("histogram", "i", #{ atomic: true, collapse: 2, chunk: 1 });
// writes: #pragma omp atomic
// writes: collapse(2)
