// expect: accept
permute(region(), ["j", "i"]);
vectorize(region(), "j");
