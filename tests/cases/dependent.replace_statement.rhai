// expect: refuse
// says: reverse would change the result
unchecked(|| replace_statement("ahead", "C[0][i] = C[0][i - 1];"));
reverse("ahead", "i");
