// expect: accept
// enters: 9
// writes: omp_get_thread_num
// writes: reduction(+:
// rebuild: -O3 -fno-sanitize=all -nostdinc -fno-openmp
hilbert(0, "j", 4);

unroll_and_jam([1, 2], "j", 3);
parallelize([1, 2], "j");

parallelize(3, "k");
parallelize([4, 5], "j");
