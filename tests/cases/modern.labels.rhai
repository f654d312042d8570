// expect: accept
focus("smooth");
permute(region(), ["rows", "columns"]);
