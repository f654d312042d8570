// For recipes/diffusion/diffusion.c, at --size steps=32,n=700.
skew([0, 1], 2, 1, 2);
shift(1, 2, 1);
skew([0, 1], 3, 1, 2);
shift(1, 3, 1);
let sizes = [
    param("t_block", 32, [2, 4, 8, 16, 32]),
    param("i_block", 32, [4, 8, 32, 128]),
    param("j_block", 32, [32, 256, 1024]),
];
tile([0, 1], [1, 2, 3], sizes);
vectorize(0, "j");
vectorize(1, "j");
unroll_and_jam(0, "i", param("rows", 1, [1, 2, 4]));
