// Swap the loops.
permute(region(), ["j", "i"]);
