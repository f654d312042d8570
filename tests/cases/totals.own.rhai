// expect: accept
// enters: 11
// writes: columns[at1] += columns_copy[at1];
let blocks = tile("column", "i", 4);
parallelize("column", blocks, #{ atomic: true });
datacopy("column", "i", "columns");
vectorize("column", "j");
