// expect: accept
datacopy(region(), "i", "x");
