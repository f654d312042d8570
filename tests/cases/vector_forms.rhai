// expect: accept
// rebuild: -mno-avx512f
// rebuild: -mno-avx
vectorize(region(), "i", #{ lanes: 8 });
unroll_and_jam([0, 4], "i", 2);
unroll_and_jam(region(), "j", 8);
