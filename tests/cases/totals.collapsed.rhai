// expect: refuse
// says: threads of i could run them at once
permute("column", ["j", "i"]);
parallelize("column", "j", #{ collapse: 2 });
