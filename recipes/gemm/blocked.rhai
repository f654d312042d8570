// Each array gets a memory level of its own: C the registers, A the L1 cache, B the L2 cache.
let rows = param("rows", 6, [4, 6, 8]);
let vectors = param("vectors", machine().vector_registers / 8, [1, 2, 3, 4]);
let depth = param("depth", 256, [128, 192, 256, 384]);
let panels = param("panels", 8, [4, 8, 12]);
require(rows * vectors + vectors < machine().vector_registers);

let width = vectors * machine().vector_bytes / 8;
let s = "multiply";

// Tiling splits off the scaling of C, which has no loop k.
let j_block = tile(s, "j", panels * width);
tile(s, "k", depth);
datacopy(s, j_block, "A", #{ fold: true, pad: 8 });
datacopy(s, "i", "B", #{ panel: [2, width] });
tile(s, "j", width, "j");

unroll_and_jam(s, "i", rows);
vectorize(s, "j");
unroll_and_jam(s, "j", vectors);
prefetch(s, "j", "C", width);

vectorize("scale", "j");
