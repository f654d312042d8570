// Unrolled fully, the loops over components leave a register for each.
// expect: accept
// enters: 22
// writes: tw_f64x4 d_own
// writes: tw_f64x4 a_reg
// writes: tw_f64x4 t_own
focus("attract");
unroll([1, 4], "c", 3);
vectorize(region(), "i", #{ lanes: 4 });
focus("strain");
unroll([0, 2], "c", 3);
unroll([0, 2], "r", 3);
vectorize(region(), "i", #{ lanes: 4 });
