// expect: refuse
// says: a pragma is one line
unchecked(|| pragma("sweep", "j", "GCC ivdep\nreturn;"));
