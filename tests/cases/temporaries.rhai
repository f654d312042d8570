// expect: accept
// enters: 44
region("private").parallelize("i");
region("private").datacopy("j", "B");
region("expanded").distribute("i");
region("contracted").fuse("i");
region("induction").reverse("i");
