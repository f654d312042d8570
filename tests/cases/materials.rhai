// expect: accept
// enters: 10
permute(region("scattering"), ["zone", "gp", "g", "nm"]);
