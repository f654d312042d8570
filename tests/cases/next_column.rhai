// expect: accept
// enters: 1
// optimize: no
vectorize(region(), "i", #{ lanes: 4 });
unroll_and_jam(region(), "j", 4);
