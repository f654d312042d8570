// expect: refuse
// says: reverse would change the result
// says: dependent.reverse.rhai:5:1
reverse("ahead", "i");
reverse("cycle", "i");
unroll("sweep", "j", 2);
