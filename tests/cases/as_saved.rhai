// expect: accept
// enters: 11
permute(region(), ["j", "i"]);
