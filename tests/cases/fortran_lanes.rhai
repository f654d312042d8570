// expect: accept
// enters: 9
// writes: tw_square
// rebuild: -O3 -fno-sanitize=all -nostdinc
// rebuild: -fcheck=all -ffpe-trap=invalid,zero -std=f2008
// rebuild: -DNUMBER=real
// optimize: no
vectorize(0, "i");
unroll_and_jam(0, "j", 2);

unroll_and_jam([1, 2], "i", machine().vector_bytes / 8);
vectorize([1, 2], "j");

vectorize(3, "k");
vectorize(5, "i");
