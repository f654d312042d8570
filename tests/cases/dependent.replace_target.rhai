// expect: refuse
// says: is not an assignment made of
unchecked(|| replace_statement("ahead", "D[i] = 0;"));
