// expect: refuse
// says: parallelize would change the result
// says: threads of i could run them at once
parallelize(region(), "i");
