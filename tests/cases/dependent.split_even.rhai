// expect: refuse
// says: split_even would change the result
split_even("cycle", "i");
