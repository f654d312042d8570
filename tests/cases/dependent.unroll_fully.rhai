// expect: refuse
// says: state a bound with known("n <= 16")
unroll_fully("sweep", "j");
