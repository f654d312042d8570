// expect: refuse
// says: the map stretches a loop by more than 2^20
scale("ahead", "i", 2048);
scale("ahead", "i", 2048);
