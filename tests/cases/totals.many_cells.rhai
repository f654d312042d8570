// expect: refuse
// says: threads of i could run them at once
// says: parallelize("column", "i", #{ atomic: true }) lets threads
parallelize("column", "i");
