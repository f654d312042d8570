// expect: accept
// writes: tw_load_i32x8((int *)best + ((i - 1) * (room + 1) + ((int)c - weight[i - 1]))
// writes: tw_store_i32x8((int *)via
// writes: tw_i32x8 near_reg
focus("knapsack");
vectorize(0, "c", #{ lanes: 8 });
focus("routes");
let later = split(0, "j", "j <= k");
vectorize(later, "j", #{ lanes: 8 });
focus("neighbours");
vectorize(region(), "i", #{ lanes: 8 });
