// expect: accept
// enters: 11
// imports: const REGIONS = #{ label: "Clear" };
realign(Clear, Add, 0)
// A label also names the assignment that follows its own.
realign(Add, Finish, 0)
affine(Add, { [i, j, k] -> [i, k, j] } )
affine(Add, { [i, j, k] -> [i1, j1, i2, j2, k]: i1 = [i/4] and i2 = i%4 and j1 = [j/8] and j2 = j%8 } )
// imports: remap(block("Finish"), "[i, j, x] -> [j, i] : x = 0");
affine(Finish, { [i, j, 0] -> [j, i] })
// A loop that a statement lacks is at 0.
affine(Clear, {[i, j, k] -> [k, -i, j]});  // backwards
