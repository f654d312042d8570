// expect: refuse
// says: cannot test that `y` overlaps no other array
unroll(region(), "i", 2);
