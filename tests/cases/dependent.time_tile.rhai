// expect: refuse
// says: tile needs a size for each loop, and has 2 for 1
time_tile("ahead", [4, 4]);
