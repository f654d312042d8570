// expect: refuse
// says: wavefront would change the result
wavefront("sweep", "i", "j");
