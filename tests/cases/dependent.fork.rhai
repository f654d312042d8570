// expect: refuse
// says: "n * m > 100" is not an affine condition
fork("sweep", "n * m > 100");
