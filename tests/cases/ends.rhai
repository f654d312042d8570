// One register serves a sum and the statements on either side.
// expect: accept
// writes: out_reg = bias[
// writes: c_reg_0 = c_reg_0 * 0.5
focus("layer");
permute(0, ["a", "b"]);
permute(1, ["i", "j", "k"]);
fuse(region(), 2);
focus("update");
vectorize(region(), "j");
