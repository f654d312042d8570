// expect: accept
// enters: 11
// Each thread has a total, and each lane a part of that.
parallelize("whole", tile("whole", "i", 16));
vectorize("whole", "i");
