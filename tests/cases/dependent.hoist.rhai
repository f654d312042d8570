// expect: refuse
// says: there is no loop 2 here
hoist("ahead", 2);
