// expect: refuse
// says: loop "j" was used up by step 3, affine(
// says: the choices are "i_j"
known("m <= 8");
collapse("sweep", "i", "j");
unroll("sweep", "j", 2);
