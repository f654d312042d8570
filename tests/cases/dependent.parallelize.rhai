// expect: refuse
// says: threads of j could run them at once
parallelize("sweep", "j");
