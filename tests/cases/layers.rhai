// The lanes of a temporary lie side by side.
// expect: accept
// writes: &hidden_own[j][i
focus("layers");
tile(region(), "i", 16);
vectorize(region(), "i", #{ lanes: 4 });
