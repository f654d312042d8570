// expect: accept
// enters: 11
// says: a region stays as it is
focus("columns");
permute(region(), ["j", "i"]);
