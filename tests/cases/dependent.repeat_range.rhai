// expect: refuse
// says: "r < n" must bound r from both sides
unchecked(|| repeat("ahead", "i", "r", "r < n"));
