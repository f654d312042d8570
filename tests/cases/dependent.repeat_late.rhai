// expect: refuse
// says: repeat must come before
permute("sweep", ["j", "i"]);
unchecked(|| repeat("sweep", "i", "r", "0 <= r < 2"));
