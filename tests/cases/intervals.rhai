// An `if` that takes a minimum may be reordered, and each piece of a split loop keeps `cost` in a register.
// expect: accept
// enters: 11
// writes: tw_i32x4 cost_own
focus("by_column");
tile(region(), ["j", "i"], [8, 4]);
split([1, 2], 3, "-k - 1 < 4 * i_tile && k < 8 * j_tile");
vectorize([1, 2], "j", #{ lanes: 4 });
