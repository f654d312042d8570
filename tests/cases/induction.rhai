// expect: accept
// enters: 11
parallelize("rising", "i");
reverse("falling", "i");
vectorize("falling", "i");
