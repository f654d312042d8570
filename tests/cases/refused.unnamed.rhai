// expect: refuse
// says: say which region
permute(region(), ["j", "i"]);
