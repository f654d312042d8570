// expect: refuse
// says: there is no array "B" here; the choices are "A"
prefetch("sweep", "j", "B", 4);
