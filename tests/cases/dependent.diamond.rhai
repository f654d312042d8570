// expect: refuse
// says: loop i must be directly inside loop j
diamond("sweep", "j", "i", 4);
