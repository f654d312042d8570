// expect: refuse
// says: skew would change the result
skew("sweep", "i", "j", -1);
