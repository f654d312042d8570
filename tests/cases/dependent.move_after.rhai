// expect: refuse
// says: distribute them first
move_after([1, 3], 2);
