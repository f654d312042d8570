// expect: accept
// Illegal halfway, and legal at the end.
permute(region(), ["j", "i"]);
skew(region(), "j", "i", 1);
