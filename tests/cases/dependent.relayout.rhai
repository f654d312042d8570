// expect: refuse
// says: the layout must list each of the dimensions 1 to 2 once
unchecked(|| relayout("sweep", "A", [2, 2], "40"));
