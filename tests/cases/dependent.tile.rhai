// expect: refuse
// says: tile would change the result
tile("sweep", ["i", "j"], [2, 2]);
