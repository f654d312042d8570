// expect: refuse
// says: "n < 4" never holds
known("n > 4");
known("n < 4");
