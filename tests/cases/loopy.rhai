// expect: accept
// enters: 22
// optimize: no
focus("product");
realign("Init", "Mult", 0);
affine("Mult", "{[i, j, k] -> [i, k, j]}");
affine("Mult", `{[i, j, k] -> [i1, j1, k1, i2, j2, k2]:
    i1 = [i/32] and i2 = i%32 and j1 = [j/32] and j2 = j%32 and k1 = [k/32] and k2 = k%32}`);

focus("halves");
let upper = split(0, 2, "j < i");
affine(lift(upper, 2), "{[i, j] -> [i, -j]}");
realign(0, upper, 2);
