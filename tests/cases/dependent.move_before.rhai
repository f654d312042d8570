// expect: refuse
// says: move_before would change the result
move_before("ahead", "cycle");
