// expect: refuse
// says: running iterations of j together can swap them
vectorize("sweep", "j");
