// expect: refuse
// says: parallelize would change the result
// says: threads of r could run them at once
unchecked(|| repeat("sweep", "j", "r", "0 <= r < m"));
parallelize("sweep", "r");
