// expect: refuse
// says: pragma cannot be verified, so it runs only inside unchecked
pragma("sweep", "j", "GCC ivdep");
