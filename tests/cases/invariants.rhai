// expect: accept
// enters: 286
// The version for 0 must not take -0, and the one for 0.1 is for the nearest float.
focus("scaled");
let general = fork(region(), "alpha == 0 && beta == 1");
vectorize(specialize(general, "beta", 0.1), "j");
// writes: = 0.0 * A[i][k];
// writes: (double)1.0f * C[i][j];

hoist(region("weighted"), "j");
// writes: _fixed = __builtin_exp(x[i]);
// Scalar replacement needs no step.
// writes: y_reg = y_reg + 
