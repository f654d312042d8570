// expect: refuse
// says: register_tile would change the result
register_tile("sweep", "i", "j", 2, 1);
