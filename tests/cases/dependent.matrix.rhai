// expect: refuse
// says: the map is not one to one: it gives iterations (i=
matrix("sweep", [[1, 1], [2, 2]]);
