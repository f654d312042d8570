// expect: refuse
// says: parallelize would change the result
unchecked(|| ignore_dependences("sweep", "i", "A"));
parallelize("sweep", "j");
