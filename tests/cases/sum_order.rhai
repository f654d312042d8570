// expect: refuse
// says: would change the result
// says: --reassociate allows that
permute(region(), ["j", "i"]);
