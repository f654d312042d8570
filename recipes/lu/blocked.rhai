// Blocks of k, each split into a panel, a triangular solve and a matrix product.
let block = param("block", 64, [32, 64, 96, 128]);
let vectors = param("vectors", machine().vector_registers / 8, [1, 2, 3, 4]);
let width = vectors * machine().vector_bytes / 8;

let k_block = tile(region(), "k", block);
let block_end = `${block} * ${k_block} + ${block}`;
let solve = split("update", "k", `j < ${block_end}`);
let product = split(solve, "k", `i < ${block_end}`);

// The panel: the block's own columns.
vectorize(1, "j");

// The triangular solve: the block's own rows, against a copy of the triangle.
permute(solve, ["j", "i", "k"]);
datacopy(solve, "j", "A[i][k]");
vectorize(solve, "j");
unroll_and_jam(solve, "j", vectors);

// The matrix product: all the rest, with both operands copied.
permute(product, ["i", "j", "k"]);
let j_block = tile(product, "j", param("panels", 8, [4, 8, 16]) * width, "i");
datacopy(product, j_block, "A[i][k]", #{ pad: 8 });
datacopy(product, "i", "A[k][j]", #{ panel: [2, width] });
tile(product, "j", width, "j");
unroll_and_jam(product, "i", 6);
vectorize(product, "j");
unroll_and_jam(product, "j", vectors);
