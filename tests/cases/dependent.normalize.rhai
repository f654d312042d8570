// expect: refuse
// says: loop "i" has no one start
tile("ahead", "i", 4);
normalize("ahead", "i");
