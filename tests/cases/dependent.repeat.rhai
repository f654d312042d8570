// expect: refuse
// says: repeat cannot be verified, so it runs only inside unchecked
repeat("ahead", "i", "r", "0 <= r < 2");
