// expect: refuse
// says: the iterations of loop j grow in number with the sizes
// says: parallelize(s, "i", #{ collapse: 2 })
collapse("sweep", "i", "j");
