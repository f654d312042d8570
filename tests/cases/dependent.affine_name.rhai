// expect: refuse
// says: a loop cannot be called while
affine("ahead", "[i] -> [while = i]");
