// expect: refuse
// says: remap would change the result
remap("sweep", "[i, j] -> [j, i]");
