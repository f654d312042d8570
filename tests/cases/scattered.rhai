// expect: accept
// enters: 11
unchecked(|| ignore_dependences("scatter", "i", "y"));
datacopy("scatter", 1, "phi", #{ layout: [3, 2, 1] });
parallelize("scatter", "i");
