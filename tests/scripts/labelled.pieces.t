// expect: accept
// enters: 11
// imports: let handle_loop = lift(block("Upper"), 2);
loop = lift(Upper, 2)
// The inner loop counts from 0, so the first part is the diagonal.
// imports: isplit(block("Upper"), "level(2) < 1", 1);
(Diagonal, Rest) = isplit(Upper, {[row, column] : column < 1}, 1)
affine(Rest, {[i, j] -> [i, -j]})
realign(Diagonal, Rest, 2)
// The handle has both parts by now.
affine(loop, {[i, j] -> [j, i]})
Everything = lift(Upper, 0)
affine(Everything, {[i] -> [i + 1]})
