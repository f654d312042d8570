// expect: refuse
// says: would change the result
focus("overlapping");
fuse([0, 1], 2);
