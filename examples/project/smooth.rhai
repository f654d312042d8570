// Walk along the rows, a vector at a time.
permute(region(), ["i", "j"]);
vectorize(region(), "j");
