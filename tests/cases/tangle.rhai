// Once gave: no answer for minutes
// expect: refuse
// says: too intricate
// optimize: no
known(6, "n <= 12");
schedule([0, 1, 3, 4, 5, 7, 8, 9], #{ fuse: false });
