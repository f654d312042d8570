# expect: accept
# enters: 44
# imports: const REGIONS = #{ function: "kernel", loops: [[0, 0], [1, 1], [2, 3], [4, 4]] };
from chill import *

source('nests.c')
destination('never_written.c')
procedure('kernel')
effort(2)

loop(4)
# imports: remap(region(), "[i, j] -> [i + j, j + 1]");
nonsingular([[1, 1], [0, 1, 1]])
# imports: remap(region(), "[i, j] -> [i, -j]");
reverse([0], 2)
# imports: remap(region(), "[i] -> [3 * i]");
scale([0], 1, 3)

loop(0)
known(['n >= 0', 'm >= 0'])
# The first statement gets one iteration of k, and stays with the second.
# imports: remap(0, "[i, j] -> [i, j, k = 0]");
# imports: permute(region(), ["k", "i", "j"]);
permute([3, 1, 2])
# imports: permute(region(), ["j", "i"]);
permute([0, 1], [3, 2])
# imports: shift(region(), "j", 5);
shift_to(1, 2, 5)
# imports: tile(region(), "i", 4, "j");
tile(1, 3, 4, 2, counted)

loop(1)
original()
# imports: shift(1, "i", 1);
shift([1], 2, 1)
fuse([0, 1], 2)
# imports: skew(region(), "i", "k", 2);
skew([0, 1], 2, [2, 1])
# The tiles start at 1, less the offset, rounded down to the multiple.
# imports: [i_tile = [(i + 2) / 8], k, i]
tile(0, 2, 8, 1, strided, 2, 2)

loop(2, 3)
# imports: fuse([1, 2], "i");
original()
# imports: distribute([0, 1], "i", #{ together: true });
distribute([0, 1], 1)
