// expect: refuse
// says: split would change the result
split("cycle", "i", "i % 2 == 0");
