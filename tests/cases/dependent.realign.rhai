// expect: refuse
// says: realign would change the result
realign(1, 2, 0);
realign(2, 3, 1);
