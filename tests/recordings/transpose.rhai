// For recipes/transpose/transpose.c, at --size n=1024.
let sizes = [4, 8, 16, 32, 128, 512];
tile(region(), ["i", "j"], [param("i_block", 32, sizes), param("j_block", 32, sizes)]);
let order = if param("interchange", false) { ["j", "i"] } else { ["i", "j"] };
permute(region(), order);
unroll_and_jam(region(), order[0], param("jam", 1, [1, 2, 4]));
