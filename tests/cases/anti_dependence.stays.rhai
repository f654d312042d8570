// expect: refuse
// says: anti_dependence.stays.rhai:5:1
// says: permute would change the result
unroll(region(), "j", 2);
permute(region(), ["j", "i"]);
unroll(region(), "i", 2);
