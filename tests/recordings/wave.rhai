// For recipes/wave/wave.c, at --size steps=12,n=128.
for level in [2, 3] {
    skew([0, 1], level, 1, 2);
    shift(1, level, 1);
}
let sizes = [
    param("t_block", 12, [2, 4, 12]),
    param("z_block", 32, [2, 4, 8, 32]),
    param("y_block", 32, [4, 8, 32, 256]),
];
tile([0, 1], [1, 2, 3], sizes);
vectorize(0, "x");
vectorize(1, "x");
unroll_and_jam(0, "z", param("planes", 1, [1, 2, 4]));
