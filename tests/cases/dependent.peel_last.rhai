// expect: refuse
// says: there is no loop "j" here; the choices are "i" (level 1)
peel_last("cycle", "j", 1);
