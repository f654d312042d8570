// expect: refuse
// says: a call is peel(s, target, iterations)
peel("cycle", "i");
