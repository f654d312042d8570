// expect: refuse
// says: would change the result
// says: skew(region(), "j", "i", 1) first makes it legal
permute(region(), ["j", "i"]);
