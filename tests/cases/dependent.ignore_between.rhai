// expect: refuse
// says: ignore_between cannot be verified, so it runs only inside unchecked
ignore_between(1, 2);
