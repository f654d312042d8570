// expect: refuse
// says: fuse would change the result
fuse(["cycle", "ahead"], "i");
