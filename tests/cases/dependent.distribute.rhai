// expect: refuse
// says: distribute would change the result
distribute("cycle", "i");
