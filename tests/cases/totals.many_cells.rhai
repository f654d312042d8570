// expect: refuse
// says: threads of i could run them at once
parallelize("column", "i");
