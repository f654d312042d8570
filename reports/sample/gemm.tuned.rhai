// gemm: 33.73× speed-up, from 749 ms ±1.2% to 22.2 ms ±0.5%
// Timed on AMD EPYC, with seeded inputs at m=1000,n=1100,p=1200.
// (variant)=5: third-choice, i_rows=5, j_vectors=4, k_block=128, j_panels=6, i_strips=768, i_jam=1
distribute(1, 1, #{ together: true });
tile(1, "j", 192, "i");
tile(1, "k", 128, 1);
tile(1, "i", 3840, "j_tile");
tile(1, "j", 32, "j");
datacopy(1, 3, "A[i][k]", #{ pad: 8, fold: true });
datacopy(1, 4, "B[k][j]", #{ panel: [2, 32] });
unroll_and_jam(1, "i", 5);
vectorize(1, "j");
unroll_and_jam(1, "j", 4);
prefetch(1, "j", "C", 32);
vectorize(0, "j");
unroll_and_jam(0, "i", 1);
