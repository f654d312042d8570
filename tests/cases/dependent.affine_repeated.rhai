// expect: refuse
// says: several places
affine("ahead", "[i] -> [i, r] : 0 <= r < 2");
