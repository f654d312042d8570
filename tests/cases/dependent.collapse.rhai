// expect: refuse
// says: the iterations of loop j grow in number with the sizes
collapse("sweep", "i", "j");
