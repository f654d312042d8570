// expect: refuse
// says: cache_block would change the result
cache_block("sweep", ["i", "j"], [[8, 8], [2, 2]]);
