// expect: refuse
// says: the map gives iteration (i=1) no place
affine("ahead", "[i] -> [i] : i > 1");
