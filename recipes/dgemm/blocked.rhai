// As gemm/blocked.rhai, by columns: C gets the registers, B the L1 cache, A the L2 cache.
let columns = param("columns", 6, [4, 6, 8]);
let vectors = param("vectors", machine().vector_registers / 8, [1, 2, 3, 4]);
let depth = param("depth", 256, [128, 192, 256, 384]);
let panels = param("panels", 8, [4, 8, 12]);
require(columns * vectors + vectors < machine().vector_registers);

let height = vectors * machine().vector_bytes / 8;
let scale = 0;
let s = 1;

// Tiles start at multiples of their size, so loops that count from 0 have one edge and not two.
normalize(region(), "i");
normalize(region(), "j");
normalize(s, "k");
let i_block = tile(s, "i", panels * height);
tile(s, "k", depth);
datacopy(s, i_block, "b", #{ fold: true, pad: 8 });
datacopy(s, "j", "a", #{ panel: [1, height] });
tile(s, "i", height, "i");

unroll_and_jam(s, "j", columns);
vectorize(s, "i");
unroll_and_jam(s, "i", vectors);

vectorize(scale, "i");
