// expect: refuse
// says: the step must be an integer from 1 to 1048576, not 0
stride("ahead", "i", 0);
